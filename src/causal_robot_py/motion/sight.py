"""Whether the camera can see a held block past the arm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
    elbow_room: float = 0.0
    """How far the arm keeps from the view near the camera, where a small error hides much."""

    def shows(self, joints: Joints, block: Block) -> bool:
        """Whether, in this posture, a face of the block is in plain view."""
        if isinstance(self.camera, Pose):
            eye = np.array(self.camera.position)
        else:
            eye = self.planner.frame_pose(joints, self.camera)[:3, 3]
        axes = to_matrix(block.pose)[:3, :3].T
        for normal, side in zip([*axes, *-axes], block.size * 2, strict=True):
            face = block.pose.position + normal * side / 2
            if normal @ (eye - face) > _LEAST_FACING * np.linalg.norm(eye - face):
                beams = [_beam(face, eye, _OFF_FACE, _OFF_CAMERA, _BEAM * side)]
                if self.elbow_room:
                    near = float(np.linalg.norm(eye - face)) / 2
                    beams.append(
                        _beam(face, eye, near, _OFF_CAMERA + self.elbow_room, 2 * self.elbow_room)
                    )
                if not self.planner.collides(joints, Surroundings(tuple(filter(None, beams)))):
                    return True
        return False


def _beam(
    face: NDArray[np.float64],
    eye: NDArray[np.float64],
    off_face: float,
    off_eye: float,
    width: float,
) -> Box | None:
    distance = float(np.linalg.norm(eye - face))
    length = (distance - off_face - off_eye) // _LENGTH_STEP * _LENGTH_STEP
    middle = face + (eye - face) / distance * (off_face + length / 2)
    pose = look_at(tuple(middle), tuple(eye))
    return Box(f"sight_{width:.3f}", pose, (width, width, length)) if length > 0 else None
