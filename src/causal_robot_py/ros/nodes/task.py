"""`task`: runs the stacking loop over the other nodes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from std_msgs.msg import Empty

from causal_robot.action import BuildTower, PlaceBlock
from causal_robot_py.core.errors import CancelledError, InputError
from causal_robot_py.core.scene import MAX_BLOCKS
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.convert import decision_msg, optional_id, optional_xy, to_policy
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.remote_robot import Peers, RemoteRobot
from causal_robot_py.ros.wall_timer import every
from causal_robot_py.stacking.loop import Attempt


class TaskNode(SuiteNode):
    """Serves `build_tower` and `place_block`."""

    SECTIONS = ("noise", "release")
    EXCLUSIVE = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._peers = Peers(self)
        self._waiting: Attempt | None = None
        """The episode whose decision has yet to be carried out."""
        self._waiting_lock = threading.Lock()
        heartbeat = self.create_publisher(Empty, "heartbeat", 1)
        every(self, 0.1, lambda: heartbeat.publish(Empty()))
        self.create_subscription(Empty, "stopped", self._hear_stop, 1)
        self.actions.serve(BuildTower, "build_tower", self._build_tower)
        self.actions.serve(PlaceBlock, "place_block", self._place_block)

    def trouble(self) -> str | None:
        """The nodes that it needs and cannot find."""
        absent = self._peers.absent()
        return f"missing: {', '.join(absent)}" if absent else None

    def close(self) -> None:
        """End an episode that is still open."""
        self._drop_waiting()

    def _build_tower(self, goal: Goal) -> None:
        request = goal.request
        with self._attempt(goal) as attempt:
            attempt.build(
                optional_id(request.base), list(request.queue), request.max_height or MAX_BLOCKS
            )

    def _place_block(self, goal: Goal) -> None:
        request, modes = goal.request, PlaceBlock.Goal
        position = optional_xy(request.position, "position")
        offset = optional_xy(request.offset, "offset")
        base, block = optional_id(request.base), optional_id(request.block)
        if request.mode not in (modes.DECIDE, modes.CARRY_OUT, modes.PLACE_AT, modes.TRIAL):
            raise InputError(
                f"there is no mode {request.mode}; use DECIDE, CARRY_OUT, PLACE_AT or TRIAL"
            )
        if (request.mode == modes.PLACE_AT) != (position is not None):
            raise InputError("PLACE_AT needs a position, and the other modes take none")
        if (request.mode == modes.TRIAL) != (offset is not None):
            raise InputError("TRIAL needs an offset, and the other modes take none")
        if request.mode == modes.CARRY_OUT:
            self._require_waiting(request.episode)
        with self._attempt(goal, resume=request.mode == modes.CARRY_OUT) as attempt:
            try:
                if offset:
                    attempt.trial(base, block, offset, request.release_height)
                elif request.mode != modes.CARRY_OUT:
                    attempt.decide(base, block, position)
                if request.mode != modes.DECIDE and not attempt.outcome:
                    attempt.execute()
            finally:
                if attempt.decision:
                    goal.result.decision = decision_msg(attempt.decision)

    def _require_waiting(self, episode: str) -> None:
        if self._waiting is None:
            raise InputError("no decision waits to be carried out; send DECIDE first")
        if episode not in ("", self._waiting.id):
            raise InputError(f"the decision of episode {episode} has given way to a later one")

    @contextmanager
    def _attempt(self, goal: Goal, *, resume: bool = False) -> Iterator[Attempt]:
        """The episode that this goal works on. However the goal ends, its result describes it."""
        policy = to_policy(goal.request.policy)
        self._peers.recorder.require(goal.cancelled)

        def report(status: str) -> None:
            goal.report(status=status)

        robot = RemoteRobot(self._peers, goal.cancelled, policy, self.log, report)
        if resume:
            if not (attempt := self._take_waiting()):
                raise CancelledError
            attempt.witness.robot, attempt.witness.report = robot, report
        else:
            self._drop_waiting()
            attempt = Attempt(robot, report, goal.request.seed, self.settings)
        try:
            yield attempt
        finally:
            self._waiting = attempt if attempt.decision and not attempt.outcome else None
            goal.result.episode = attempt.id
            goal.result.outcome = attempt.outcome or ""
            goal.result.height = attempt.height

    def _hear_stop(self, _: Empty) -> None:
        self.actions.cancel_all()
        self._drop_waiting("the robot was stopped before the decision was carried out")

    def _take_waiting(self) -> Attempt | None:
        with self._waiting_lock:
            waiting, self._waiting = self._waiting, None
        return waiting

    def _drop_waiting(self, reason: str = "the decision was never carried out") -> None:
        if waiting := self._take_waiting():
            waiting.end("aborted", reason)
