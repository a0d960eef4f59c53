"""The looks of one episode, and its log."""

import uuid
from collections.abc import Callable, Sequence

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.events import Payload, SceneLatched
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.stacking.judge import with_hidden_supports
from causal_robot_py.stacking.ports import Robot
from causal_robot_py.stacking.supports import with_inferred_supports, with_known_ids


class Witness:
    """What the robot sees, with what it must remember or infer besides."""

    def __init__(self, robot: Robot, report: Callable[[str], None]) -> None:
        self.robot = robot
        self.report = report
        self.episode = uuid.uuid4().hex[:8]
        self.scenes: list[Scene] = []
        """Those taken with the arm out of the way, oldest first."""

    def first_look(self, base: int | None) -> Scene:
        """Clear the arm from view and latch a scene, of which nothing is known yet."""
        self.report("looking")
        return self._keep(with_inferred_supports(self.robot.look(), base))

    def look(self, tower: Sequence[Block]) -> Scene:
        """Clear the arm from view and latch a scene, in which `tower` is expected."""
        self.report("looking")
        return self._keep(with_hidden_supports(tower, with_known_ids(self.robot.look(), tower)))

    def glance(self, tower: Sequence[Block], held: int | None) -> Scene | None:
        """A scene with the arm where it is, yet to be recorded. None if nothing keeps still."""
        try:
            return with_known_ids(self.robot.glance(held), tower)
        except CausalRobotError as error:
            if error.code != ErrorCode.SCENE_MOVING:
                raise
            return None

    def record(self, scene: Scene) -> Scene:
        """Log the scene, and return it."""
        self.log(SceneLatched(scene=scene))
        return scene

    def log(self, payload: Payload) -> None:
        """Send one of this episode's events to the black box."""
        self.robot.log(self.episode, payload)

    def _keep(self, scene: Scene) -> Scene:
        self.scenes.append(self.record(scene))
        return scene
