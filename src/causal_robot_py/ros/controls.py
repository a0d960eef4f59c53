"""What an operator can have the robot do, for the console and for RViz's menu."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from rclpy.node import Node
from std_srvs.srv import Trigger

from causal_robot.action import Explain, PlaceBlock
from causal_robot_py.core.errors import CancelledError, CausalRobotError
from causal_robot_py.core.explanation import Question
from causal_robot_py.ros import convert
from causal_robot_py.ros.action_client import RemoteAction

NO_ANSWER = "The executor has not confirmed the abort. Press the robot's run-stop."

_MOTION_SECONDS = 3600
_CONFIRM_SECONDS = 2.0


class Controls:
    """Each call returns at once, so that nothing can hold up an abort.

    What comes of a call arrives on `events`. `on_change` is called, on any thread, when `status`
    or `trouble` changes.
    """

    def __init__(self, node: Node, on_change: Callable[[], None] = lambda: None) -> None:
        self.status = ""
        """What the robot is doing for this operator; empty once that is over."""
        self.trouble = ""
        """Why the last call failed, if it did."""
        self._node = node
        self._on_change = on_change
        self._place = RemoteAction(node, PlaceBlock, "place_block", _MOTION_SECONDS)
        self._explain = RemoteAction(node, Explain, "explain", timeout=60)
        self._stop = node.create_client(Trigger, "stop")
        self._motions, self._questions = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._aborted, self._closed = threading.Event(), threading.Event()

    def decide(self, block: int | None = None, seed: int = 0) -> None:
        """Clear the arm from view, look, and choose a place; by default for any block in reach."""
        wanted = -1 if block is None else block
        self._move(PlaceBlock.Goal(mode=PlaceBlock.Goal.DECIDE, block=wanted, seed=seed))

    def execute(self, episode: str) -> None:
        """Carry out the decision of this episode, and no other."""
        self._move(PlaceBlock.Goal(mode=PlaceBlock.Goal.CARRY_OUT, episode=episode))

    def abort(self) -> Future[bool]:
        """Stop the arm, whoever set it moving. The future says whether the executor heard."""
        self._aborted.set()  # Our own goal may not have arrived yet, and would miss the stop.
        heard = threading.Event()
        confirmed: Future[bool] = Future()
        confirmed.set_running_or_notify_cancel()

        def send() -> None:
            self._stop.call_async(Trigger.Request()).add_done_callback(lambda _: heard.set())

        def confirm() -> None:
            was_heard = heard.wait(_CONFIRM_SECONDS)
            self._say(trouble="" if was_heard else NO_ANSWER)
            confirmed.set_result(was_heard)

        self._node.executor.create_task(send)
        threading.Thread(target=confirm, daemon=True).start()
        return confirmed

    def ask(self, question: Question, episode: str) -> None:
        """Put a question to the explainer."""
        if self._closed.is_set():
            return
        self._say(trouble="")
        goal = convert.explain_goal(question, episode)
        self._questions.submit(self._try, partial(self._explain.call, goal, self._closed))

    def cancel(self) -> None:
        """Give up whatever this operator began, and let go of the threads."""
        self._aborted.set()
        self._closed.set()
        for pool in (self._motions, self._questions):
            pool.shutdown(wait=False)

    def close(self) -> None:
        """The same, and wait until the arm is still. The node must be spinning."""
        self.cancel()
        self._motions.shutdown()
        self._questions.shutdown()

    def _move(self, goal: PlaceBlock.Goal) -> None:
        if self.status or self._closed.is_set():
            return  # The second of a double click must not wait its turn.
        self._aborted = aborted = threading.Event()
        self._say(status="starting", trouble="")

        def relay(feedback: PlaceBlock.Feedback) -> None:
            if self.status:  # Feedback can arrive after the result.
                self._say(status=feedback.status)

        motion = self._motions.submit(self._try, partial(self._place.call, goal, aborted, relay))
        # On the thread that hears the feedback, so that the two cannot cross.
        motion.add_done_callback(lambda _: self._node.executor.create_task(self._say, ""))

    def _try(self, call: Callable[[], object]) -> None:
        try:
            call()
        except CancelledError:
            pass
        except CausalRobotError as error:
            self._say(trouble=str(error))

    def _say(self, status: str | None = None, trouble: str | None = None) -> None:
        if status is not None:
            self.status = status
        if trouble is not None:
            self.trouble = trouble
        self._on_change()
