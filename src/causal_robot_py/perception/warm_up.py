"""Paying for compilation before anyone waits on an answer."""

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.markers import MarkerDetector, marker_image


def warm_up(dictionary: str) -> None:
    """Read a picture of two markers, which compiles every kernel or loads it from the cache."""
    face = np.pad(marker_image(dictionary, 0, 72), 12, constant_values=255)
    camera = Camera(0, 0, np.diag([500.0, 500.0, 1.0]), np.zeros(4))
    above = Pose(position=(0, 0, 0.465), orientation=(1, 0, 0, 0))
    markers = MarkerDetector(dictionary).detect(np.hstack([face, face]))
    for shown in (markers, markers[:1]):
        locate_blocks(shown, camera, above, BlockSet())
