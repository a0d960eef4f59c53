"""The loop's robot, made of the other nodes' actions."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from rclpy.node import Node

from causal_robot.action import GoToPose, LatchScene, PickAndPlace, SelectPlacement
from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.events import Payload
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Scene
from causal_robot_py.ros import convert
from causal_robot_py.ros.action_client import RemoteAction
from causal_robot_py.ros.recorder_watch import RecorderWatch


class Peers:
    """The nodes that a tower needs."""

    def __init__(self, node: Node) -> None:
        self.latch = RemoteAction(node, LatchScene, "latch_scene", timeout=30)
        self.select = RemoteAction(node, SelectPlacement, "select_placement", timeout=30)
        self.go_to = RemoteAction(node, GoToPose, "go_to_pose", timeout=300)
        self.pick = RemoteAction(node, PickAndPlace, "pick_and_place", timeout=600)
        self.recorder = RecorderWatch(node)


@dataclass
class RemoteRobot:
    """A `stacking.ports.Robot` for the length of one goal."""

    peers: Peers
    cancelled: threading.Event
    policy: str
    log_event: Callable[[str, Payload], None]

    def look(self) -> Scene:
        """Clear the arm from view, aim the head and latch a scene."""
        for pose in ("ready", "look"):
            self.peers.go_to.call(GoToPose.Goal(name=pose), self.cancelled)
        return convert.to_scene(self.peers.latch.call(LatchScene.Goal(), self.cancelled).scene)

    def choose(
        self, scene: Scene, block: int, base: int, seed: int, position: Vector2 | None
    ) -> Decision:
        """Choose a placement by the policy, or assess the one at `position`."""
        goal = SelectPlacement.Goal(
            scene=convert.scene_msg(scene),
            block=block,
            base=base,
            policy=self.policy,
            position=convert.floats(position or ()),
            seed=seed,
        )
        return convert.to_decision(self.peers.select.call(goal, self.cancelled).decision)

    def can_place(self, scene: Scene, block: int, target: Pose) -> bool:
        """Whether the arm can make this pick and place."""
        try:
            self.peers.pick.call(_pick_goal(scene, block, target, plan_only=True), self.cancelled)
        except CausalRobotError as error:
            if error.code != ErrorCode.UNREACHABLE:
                raise
            return False
        return True

    def place(self, scene: Scene, block: int, target: Pose, report: Callable[[str], None]) -> None:
        """Pick the block and place it, unless the black box would miss it."""
        self.peers.recorder.require(self.cancelled)
        goal = _pick_goal(scene, block, target, plan_only=False)
        self.peers.pick.call(goal, self.cancelled, lambda feedback: report(feedback.stage))

    def log(self, episode: str, payload: Payload) -> None:
        """Send an event to the black box."""
        self.log_event(episode, payload)


def _pick_goal(scene: Scene, block: int, target: Pose, *, plan_only: bool) -> PickAndPlace.Goal:
    return PickAndPlace.Goal(
        scene=convert.scene_msg(scene),
        block=block,
        target=convert.pose_msg(target),
        plan_only=plan_only,
    )
