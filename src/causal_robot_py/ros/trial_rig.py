"""A running suite as a campaign's rig, through the ordinary `place_block` action."""

import queue
import threading
from collections.abc import Sequence
from typing import Any, Protocol

from rclpy.duration import Duration
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from causal_robot import msg
from causal_robot.action import PlaceBlock
from causal_robot_py.core.decision import Policy
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode
from causal_robot_py.core.events import EpisodeEnded, Event
from causal_robot_py.core.pose import Vector3
from causal_robot_py.ros import qos
from causal_robot_py.ros.action_client import checked
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.event_log import EventLog
from causal_robot_py.ros.spinning import call_service, on_spin_thread
from causal_robot_py.trials.campaign import Placed
from causal_robot_py.trials.record import Verdict

_RESET = "sim/reset"
_EVENT_SECONDS = 10.0


class Person(Protocol):
    """Whoever stands by the table."""

    def reset(self, blocks: Sequence[int]) -> None:
        """Return once the cubes lie apart and all hands are clear."""

    def review(self, block: int, seen_standing: bool | None) -> Verdict:
        """Confirm, correct or void what the camera saw."""


class SuiteRig:
    """The `sim` node resets itself. Anywhere else `person` resets, and has the last word."""

    def __init__(
        self, client: Client, blocks: Sequence[int], person: Person, stop: threading.Event
    ) -> None:
        self._client, self._blocks, self._person, self._stop = client, blocks, person, stop
        self._node = node = client.node
        self._heard: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._events = on_spin_thread(node, EventLog, node)
        subscription = (msg.Event, "events", self._heard.put, qos.ALL_EVENTS)
        on_spin_thread(node, node.create_subscription, *subscription)
        # An abort between two goals has no goal to end.
        on_spin_thread(node, node.create_subscription, Empty, "stopped", lambda _: stop.set(), 1)
        services = dict(node.get_service_names_and_types())
        self._resets_itself = node.resolve_service_name(_RESET) in services
        simulated = self._resets_itself or node.count_publishers("/clock")
        self.source = "simulated robot over ROS" if simulated else "hardware"

    def reset(self, seed: int) -> None:
        """Have the cubes laid out apart."""
        if self._stop.is_set():
            raise CancelledError
        if self._resets_itself:
            call_service(self._node, Trigger, _RESET, Trigger.Request())
        else:
            self._person.reset(self._blocks)

    def place(self, cube: int, how: Vector3 | Policy, seed: int) -> Placed:
        """Run one episode."""
        modes, action = PlaceBlock.Goal, self._client.place_block
        goal = PlaceBlock.Goal(block=self._blocks[cube], seed=seed)
        if isinstance(how, str):
            goal.mode, goal.base, goal.policy = modes.DECIDE, self._blocks[0], how
        else:
            goal.mode, goal.base = modes.TRIAL, self._blocks[cube - 1]
            goal.offset, goal.release_height = list(how[:2]), how[2]
        result = action.exchange(goal, self._stop)
        if not (result.outcome or result.error_code):
            goal.mode, goal.episode = modes.CARRY_OUT, result.episode
            result = action.exchange(goal, self._stop)
        try:
            checked(result)
        except CausalRobotError as error:
            if not result.outcome:
                raise
            return Placed(self._episode(result.episode), error)
        return Placed(self._episode(result.episode), None)

    def review(self, cube: int, seen_standing: bool | None) -> Verdict:
        """With no person, the camera's verdict holds."""
        if self._resets_itself:
            return Verdict(stood=seen_standing, note="out of sight" * (seen_standing is None))
        return self._person.review(self._blocks[cube], seen_standing)

    def log(self, episode: str, review: Any) -> None:
        """Tell the black box, and wait until it has heard, since this process may end next."""
        self._events.log(episode, review)
        for publisher in self._node.publishers:
            publisher.wait_for_all_acked(Duration(seconds=_EVENT_SECONDS))

    def _episode(self, episode: str) -> Episode:
        events: list[Event] = []
        while not events or events[-1].kind != EpisodeEnded.kind:
            try:
                message = self._heard.get(timeout=_EVENT_SECONDS)
            except queue.Empty:
                text = f"the events of episode {episode} did not arrive"
                raise CausalRobotError(text, ErrorCode.TIMEOUT) from None
            if message.episode == episode:
                events.append(Event.from_message(message))
        return Episode.from_events(episode, events)
