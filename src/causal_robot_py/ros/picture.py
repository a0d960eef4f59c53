"""Camera frames for people to look at."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CompressedImage, Image

from causal_robot_py.ros import qos
from causal_robot_py.ros.camera import to_grey_image
from causal_robot_py.ros.client import Client

OVERVIEW = "overview/image"
_WAIT_SECONDS = 5.0
_HEIGHT = 480


def is_simulated(node: Node) -> bool:
    """Whether the robot is the embedded one."""
    return bool(node.count_publishers(node.resolve_topic_name(OVERVIEW)))


def to_jpeg(image: Image | CompressedImage) -> bytes:
    """A frame, in colour if it is `rgb8` or `bgr8`."""
    return cv2.imencode(".jpg", _pixels(image))[1].tobytes()


def _pixels(image: Image | CompressedImage) -> NDArray[np.uint8]:
    grey = to_grey_image(image)  # It also refuses a malformed frame.
    if isinstance(image, CompressedImage) or image.encoding not in ("rgb8", "bgr8"):
        return grey
    strides = (image.step, 3, 1)
    pixels: NDArray[np.uint8] = np.ndarray((*grey.shape, 3), np.uint8, image.data, 0, strides)
    return pixels[..., ::-1] if image.encoding == "rgb8" else pixels


def save_picture(client: Client, caption: str, path: Path) -> Path | None:
    """Save the robot's last look, beside the simulator's overview if there is one."""
    seen = client.receive(CompressedImage, "scene_image/compressed", qos.LATEST, _WAIT_SECONDS)
    if seen is None:
        return None
    look = np.asarray(cv2.imdecode(np.frombuffer(seen.data, np.uint8), cv2.IMREAD_COLOR))
    panels = [("what the robot saw", look)]
    if is_simulated(client.node) and (
        image := client.receive(Image, OVERVIEW, QoSProfile(depth=1), _WAIT_SECONDS)
    ):
        panels.insert(0, (caption, _pixels(image)))
    labelled = []
    for label, panel in panels:
        scale = _HEIGHT / len(panel)
        framed = cv2.copyMakeBorder(
            cv2.resize(panel, None, fx=scale, fy=scale), 32, 0, 0, 0, cv2.BORDER_CONSTANT
        )
        cv2.putText(
            framed, label, (10, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3, 1, cv2.LINE_AA
        )
        labelled.append(framed)
    path.write_bytes(cv2.imencode(".png", np.hstack(labelled))[1].tobytes())
    return path
