"""Whether the camera can see a held block past the arm."""

from dataclasses import dataclass

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.core.transforms import look_at, to_matrix
from causal_robot_py.motion.ports import Planner
from causal_robot_py.motion.surroundings import Box, Surroundings

_LEAST_FACING = 0.35
"""The cosine of the steepest view at which a marker is still read well."""
_BEAM = 0.6
"""The width of the view that must be clear, as a share of the block's side."""
_OFF_FACE, _OFF_CAMERA = 0.015, 0.08
_LENGTH_STEP = 0.05
"""The built-in planner keeps a box of each size that it has met."""


@dataclass(frozen=True)
class Sight:
    """Tests each line of sight as an obstacle, which every planner can do."""

    planner: Planner
    camera: str | Pose
    """The frame of a camera on the robot, or the pose of one that stands apart."""

    def shows(self, joints: Joints, block: Block) -> bool:
        """Whether, in this posture, a face of the block is in plain view."""
        if isinstance(self.camera, Pose):
            eye = np.array(self.camera.position)
        else:
            eye = self.planner.frame_pose(joints, self.camera)[:3, 3]
        axes = to_matrix(block.pose)[:3, :3].T
        for normal, side in zip([*axes, *-axes], block.size * 2, strict=True):
            face = block.pose.position + normal * side / 2
            distance = float(np.linalg.norm(eye - face))
            towards = (eye - face) / distance
            length = (distance - _OFF_FACE - _OFF_CAMERA) // _LENGTH_STEP * _LENGTH_STEP
            if normal @ towards > _LEAST_FACING and length > 0:
                middle = face + towards * (_OFF_FACE + length / 2)
                pose = look_at(tuple(middle), tuple(eye))
                beam = Box("sight", pose, (_BEAM * side, _BEAM * side, length))
                if not self.planner.collides(joints, Surroundings((beam,))):
                    return True
        return False
