"""Finding a base whose markers cannot be read, because the block on it overhangs.

The foot of a marker usually still shows. It is a dark edge of known length at a known height,
which fixes the cube's place and heading, though not its id.
"""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import FIRST_UNKNOWN_ID, Block, BlockSet, Scene
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.camera import Camera, Floats
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.markers import Marker
from causal_robot_py.perception.rotations import to_rotation

_LENGTHS = (0.9, 1.06)
"""Of a marker's side. Blur rounds the corners, so an edge is more often short than long."""
_DARK = 0.3
"""Of the way from a marker's black to its white."""
_SIGMA = 0.0025


def with_footings(
    scene: Scene,
    grey: Grey,
    markers: Sequence[Marker],
    camera: Camera,
    optical: Pose,
    cubes: BlockSet,
) -> Scene:
    """The scene, with an unknown block under each second-level one whose base shows its foot."""
    unsupported = [] if cubes.sizes else [b for b in scene.blocks if _lacks_base(b, scene)]
    if not unsupported:
        return scene
    rotation, edges = to_rotation(optical.orientation), _dark_edges(grey, markers)
    rays = np.dstack([camera.normalise(edges), np.ones(edges.shape[:2])]) @ rotation.T
    in_optical = {block.id: block.pose for block in locate_blocks(markers, camera, None, cubes)}
    found: list[Block] = []
    for upper in (block for block in unsupported if block.id in in_optical):
        # Taking the camera's place from the upper block cancels most of the error in its pose.
        eye = upper.pose.position - rotation @ in_optical[upper.id].position
        if feet := list(_feet(rays, eye, upper, cubes)):
            own = np.diag([_SIGMA**2] * 2 + [0.0] * 3 + [(_SIGMA / cubes.size) ** 2]).ravel()
            footing = {
                "id": FIRST_UNKNOWN_ID + len(found),
                "pose": max(feet, key=lambda foot: foot[0])[1],
                "covariance": tuple((own + upper.covariance).tolist()),
                "top_visible": False,
            }
            found.append(upper.model_copy(update=footing))
    return scene.model_copy(update={"blocks": (*scene.blocks, *found)})


def _lacks_base(block: Block, scene: Scene) -> bool:
    side = block.size[2]
    return (
        block.resting
        and abs(block.bottom - side - scene.table_height) < side / 4
        and not any(
            other.top < block.top - side / 2 and math.dist(other.pose.xy, block.pose.xy) < side
            for other in scene.blocks
        )
    )


def _dark_edges(grey: Grey, markers: Sequence[Marker]) -> Floats:
    """The two ends of each straight side of the dark patches that are no marker already read."""
    read = np.zeros_like(grey)
    for marker in markers:
        cv2.fillConvexPoly(read, np.round(marker.corners).astype(np.int32), 1)
    black, white = np.percentile(grey[read > 0], (5, 95))
    dark = (grey < black + _DARK * (white - black)) & (cv2.dilate(read, np.ones((3, 3))) == 0)
    contours, _ = cv2.findContours(dark.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    edges = [np.zeros((0, 2, 2))]
    for contour in (contour for contour in contours if len(contour) > 3):
        corners = cv2.approxPolyDP(cv2.convexHull(contour), 1.2, closed=True).reshape(-1, 2)
        # The outline runs through the last dark pixels, half a pixel inside the edge.
        corners = corners + 0.5 * np.sign(corners - corners.mean(axis=0))
        edges.append(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))
    return np.concatenate(edges)


def _feet(rays: Floats, eye: Floats, upper: Block, cubes: BlockSet) -> Iterator[tuple[float, Pose]]:
    """Each edge that could be a marker's foot under `upper`: its length, and the cube's pose."""
    side, marker = cubes.size, cubes.marker_size
    level = upper.bottom - side / 2
    for start, end in eye[:2] + rays[..., :2] * ((level - marker / 2 - eye[2]) / rays[..., 2:]):
        length = math.dist(start, end)
        if not _LENGTHS[0] * marker < length < _LENGTHS[1] * marker:
            continue
        # Hulls run clockwise, so a patch lies to the right of each of its edges.
        inward, middle = (end - start)[::-1] * (1, -1) / length, (start + end) / 2
        x, y = middle + inward * side / 2
        yaw = math.remainder(math.atan2(inward[1], inward[0]), math.pi / 2)
        offset = np.subtract(upper.pose.xy, (x, y))
        overhang = max(abs(offset @ inward), abs(offset @ (end - start)) / length)
        if inward @ (middle - eye[:2]) > 0 and overhang < side / 2 + _SIGMA:
            yield length, Pose.upright(x, y, level, yaw)
