"""What all of the suite's nodes share: settings, events, diagnostics and a clean stop."""

import gc
import signal
import threading
import time
from typing import ClassVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from causal_robot_py import __version__
from causal_robot_py.blackbox.named_files import named_files
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import NodeStarted
from causal_robot_py.core.names import DEFAULT_NAMESPACE
from causal_robot_py.ros.action_server import ActionServers
from causal_robot_py.ros.event_log import EventLog
from causal_robot_py.ros.parameters import declare_settings
from causal_robot_py.ros.wall_timer import every

_STOP_SECONDS = 4.0
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class SuiteNode(Node):  # type: ignore[misc]
    """A node whose callbacks are short, and whose goals run on a worker thread."""

    SECTIONS: ClassVar[tuple[str, ...]] = ()
    """The sections of the settings that it uses."""
    EXCLUSIVE: ClassVar[bool] = False
    """Whether a second goal fails as busy, rather than waits its turn."""

    def __init__(self, name: str) -> None:
        super().__init__(
            name, namespace=DEFAULT_NAMESPACE, automatically_declare_parameters_from_overrides=True
        )
        self.settings = declare_settings(self, self.SECTIONS)
        self.actions = ActionServers(self, exclusive=self.EXCLUSIVE)
        self.log = EventLog(self).log
        used = self.settings.model_dump(mode="json", include=set(self.SECTIONS))
        self.log("", NodeStarted(version=__version__, settings=used))
        for file in named_files(self.settings, self.SECTIONS):
            self.log("", file)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        every(self, 1.0, self._publish_diagnostics)

    def trouble(self) -> str | None:
        """What keeps the node from doing its job, if anything does."""
        return None

    def has_work_left(self) -> bool:
        """Whether the node, once told to stop, should spin a little longer."""
        return self.actions.is_busy

    def close(self) -> None:
        """Release what the node holds, after its last callback."""

    def _publish_diagnostics(self) -> None:
        trouble = self.trouble()
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if trouble else DiagnosticStatus.OK,
            name=f"{self.get_namespace().rstrip('/')}/{self.get_name()}",
            message=trouble or ("working" if self.actions.is_busy else "ready"),
            hardware_id=self.settings.robot,
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(array)


def run(node_type: type[SuiteNode], name: str, ros_arguments: list[str]) -> None:
    """Spin a node until a signal to stop; then cancel its goals and let them end."""
    stop = threading.Event()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    # rclpy's own handler would shut ROS down before the arm has been told to stop.
    try:
        rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"wrong ROS arguments: {error}") from error
    node, executor = node_type(name), SingleThreadedExecutor()
    executor.add_node(node)
    gc.freeze()  # A full collection that walks the imported libraries stalls a goal for 50 ms.
    try:
        while not stop.is_set():
            executor.spin_once(timeout_sec=0.2)
        deadline = time.monotonic() + _STOP_SECONDS
        while node.has_work_left() and time.monotonic() < deadline:
            node.actions.cancel_all()
            executor.spin_once(timeout_sec=0.02)
    finally:
        # A launch sends its own SIGINT after the terminal's, which would end us half closed.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        node.actions.cancel_all()
        node.close()
        node.destroy_node()
        rclpy.shutdown()
