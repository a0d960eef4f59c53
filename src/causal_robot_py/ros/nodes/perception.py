"""`perception`: turns camera frames into a latched scene."""

import time
from array import array

import cv2
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from causal_robot import msg
from causal_robot.action import LatchScene
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.latch import Latch
from causal_robot_py.ros import qos
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.camera import image_qos, to_camera, to_grey_image
from causal_robot_py.ros.convert import scene_msg, seconds
from causal_robot_py.ros.frames import Frames
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.spinning import listening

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

    def trouble(self) -> str | None:
        """A camera that is not there."""
        topic = self._robot.camera.image
        return None if self.count_publishers(topic) else f"nothing publishes {topic}"

    def _latch(self, goal: Goal) -> None:
        latch = Latch(self.settings.blocks, self.settings.table.height, self._robot.frame)
        asked_at, deadline = self._frames.latest_stamp, time.monotonic() + _LATCH_SECONDS
        frames = 0
        topic = self._robot.camera.image
        # Listening only while frames are wanted spares the camera and the network.
        with listening(self, Image, topic, image_qos(self, topic)) as next_image:
            while not latch.settled and time.monotonic() < deadline:
                goal.raise_if_cancelled()
                image = next_image(0.05)
                if image and self._info and seconds(image.header.stamp) >= asked_at:
                    grey, header = self._add(latch, image), image.header
                    frames += 1
                    goal.report(frames=frames)
        if not frames:
            silent = topic if self._info else self._robot.camera.info
            raise CausalRobotError(f"nothing fresh has arrived on {silent}", ErrorCode.NO_IMAGE)
        for warning in latch.warnings:
            self.get_logger().warning(warning)
        goal.result.scene = scene_msg(latch.snapshot())
        self._scenes.publish(goal.result.scene)
        jpeg = array("B", cv2.imencode(".jpg", grey)[1].tobytes())
        self._images.publish(CompressedImage(header=header, format="jpeg", data=jpeg))

    def _add(self, latch: Latch, image: Image) -> Grey:
        stamp = seconds(image.header.stamp)
        pose = self._frames.pose(image.header.frame_id, self._robot.frame, stamp, _TF_SECONDS)
        try:
            camera = to_camera(self._info, rectified=self._robot.camera.rectified)
            grey = to_grey_image(image)
            latch.add(grey, camera, pose, stamp)
        except InputError as error:  # The camera is at fault, not the goal.
            raise CausalRobotError(str(error), ErrorCode.NO_IMAGE) from error
        return grey

    def _hear_info(self, info: CameraInfo) -> None:
        self._info = info
