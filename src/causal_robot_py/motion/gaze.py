"""Aiming the head."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from causal_robot_py.core.pose import Vector3
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.ports import Planner


def aim_head(planner: Planner, robot: RobotProfile, start: Joints, point: Vector3) -> Joints:
    """The head's positions that bring `point` nearest to the middle of the image."""
    names = robot.head.joints

    def misalignment(positions: NDArray[np.float64]) -> NDArray[np.float64]:
        joints = start | dict(zip(names, positions, strict=True))
        camera = planner.frame_pose(joints, robot.camera.frame)
        towards = np.subtract(point, camera[:3, 3])
        return np.asarray(towards / np.linalg.norm(towards) - camera[:3, 2])

    lowest, highest, _ = np.array([planner.limits(name) for name in names]).T
    aimed = least_squares(misalignment, np.clip(0.0, lowest, highest), bounds=(lowest, highest))
    return dict(zip(names, aimed.x.tolist(), strict=True))
