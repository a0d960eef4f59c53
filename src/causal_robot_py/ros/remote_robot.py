"""The loop's robot, made of the other nodes' actions."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.node import Node

from causal_robot.action import GoToPose, LatchScene, PickAndPlace, SelectPlacement
from causal_robot_py.core.decision import Decision, PlacementRequest, Policy
from causal_robot_py.core.errors import ErrorCode, unless_unreachable
from causal_robot_py.core.events import Payload
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.ros import convert
from causal_robot_py.ros.action_client import RemoteAction, checked
from causal_robot_py.ros.recorder_watch import RecorderWatch

_MOTION_SECONDS = 1800
"""Long enough for a person to step through it; the executor watches for stalls itself."""


class Peers:
    """The nodes that a tower needs."""

    def __init__(self, node: Node) -> None:
        self.latch = RemoteAction(node, LatchScene, "latch_scene", timeout=30)
        # The first goal ever to ask for despot waits for its search to be compiled.
        self.select = RemoteAction(node, SelectPlacement, "select_placement", timeout=120)
        self.go_to = RemoteAction(node, GoToPose, "go_to_pose", timeout=_MOTION_SECONDS)
        self.pick = RemoteAction(node, PickAndPlace, "pick_and_place", timeout=_MOTION_SECONDS)
        self.recorder = RecorderWatch(node)

    def absent(self) -> list[str]:
        """Those that are not up."""
        actions = (self.latch, self.select, self.go_to, self.pick)
        unserved = [action.name for action in actions if not action.is_served]
        return unserved + ([] if self.recorder.is_recording else ["the black box"])

    def can_place(
        self, scene: Scene, block: int, target: Pose, cancelled: threading.Event | None = None
    ) -> bool:
        """Whether the arm can make this pick and place. Nothing moves."""
        result = self.pick.exchange(pick_goal(scene, block, target, plan_only=True), cancelled)
        return result.error_code != ErrorCode.UNREACHABLE and bool(checked(result))


@dataclass
class RemoteRobot:
    """A `stacking.ports.Robot` for the length of one goal."""

    peers: Peers
    cancelled: threading.Event
    policy: Policy | None
    log_event: Callable[[str, Payload], None]
    report_status: Callable[[str], None]
    _holding: bool = False

    def look(self) -> Scene:
        """Clear the arm from view, aim the head and latch a scene."""
        self._go_to("ready")
        self._go_to("look")
        return self._latch(None)

    def glance(self, held: int | None) -> Scene:
        """Aim the head, unless the arm is in its way, and latch a scene."""
        with unless_unreachable():
            self._go_to("look")
        return self._latch(held)

    def choose(self, request: PlacementRequest) -> Decision:
        """Ask the policy."""
        goal = convert.select_goal(request.model_copy(update={"policy": self.policy}))
        return convert.to_decision(self.peers.select.call(goal, self.cancelled).decision)

    def can_place(self, scene: Scene, block: int, target: Pose) -> bool:
        """Whether the arm can make this pick and place."""
        return self.peers.can_place(scene, block, target, self.cancelled)

    def place(
        self, scene: Scene, block: int, target: Pose, report: Callable[[str], None], until: str
    ) -> None:
        """Pick and place. No block is picked up if the black box would miss it."""
        if not self._holding:
            self.peers.recorder.require(self.cancelled)
        goal = pick_goal(scene, block, target, stop_after=until, needs_heartbeat=True)
        self.peers.pick.call(goal, self.cancelled, partial(self._relay, report))
        self._holding = until != "retreat"

    def log(self, episode: str, payload: Payload) -> None:
        """Send an event to the black box."""
        self.log_event(episode, payload)

    def _go_to(self, pose: str) -> None:
        goal = GoToPose.Goal(name=pose, needs_heartbeat=True)
        self.peers.go_to.call(goal, self.cancelled, partial(self._relay, lambda _: None))

    def _latch(self, held: int | None) -> Scene:
        goal = LatchScene.Goal(held=-1 if held is None else held)
        return convert.to_scene(self.peers.latch.call(goal, self.cancelled).scene)

    def _relay(self, report_stage: Callable[[str], None], feedback: Any) -> None:
        if feedback.waiting:
            self.report_status(describe_stage(feedback))
        else:
            report_stage(feedback.stage)


def describe_stage(feedback: Any) -> str:
    """The executor's feedback, in words."""
    return f"{feedback.stage}{' waits for a call of next_stage' if feedback.waiting else ''}"


def pick_goal(scene: Scene, block: int, target: Pose, **options: Any) -> PickAndPlace.Goal:
    """A pick and place; `options` are the goal's other fields."""
    return PickAndPlace.Goal(
        scene=convert.scene_msg(scene), block=block, target=convert.pose_msg(target), **options
    )
