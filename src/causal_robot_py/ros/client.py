"""Talking to a running suite from Python."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace

from causal_robot.action import (
    BuildTower,
    CausalQuery,
    Explain,
    GoToPose,
    PlaceBlock,
    Plan,
    PredictStability,
)
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.explanation import Explanation, Question
from causal_robot_py.core.names import DEFAULT_NAMESPACE
from causal_robot_py.ros import convert
from causal_robot_py.ros.action_client import RemoteAction
from causal_robot_py.ros.remote_robot import Peers, describe_stage
from causal_robot_py.ros.spinning import listening

_HOUR = 3600


class Client(Peers):
    """Each of the suite's actions, to be called in turn.

    with connect() as client:
        result = client.build_tower.call(BuildTower.Goal())
        print(client.explain(Question(), result.episode).text)
    """

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.node = node
        self.build_tower = RemoteAction(node, BuildTower, "build_tower", _HOUR)
        self.place_block = RemoteAction(node, PlaceBlock, "place_block", _HOUR)
        self.plan = RemoteAction(node, Plan, "plan", _HOUR)
        self.predict = RemoteAction(node, PredictStability, "predict_stability", timeout=30)
        self.query = RemoteAction(node, CausalQuery, "causal_query", timeout=60)
        self.explainer = RemoteAction(node, Explain, "explain", timeout=60)

    def absent(self) -> list[str]:
        """The nodes that are not up."""
        mine = (self.build_tower, self.explainer)
        return super().absent() + [action.name for action in mine if not action.is_served]

    def wait_until_ready(self, timeout: float, check: Callable[[], None] = lambda: None) -> None:
        """Wait for every node, calling `check` meanwhile; it may raise to give up."""
        deadline = time.monotonic() + timeout
        while True:
            check()
            missing = self.absent()
            if not missing:
                return
            if time.monotonic() > deadline:
                message = f"the suite is not running; missing: {', '.join(missing)}"
                raise CausalRobotError(message, ErrorCode.NOT_READY)
            time.sleep(0.05)

    def build(
        self,
        cancelled: threading.Event,
        report: Callable[[str], None],
        check: Callable[[], None],
        **fields: object,
    ) -> Any:
        """The result of a `BuildTower` goal with these fields, whatever its error code."""
        goal = BuildTower.Goal(**fields)
        return self.build_tower.exchange(goal, cancelled, lambda f: report(f.status), check)

    def move(self, pose: str, cancelled: threading.Event, report: Callable[[str], None]) -> None:
        """Go to the stow, ready or look pose."""
        self.go_to.call(GoToPose.Goal(name=pose), cancelled, lambda f: report(describe_stage(f)))

    def explain(self, question: Question, episode: str | None = None) -> Explanation:
        """Ask the explainer about an episode; by default the latest."""
        goal = convert.explain_goal(question, episode or "")
        return convert.to_explanation(self.explainer.call(goal))

    def receive(self, message_type: Any, topic: str, qos: QoSProfile, timeout: float) -> Any:
        """One message from a topic, or None."""
        with listening(self.node, message_type, topic, qos) as take:
            return take(timeout)


@contextmanager
def connect(namespace: str = DEFAULT_NAMESPACE) -> Iterator[Client]:
    """A client that spins on a thread and in a ROS context of its own."""
    try:
        validate_namespace(namespace if namespace.startswith("/") else f"/{namespace}")
    except InvalidNamespaceException as error:
        raise InputError(f"{namespace!r} is not a ROS namespace, such as /robot_1") from error
    context = rclpy.Context()
    quiet = ["--ros-args", "--disable-external-lib-logs", "--disable-rosout-logs"]
    rclpy.init(args=quiet, context=context, signal_handler_options=SignalHandlerOptions.NO)
    executor, stop = SingleThreadedExecutor(context=context), threading.Event()
    node = Node(f"client_{os.getpid()}", namespace=namespace, context=context)
    client = Client(node)
    executor.add_node(node)

    def spin() -> None:
        while not stop.is_set():
            executor.spin_once(timeout_sec=1.0)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield client
    finally:
        stop.set()
        executor.wake()
        spinner.join()
        node.destroy_node()
        context.shutdown()


def explain_live(
    question: Question, episode_id: str | None = None, namespace: str = DEFAULT_NAMESPACE
) -> Explanation:
    """Connect, ask one question and leave."""
    with connect(namespace) as client:
        return client.explain(question, episode_id)
