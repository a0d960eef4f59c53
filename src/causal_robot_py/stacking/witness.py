"""The looks of one episode, and its log."""

import uuid
from collections.abc import Callable, Sequence

from causal_robot_py.core.events import Payload, SceneLatched
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.stacking.judge import with_hidden_supports
from causal_robot_py.stacking.ports import Robot


class Witness:
    """Nothing is seen through this that is not logged."""

    def __init__(self, robot: Robot, report: Callable[[str], None]) -> None:
        self.robot = robot
        self.report = report
        self.episode = uuid.uuid4().hex[:8]
        self.scenes: list[Scene] = []
        """Those taken with the arm out of the way, oldest first."""

    def look(self, tower: Sequence[Block]) -> Scene:
        """Clear the arm from view and latch a scene, in which `tower` is expected."""
        self.report("looking")
        self.scenes.append(self.record(with_hidden_supports(tower, self.robot.look())))
        return self.scenes[-1]

    def record(self, scene: Scene) -> Scene:
        """Log the scene, and return it."""
        self.log(SceneLatched(scene=scene))
        return scene

    def log(self, payload: Payload) -> None:
        """Send one of this episode's events to the black box."""
        self.robot.log(self.episode, payload)
