"""A picture of how an episode ended."""

from pathlib import Path

import cv2
import numpy as np
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CompressedImage, Image

from causal_robot_py.ros import qos
from causal_robot_py.ros.client import Client

_WAIT_SECONDS = 5.0
_HEIGHT = 480


def save_picture(client: Client, caption: str, path: Path) -> Path | None:
    """Save the robot's last look, beside the simulator's overview if there is one."""
    seen = client.receive(CompressedImage, "scene_image/compressed", qos.LATEST, _WAIT_SECONDS)
    if seen is None:
        return None
    look = np.asarray(cv2.imdecode(np.frombuffer(seen.data, np.uint8), cv2.IMREAD_COLOR))
    panels = [("what the robot saw", look)]
    if client.node.get_publishers_info_by_topic(client.node.resolve_topic_name("overview/image")):
        image = client.receive(Image, "overview/image", QoSProfile(depth=1), _WAIT_SECONDS)
        if image:
            rgb = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
            panels.insert(0, (caption, rgb[..., ::-1]))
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
