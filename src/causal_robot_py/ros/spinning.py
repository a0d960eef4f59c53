"""Working with a node from a thread other than the one that spins it."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.qos import QoSProfile

from causal_robot_py.core.errors import CausalRobotError, ErrorCode

T = TypeVar("T")

_PATIENCE_SECONDS = 10.0


def on_spin_thread(node: Node, function: Callable[..., T], *arguments: Any) -> T:
    """Call what rclpy allows only on the thread that spins, such as making a subscription."""
    done = threading.Event()
    task = node.executor.create_task(function, *arguments)
    task.add_done_callback(lambda _: done.set())
    if not done.wait(_PATIENCE_SECONDS):
        raise CausalRobotError(f"{node.get_name()} has stopped spinning", ErrorCode.TIMEOUT)
    result: T = task.result()
    return result


@contextmanager
def listening(
    node: Node, message_type: Any, topic: str, qos: QoSProfile
) -> Iterator[Callable[[float], Any]]:
    """Subscribe for a while. Yields a function that waits so long for a message, or gives None."""
    inbox: queue.Queue[Any] = queue.Queue(maxsize=1)

    def hear(message: Any) -> None:
        with suppress(queue.Full):
            inbox.put_nowait(message)

    def take(timeout: float) -> Any:
        with suppress(queue.Empty):
            return inbox.get(timeout=timeout)

    subscription = on_spin_thread(node, node.create_subscription, message_type, topic, hear, qos)
    try:
        yield take
    finally:
        on_spin_thread(node, node.destroy_subscription, subscription)


def call_service(node: Node, service: Any, name: str, request: Any) -> Any:
    """One call of a service, through a client that lasts no longer."""
    client, done = on_spin_thread(node, node.create_client, service, name), threading.Event()
    try:
        if client.wait_for_service(_PATIENCE_SECONDS):
            future = on_spin_thread(node, client.call_async, request)
            future.add_done_callback(lambda _: done.set())
            if done.wait(_PATIENCE_SECONDS):
                return future.result()
        raise CausalRobotError(f"{name} did not answer", ErrorCode.TIMEOUT)
    finally:
        on_spin_thread(node, node.destroy_client, client)
