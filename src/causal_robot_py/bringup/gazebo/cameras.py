"""Camera sensors. Gazebo renders one only while its image has a subscriber."""

import math
from xml.etree.ElementTree import Element

from causal_robot_py.bringup.gazebo.elements import element, xyz_rpy
from causal_robot_py.core.table import Table
from causal_robot_py.core.transforms import look_at
from causal_robot_py.files.robot import CameraProfile

OVERVIEW = CameraProfile(
    image="overview/image",
    info="overview/camera_info",
    rectified=True,
    frame="overview",
    resolution=(640, 480),
    field_of_view=0.95,
)

_FRAMES_A_SECOND = 5
# Gazebo's cameras look along x, with z up; an optical frame looks along z, with y down.
_IN_OPTICAL_FRAME = (0, 0, 0, 0, -math.pi / 2, math.pi / 2)


def camera_sensor(camera: CameraProfile) -> Element:
    """A sensor for the link that is the camera's optical frame."""
    width, height = camera.resolution
    return element(
        "sensor",
        {"name": "camera", "type": "camera"},
        pose=_IN_OPTICAL_FRAME,
        topic=camera.image,
        update_rate=_FRAMES_A_SECOND,
        camera={
            "camera_info_topic": camera.info,
            "optical_frame_id": camera.frame,
            "horizontal_fov": camera.field_of_view,
            "image": {"width": width, "height": height, "format": "R8G8B8"},
            "clip": {"near": 0.05, "far": 20},
        },
    )


def overview_model(table: Table) -> Element:
    """A camera that sees the robot and the table from across the room."""
    (x, y), height = table.focus, table.height
    pose = look_at(eye=(x + 1.0, y + 1.15, height + 0.6), target=(x - 0.25, y, height + 0.26))
    link = element("link", {"name": OVERVIEW.frame}, camera_sensor(OVERVIEW))
    return element("model", {"name": "overview"}, link, static=1, pose=xyz_rpy(pose))
