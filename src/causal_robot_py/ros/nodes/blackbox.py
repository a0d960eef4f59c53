"""`blackbox`: records the events and the robot's state. Data flows only into it."""

import shutil
import time
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from causal_robot import msg
from causal_robot_py.blackbox.message_types import EVENT_TYPE
from causal_robot_py.blackbox.writer import BagWriter, Topic
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.runs import new_run_name
from causal_robot_py.ros import qos
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.wall_timer import every

_STREAM = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_QUIET_SECONDS = 0.3


class BlackboxNode(SuiteNode):
    """Writes one new bag, and says so on `recorder_status`."""

    SECTIONS = ("robot", "blackbox")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        robot, settings = load_robot(self.settings.robot), self.settings.blackbox
        folder = Path(settings.folder).expanduser().resolve()
        self._writer = BagWriter(folder / (settings.name or new_run_name()))
        self._events_written = 0
        self._last_event = 0.0
        self._record(msg.Event, "events", qos.EVENTS)
        self._record(msg.Scene, "scene", qos.LATEST)
        self._record(CompressedImage, "scene_image/compressed", qos.LATEST)
        self._record(JointState, robot.joint_states, _STREAM)
        for profile in (_STREAM, qos.LATEST):  # A robot may stream the state, or latch it.
            self._record(Bool, robot.run_stop, profile, latched=False)
        self._record(TFMessage, "/tf", _STREAM)
        self._record(TFMessage, "/tf_static", qos.STATIC_TRANSFORMS)
        self._status = self.create_publisher(msg.RecorderStatus, "recorder_status", 1)
        every(self, 0.5, self._report)
        self.get_logger().info(f"recording to {self._writer.folder}")

    def has_work_left(self) -> bool:
        """Stay for the last events of the nodes that are stopping too."""
        return time.monotonic() - self._last_event < _QUIET_SECONDS or self._others_speak()

    def close(self) -> None:
        """Finish the bag."""
        self._writer.close()

    def _others_speak(self) -> bool:
        return any(p.node_name == "task" for p in self.get_publishers_info_by_topic("events"))

    def _record(
        self, message_type: Any, name: str, profile: QoSProfile, latched: bool = True
    ) -> None:
        package = message_type.__module__.partition(".")[0]
        topic = Topic.of(
            self.resolve_topic_name(name),
            f"{package}/msg/{message_type.__name__}",
            latched=latched and profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        )
        self.create_subscription(message_type, name, partial(self._write, topic), profile, raw=True)

    def _write(self, topic: Topic, data: bytes) -> None:
        self._writer.write(topic, data, time.time_ns())
        if topic.type == EVENT_TYPE:
            self._events_written += 1
            self._last_event = time.monotonic()

    def _report(self) -> None:
        bag, free = self._writer.folder, shutil.disk_usage(self._writer.folder).free
        self._status.publish(
            msg.RecorderStatus(bag=str(bag), events=self._events_written, free_bytes=free)
        )
