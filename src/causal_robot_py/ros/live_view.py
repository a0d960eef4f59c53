"""Watching the camera without getting in the robot's way."""

import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node

from causal_robot import msg
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros.camera import image_qos, image_type
from causal_robot_py.ros.convert import to_scene
from causal_robot_py.ros.parameters import remote_settings
from causal_robot_py.ros.picture import OVERVIEW, is_simulated, to_jpeg
from causal_robot_py.ros.spinning import listening

_FRAME_GAP = 0.2
_INTEREST_SECONDS = 1.5
_PATIENCE_SECONDS = 5.0
_REST = 3
"""A simulator is left alone so many times as long as it took to draw a frame."""


class Sighting(NamedTuple):
    """One message of a live topic, converted."""

    value: Any
    heard: float
    """By `time.monotonic`."""


class LiveTopic:
    """A topic that has a subscriber only while someone keeps asking for `latest`.

    The embedded simulator draws for as long as it has a subscriber, and stands still while it
    draws. With it, the topics take `turns`, one message at a time.
    """

    def __init__(
        self,
        node: Node,
        message_type: Any,
        topic: str,
        convert: Callable[[Any], object],
        turns: threading.Lock,
        closed: threading.Event,
    ) -> None:
        self.trouble = ""
        self.topic = node.resolve_topic_name(topic)
        self._node, self._type, self._convert = node, message_type, convert
        self._turns, self._closed = turns, closed
        self._latest: Sighting | None = None
        self._asked = -float("inf")
        self.thread = threading.Thread(target=self._watch, daemon=True)
        self.thread.start()

    def latest(self) -> Sighting | None:
        """The last that was heard. This never waits."""
        self._asked = time.monotonic()
        return self._latest

    @property
    def is_published(self) -> bool:
        """Whether there is anything to listen to."""
        return bool(self._node.count_publishers(self.topic))

    @property
    def _is_wanted(self) -> bool:
        return time.monotonic() - self._asked < _INTEREST_SECONDS and not self._closed.is_set()

    def _watch(self) -> None:
        while not self._closed.wait(_FRAME_GAP):
            if not (self._is_wanted and self.is_published):
                continue
            if not is_simulated(self._node):
                self._listen(once=False)
                continue
            with self._turns:
                began = time.monotonic()
                self._listen(once=True)
                self._closed.wait(min(_REST * (time.monotonic() - began), _PATIENCE_SECONDS))

    def _listen(self, *, once: bool) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        try:
            profile = image_qos(self._node, self.topic)
            with listening(self._node, self._type, self.topic, profile) as take:
                while self._is_wanted and time.monotonic() < deadline:
                    if message := take(_FRAME_GAP):
                        self._latest = Sighting(self._convert(message), time.monotonic())
                        self.trouble, deadline = "", time.monotonic() + _PATIENCE_SECONDS
                        if once or self._closed.wait(_FRAME_GAP):
                            return
        except CausalRobotError as error:
            self.trouble = str(error)


class LiveView:
    """The cameras as JPEG, by name, and the blocks that perception finds in each frame."""

    def __init__(self, node: Node) -> None:
        self._closed = threading.Event()
        shared = (threading.Lock(), self._closed)
        robot = load_robot(remote_settings(node, "executor").robot)
        topics = {"Outside": OVERVIEW, "Robot": robot.camera.image}
        self.cameras = {
            name: LiveTopic(node, image_type(topic), topic, to_jpeg, *shared)
            for name, topic in topics.items()
        }
        self.scene = LiveTopic(node, msg.Scene, "live_scene", to_scene, *shared)

    def close(self) -> None:
        """Stop listening. The node must be spinning."""
        self._closed.set()
        for topic in (*self.cameras.values(), self.scene):
            topic.thread.join()
