"""Camera frames for the log, while the arm moves."""

import math
import time
from array import array
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CompressedImage, Image, JointState

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.ros.camera import image_qos, image_type
from causal_robot_py.ros.picture import to_jpeg

_MOVED = 0.005
"""In radians or metres; more than an encoder's jitter."""
_LINGER_SECONDS = 1.0
"""A tower may fall just after the arm has come to rest."""
_SILENCE_SECONDS = 3.0
_STALL_SECONDS = 10.0
"""Missing joint states do not show a rest: a simulator sends none while it renders."""
_DEPTH = 5


class Video:
    """Listens to the camera only meanwhile, which spares the network and a simulator."""

    def __init__(
        self, node: Node, robot: RobotProfile, rate: float, write: Callable[[bytes], None]
    ) -> None:
        self._node, self._topic, self._write = node, robot.camera.image, write
        self._joints = {*robot.arm.joints, *robot.gripper.joints}
        self._period = 1 / rate
        self._rested_at: dict[str, float] = {}
        self._last_state = self._last_motion = self._last_frame = self._due = -math.inf
        self._subscription: Any = None

    def hear_joints(self, data: bytes) -> None:
        """Take in a serialised joint state."""
        state, self._last_state = deserialize_message(data, JointState), time.monotonic()
        for name, position in zip(state.name, state.position, strict=False):
            counts = name in self._joints and math.isfinite(position)
            if counts and abs(position - self._rested_at.setdefault(name, position)) > _MOVED:
                self._rested_at[name], self._last_motion = position, self._last_state

    def update(self) -> None:
        """Begin or cease to listen."""
        node, topic, now = self._node, self._topic, time.monotonic()
        heard = max(self._last_state, now - _STALL_SECONDS)
        is_moving = heard - self._last_motion < _LINGER_SECONDS
        # The camera may have come up since, with another reliability, or the link have stalled.
        is_silent = heard - self._last_frame > _SILENCE_SECONDS
        if self._subscription and (is_silent or not is_moving):
            node.destroy_subscription(self._subscription)
            self._subscription = None
            if is_moving:
                node.get_logger().warning(f"no video: {topic} is silent", throttle_duration_sec=60)
        if is_moving and not self._subscription:
            profile = image_qos(node, topic)
            profile.depth, self._last_frame = _DEPTH, now
            self._subscription = node.create_subscription(
                image_type(topic), topic, self._hear_frame, profile, raw=True
            )

    def _hear_frame(self, data: bytes) -> None:
        self._last_frame = now = time.monotonic()
        if now < self._due:
            return
        self._due = max(self._due + self._period, now + self._period / 2)
        if image_type(self._topic) is CompressedImage:
            self._write(data)
            return
        image = deserialize_message(data, Image)
        try:
            jpeg = array("B", to_jpeg(image))
        except InputError as error:
            self._node.get_logger().warning(f"no video: {error}", throttle_duration_sec=60)
            return
        frame = CompressedImage(header=image.header, format="jpeg", data=jpeg)
        self._write(serialize_message(frame))
