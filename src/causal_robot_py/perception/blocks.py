"""From markers to blocks."""

from collections.abc import Sequence

import cv2
import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, BlockSet
from causal_robot_py.core.transforms import to_matrix, to_pose
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.markers import Marker


def locate_blocks(
    markers: Sequence[Marker],
    camera: Camera,
    camera_pose: Pose | None,
    block_set: BlockSet,
    table_height: float = 0.0,
) -> tuple[Block, ...]:
    """The cubes that carry these markers, each from its largest face."""
    side = block_set.size
    square = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * block_set.marker_size / 2
    world = np.eye(4) if camera_pose is None else to_matrix(camera_pose)
    blocks: dict[int, Block] = {}
    for marker in sorted(markers, key=lambda m: cv2.contourArea(m.corners.astype(np.float32))):
        rays = camera.normalise(marker.corners)
        _, turns, shifts, _ = cv2.solvePnPGeneric(
            square, rays, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_IPPE_SQUARE
        )
        cubes = []
        for turn, shift in zip(turns, shifts, strict=True):
            cube = np.eye(4)
            cube[:3, :3] = cv2.Rodrigues(turn)[0]
            cube[:3, 3] = shift.ravel() - cube[:3, 2] * side / 2
            cubes.append(world @ cube)
        cube = max(cubes, key=lambda c: np.abs(c[2, :3]).max())
        level = max(0, round((cube[2, 3] - table_height) / side - 0.5))
        z = table_height + (level + 0.5) * side
        resting = bool(
            camera_pose and np.abs(cube[2, :3]).max() > 0.985 and abs(z - cube[2, 3]) < side / 4
        )
        pose = to_pose(cube if resting else cubes[0])
        if resting:
            ray = cube[:3, 3] + cube[:3, 2] * side / 2 - world[:3, 3]
            x, y, _ = cube[:3, 3] + ray * (z - cube[2, 3]) / ray[2]
            axis = cube[:, np.abs(cube[2, :3]).argmin()]
            yaw = (np.arctan2(axis[1], axis[0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
            pose = Pose.upright(x, y, z, yaw)
        seen_from_above = marker.id in blocks and blocks[marker.id].top_visible
        blocks[marker.id] = Block(
            id=marker.id,
            pose=pose,
            size=(side,) * 3,
            mass=block_set.mass,
            covariance=np.diag([2e-3**2] * 3 + [0.02**2] * 3).ravel().tolist(),
            resting=resting,
            top_visible=resting and bool(seen_from_above or cube[2, 2] > 0.9),
        )
    return tuple(blocks[i] for i in sorted(blocks))
