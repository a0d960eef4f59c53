"""A ROS camera's messages, as the library's data."""

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.image import Grey, to_grey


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


def to_grey_image(image: Image) -> Grey:
    """A frame."""
    layout = (image.encoding, image.width, image.height, image.step)
    return to_grey(image.data, *layout, big_endian=bool(image.is_bigendian))
