"""`blackbox`: records the events and the robot's state. Data flows only into it."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rcl_interfaces.msg import Log
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, JointState
from std_msgs.msg import Bool, Header
from tf2_msgs.msg import TFMessage

from causal_robot import msg
from causal_robot_py.blackbox.recorder import Recorder
from causal_robot_py.blackbox.records import IMAGE_TYPE, SCENE_IMAGE, DamagedError, Topic
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros import qos
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.record_topics import AddedTopics
from causal_robot_py.ros.record_video import Video
from causal_robot_py.ros.wall_timer import every

_STREAM = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_QUIET_SECONDS = 0.3


class BlackboxNode(SuiteNode):
    """Writes a new bag, and says so on `recorder_status`."""

    SECTIONS = ("robot", "blackbox")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        robot, settings = load_robot(self.settings.robot), self.settings.blackbox
        self._refusal = ""
        self._last_event = 0.0
        self._calibration: CameraInfo | None = None
        self._video: Video | None = None
        if settings.video_rate:
            video = Topic.of(self.resolve_topic_name("video/compressed"), IMAGE_TYPE)
            self._video = Video(self, robot, settings.video_rate, partial(self._stream, video))
        self.create_subscription(msg.Event, "events", self._hear_event, qos.ALL_EVENTS, raw=True)
        self._record(msg.Scene, "scene", _LATCHED, self._stream, latched=True)
        self._record(CompressedImage, SCENE_IMAGE, _LATCHED, self._hear_image, latched=True)
        self._record(CameraInfo, robot.camera.info, _STREAM, self._hear_camera, latched=True)
        self._record(TFMessage, "/tf_static", _LATCHED, self._hear_static, latched=True)
        self._record(TFMessage, "/tf", _STREAM, self._stream)
        self._record(JointState, robot.joint_states, _STREAM, self._hear_joints)
        if robot.base:
            self._record(Odometry, robot.base.odometry, _STREAM, self._stream)
        for profile in (_STREAM, _LATCHED):  # A robot may stream the state, or latch it.
            self._record(Bool, robot.run_stop, profile, self._hear_run_stop)
        self._record(Log, "/rosout", qos.EVENTS, self._stream)
        self._added = AddedTopics(self, settings.topics, self._stream)
        # Last, so that a wrong setting leaves no bag behind.
        everything = self.settings.model_dump(mode="json")
        self._recorder = Recorder(settings, everything, self.get_namespace())
        self._status = self.create_publisher(msg.RecorderStatus, "recorder_status", 1)
        every(self, 0.1, self._report)
        every(self, 1.0, self._recorder.tick)
        self.get_logger().info(f"recording to {self._recorder.folder}")

    def trouble(self) -> str | None:
        """A full disk, or a topic that it cannot record."""
        return "; ".join(filter(None, [self._refusal, *self._added.unrecordable.values()])) or None

    def has_work_left(self) -> bool:
        """Stay for the last events of the nodes that are stopping too."""
        return time.monotonic() - self._last_event < _QUIET_SECONDS or self._others_speak()

    def close(self) -> None:
        """Finish the bag."""
        self._recorder.close()

    def _others_speak(self) -> bool:
        return any(p.node_name == "task" for p in self.get_publishers_info_by_topic("events"))

    def _record(
        self,
        message_type: Any,
        name: str,
        profile: QoSProfile,
        hear: Callable[[Topic, bytes], None],
        *,
        latched: bool = False,
    ) -> None:
        type_name = f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"
        topic = Topic.of(self.resolve_topic_name(name), type_name, latched=latched)
        self.create_subscription(message_type, name, partial(hear, topic), profile, raw=True)

    def _hear_event(self, data: bytes) -> None:
        known = self._recorder.missed
        try:
            self._recorder.event(data)
        except DamagedError as error:
            self.get_logger().error(f"{error}, and is not recorded")
        self._last_event = time.monotonic()
        if missed := self._recorder.missed - known:
            self.get_logger().warning(f"the log has a gap; events missed: {missed}")

    def _stream(self, topic: Topic, data: bytes) -> None:
        # The disk's reserve is for the events, and for an episode that is under way.
        if not self._refusal or self._recorder.episode:
            self._recorder.stream(topic, data, repeat=topic.is_latched)

    def _hear_joints(self, topic: Topic, data: bytes) -> None:
        self._stream(topic, data)
        if self._video:
            self._video.hear_joints(data)

    def _hear_run_stop(self, topic: Topic, data: bytes) -> None:
        self._recorder.stream(topic, data, repeat=True)

    def _hear_image(self, topic: Topic, data: bytes) -> None:
        self._recorder.latch(topic, data)

    def _hear_camera(self, topic: Topic, data: bytes) -> None:
        """A camera repeats its calibration with each frame; only a change is recorded."""
        info = deserialize_message(data, CameraInfo)
        info.header = Header(frame_id=info.header.frame_id)
        if info != self._calibration:
            self._calibration = info
            self._recorder.latch(topic, data)

    def _hear_static(self, topic: Topic, data: bytes) -> None:
        transforms = deserialize_message(data, TFMessage).transforms
        self._recorder.latch(topic, data, frozenset(each.child_frame_id for each in transforms))

    def _report(self) -> None:
        recorder = self._recorder
        self._refusal = recorder.refusal
        status = msg.RecorderStatus(
            bag=str(recorder.folder),
            events=recorder.events,
            missed_events=recorder.missed,
            seal=recorder.head,
            free_bytes=recorder.free_bytes,
            refusal=self._refusal,
        )
        self._status.publish(status)
        self._added.look()
        if self._video:
            self._video.update()
