"""A ROS camera's messages, as the library's data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.files.robot import CameraProfile
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.image import Grey, decode_grey, to_grey
from causal_robot_py.ros.convert import seconds
from causal_robot_py.ros.spinning import listening


class Frame(NamedTuple):
    """An image, with its calibration."""

    grey: Grey
    camera: Camera
    frame_id: str
    stamp: float


class CameraFeed:
    """A camera's frames, heard only while they are wanted, to spare it and the network.

        feed = CameraFeed(node, robot.camera)
        with feed.listening() as next_frame:
            frame = next_frame(1.0)  # None if there is none in a second.

    Make it before the node spins, or on the thread that spins it, and listen from another.
    """

    def __init__(self, node: Node, profile: CameraProfile) -> None:
        self._node = node
        self._profile = profile
        self._info: CameraInfo | None = None
        node.create_subscription(CameraInfo, profile.info, self._hear, qos_profile_sensor_data)

    @contextmanager
    def listening(self, since: float = 0.0) -> Iterator[Callable[[float], Frame | None]]:
        """Yields a function that waits so many seconds for a frame stamped `since` or later."""
        node, topic = self._node, self._profile.image
        with listening(node, image_type(topic), topic, image_qos(node, topic)) as next_image:

            def next_frame(timeout: float) -> Frame | None:
                image = next_image(timeout)
                is_fresh = image and self._info and seconds(image.header.stamp) >= since
                return self._frame(image) if is_fresh else None

            yield next_frame

    def silence(self) -> CausalRobotError:
        """What to raise when no frame came. It names the topic at fault."""
        # Some drivers send the calibration only while someone listens to the images.
        has_images = self._node.count_publishers(self._profile.image)
        topic = self._profile.info if has_images and not self._info else self._profile.image
        return CausalRobotError(f"nothing fresh has arrived on {topic}", ErrorCode.NO_IMAGE)

    def _frame(self, image: Image | CompressedImage) -> Frame:
        try:
            camera = to_camera(self._info, rectified=self._profile.rectified)
            grey = to_grey_image(image)
            camera.check_size(grey)
        except InputError as error:  # The camera is at fault, not the caller.
            raise CausalRobotError(str(error), ErrorCode.NO_IMAGE) from error
        return Frame(grey, camera, image.header.frame_id, seconds(image.header.stamp))

    def _hear(self, info: CameraInfo) -> None:
        self._info = info


def image_type(topic: str) -> Any:
    """The class of a topic's messages, by the names that image_transport gives."""
    return CompressedImage if topic.endswith("/compressed") else Image


def image_qos(node: Node, topic: str) -> QoSProfile:
    """Large frames mostly drop unless reliable, yet a reliable reader hears no other kind."""
    offered = {info.qos_profile.reliability for info in node.get_publishers_info_by_topic(topic)}
    reliability = offered.pop() if len(offered) == 1 else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=1, reliability=reliability)


def to_camera(info: CameraInfo, *, rectified: bool) -> Camera:
    """A calibration."""
    return Camera.from_info(
        info.width, info.height, info.k, info.d, info.distortion_model, info.p, rectified
    )


def to_grey_image(image: Image | CompressedImage) -> Grey:
    """A frame."""
    if isinstance(image, CompressedImage):
        return decode_grey(image.data, f"the frame in {image.format!r}")
    layout = (image.encoding, image.width, image.height, image.step)
    return to_grey(image.data, *layout, big_endian=bool(image.is_bigendian))
