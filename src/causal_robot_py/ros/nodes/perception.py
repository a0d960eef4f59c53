"""`perception`: turns camera frames into a latched scene."""

import queue
import time
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import cv2
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from causal_robot import msg
from causal_robot.action import LatchScene
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.perception.image import Grey, to_grey
from causal_robot_py.perception.latch import Latch
from causal_robot_py.ros import qos
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.convert import scene_msg, seconds
from causal_robot_py.ros.frames import Frames
from causal_robot_py.ros.node import SuiteNode

_LATCH_SECONDS = 10.0
_TF_SECONDS = 2.0


class PerceptionNode(SuiteNode):
    """Serves `latch_scene`, and publishes each scene with the image that it came from."""

    SECTIONS = ("robot", "table", "blocks")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._robot = load_robot(self.settings.robot)
        load_dictionary(self.settings.blocks.dictionary)  # Refuse a wrong name now, not at a goal.
        cv2.setNumThreads(1)  # Frames are small, and the other nodes need the cores.
        self._frames = Frames(self)
        self._info: CameraInfo | None = None
        self.create_subscription(
            CameraInfo, self._robot.camera.info, self._hear_info, qos_profile_sensor_data
        )
        self._scenes = self.create_publisher(msg.Scene, "scene", qos.LATEST)
        self._images = self.create_publisher(CompressedImage, "scene_image/compressed", qos.LATEST)
        self.actions.serve(LatchScene, "latch_scene", self._latch)

    def _latch(self, goal: Goal) -> None:
        latch = Latch(self.settings.blocks, self.settings.table.height, self._robot.frame)
        asked_at, deadline = self._frames.latest_stamp, time.monotonic() + _LATCH_SECONDS
        frames = 0
        with self._listening() as images:
            while not latch.settled and time.monotonic() < deadline:
                goal.raise_if_cancelled()
                with suppress(queue.Empty):
                    image = images.get(timeout=0.05)
                    if self._info and seconds(image.header.stamp) >= asked_at:
                        grey, header = self._add(latch, image), image.header
                        frames += 1
                        goal.report(frames=frames)
        if not frames:
            silent = self._robot.camera.image if self._info else self._robot.camera.info
            raise CausalRobotError(f"nothing fresh has arrived on {silent}", ErrorCode.NO_IMAGE)
        for warning in latch.warnings:
            self.get_logger().warning(warning)
        goal.result.scene = scene_msg(latch.snapshot())
        self._scenes.publish(goal.result.scene)
        jpeg = array("B", cv2.imencode(".jpg", grey)[1].tobytes())
        self._images.publish(CompressedImage(header=header, format="jpeg", data=jpeg))

    def _add(self, latch: Latch, image: Image) -> Grey:
        info, stamp = self._info, seconds(image.header.stamp)
        assert info
        pose = self._frames.pose(image.header.frame_id, self._robot.frame, stamp, _TF_SECONDS)
        try:
            camera = Camera.from_info(
                *(info.width, info.height, info.k, info.d, info.distortion_model, info.p),
                rectified=self._robot.camera.rectified,
            )
            grey = to_grey(
                image.data,
                image.encoding,
                image.width,
                image.height,
                image.step,
                big_endian=bool(image.is_bigendian),
            )
            latch.add(grey, camera, pose, stamp)
        except InputError as error:  # The camera is at fault, not the goal.
            raise CausalRobotError(str(error), ErrorCode.NO_IMAGE) from error
        return grey

    @contextmanager
    def _listening(self) -> Iterator["queue.Queue[Image]"]:
        """Subscribe only while frames are wanted, which spares the camera and the network."""
        topic = self._robot.camera.image
        images: queue.Queue[Image] = queue.Queue(maxsize=1)

        def hear(image: Image) -> None:
            with suppress(queue.Full):
                images.put_nowait(image)

        # Large frames mostly drop unless reliable, yet a reliable reader hears no other kind.
        offered = {p.qos_profile.reliability for p in self.get_publishers_info_by_topic(topic)}
        reliability = offered.pop() if len(offered) == 1 else ReliabilityPolicy.BEST_EFFORT
        profile = QoSProfile(depth=1, reliability=reliability)
        subscription = self.on_spin_thread(self.create_subscription, Image, topic, hear, profile)
        try:
            yield images
        finally:
            self.on_spin_thread(self.destroy_subscription, subscription)

    def _hear_info(self, info: CameraInfo) -> None:
        self._info = info
