"""A node for blocking calls, spun by whichever thread waits on it.

A plan takes hundreds of calls. Here their answers never queue ahead of a stop on the executor's
own node, and the planning scene can still be tidied once that node has ceased to spin.
"""

from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String

from causal_robot_py.ros import qos
from causal_robot_py.ros.moveit import waiting


class SideNode:
    """For one thread at a time."""

    def __init__(self, owner: Node, patience: waiting.Patience) -> None:
        self._patience = patience
        self._node = Node(
            f"{owner.get_name()}_moveit",
            namespace=owner.get_namespace(),
            context=owner.context,
            use_global_arguments=False,  # They would give it its owner's name.
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._executor = SingleThreadedExecutor(context=owner.context)
        self._executor.add_node(self._node)

    def service(self, kind: Any, name: str) -> Callable[..., Any]:
        """A function from a request, and any extra seconds that it needs, to the response."""
        client = self._node.create_client(kind, name)

        def call(request: Any, extra_seconds: float = 0.0) -> Any:
            if not self._spin_until(client.service_is_ready, waiting.DISCOVERY_SECONDS):
                raise waiting.not_ready(f"no node serves {name}; start the robot's move_group")
            future = client.call_async(request)
            try:
                self._spin_until(
                    lambda: future.done() or not client.service_is_ready(),
                    waiting.ANSWER_SECONDS + extra_seconds,
                )
            finally:
                client.remove_pending_request(future)
            if future.done():
                return future.result()
            if client.service_is_ready():
                raise waiting.no_answer(name)
            raise waiting.not_ready(f"the server of {name} is gone")

        return call

    def latched_text(self, topic: str) -> str:
        """A description that some node keeps published."""
        heard: list[String] = []
        subscription = self._node.create_subscription(String, topic, heard.append, qos.LATEST)
        try:
            if not self._spin_until(lambda: bool(heard), waiting.DISCOVERY_SECONDS):
                raise waiting.not_ready(f"MoveIt needs {topic}, and no node publishes it")
        finally:
            self._node.destroy_subscription(subscription)
        return str(heard[0].data)

    def close(self) -> None:
        """Leave the ROS graph."""
        self._executor.shutdown()
        self._node.destroy_node()

    def _spin_until(self, done: Callable[[], bool], seconds: float) -> bool:
        def poll() -> bool:
            if not done():
                self._executor.spin_once(timeout_sec=waiting.POLL)
            return done()

        return self._patience.wait(poll, seconds)
