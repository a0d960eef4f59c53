"""Which markers lie on one cube, and on which of its faces.

Directions are those of the world, and positions are measured from the camera.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.scene import BlockSet
from causal_robot_py.perception.camera import Camera, Floats
from causal_robot_py.perception.kernels import applied, kernel
from causal_robot_py.perception.markers import Marker
from causal_robot_py.perception.rotations import SYMMETRIES
from causal_robot_py.perception.squares import CORNERS, corner_weights, homographies, project

_LATTICE = np.stack(np.meshgrid(*[np.linspace(-0.9, 0.9, 5)] * 2), axis=-1).reshape(-1, 2)
_LATTICE_TO_CORNERS = np.linalg.pinv(corner_weights(_LATTICE).reshape(-1, 8))
_LARGEST_MISMATCH = 0.3  # Of a marker's side.


class Face(NamedTuple):
    """A marker, with the lens taken out."""

    quality: tuple[bool, float]
    """Whether its outline is unbroken, and then how well it was measured."""
    to_rays: Floats
    """From the marker's own plane to lines of sight."""
    to_square: Floats
    """The inverse."""
    information: Floats

    @property
    def whole(self) -> bool:
        """Whether its outline is unbroken."""
        return self.quality[0]


class Guess(NamedTuple):
    """A rough pose of a cube, and where on it each face's corners are, if the face suits it."""

    rotation: Floats
    position: Floats
    corners: dict[int, Floats]


def to_faces(
    markers: Sequence[Marker], camera: Camera, axes: Floats, cubes: BlockSet
) -> dict[int, list[Face]]:
    """Each block's measured markers, the best first. `axes` are those of the optical frame."""
    measured = [(marker, marker.fit) for marker in markers if marker.fit]
    if not measured:
        return {}
    to_rays = axes @ _undistort(np.array([fit.corners for _, fit in measured]), camera)
    faces = defaultdict(list)
    for (marker, fit), there, back in zip(measured, to_rays, np.linalg.inv(to_rays), strict=True):
        quality = marker.whole, float(fit.information.trace())
        faces[cubes.block_of(marker.id)].append(Face(quality, there, back, fit.information))
    return {
        block: sorted(faces[block], key=lambda face: face.quality, reverse=True)
        for block in sorted(faces)
    }


def guess_poses(faces: Sequence[Face], side: float, marker_size: float) -> list[Guess]:
    """Both of the poses that the first face allows, each with the other faces that fit it."""
    places = _places(side, marker_size)
    guesses = []
    for mirror in (1.0, -1.0):
        rotation, position = _cube_pose(faces[0].to_rays, side, marker_size, mirror)
        corners = {0: places[0]}
        for i in range(1, len(faces)):
            place, mismatch = _nearest_place(faces[i].to_rays, rotation, position, places)
            if mismatch < _LARGEST_MISMATCH * marker_size:
                corners[i] = places[place]
        guesses.append(Guess(rotation, position, corners))
    return guesses


@cache
def _places(side: float, marker_size: float) -> Floats:
    """A marker's corners on each face and each way up, starting with the +z face."""
    on_top = np.full((4, 3), side / 2)
    on_top[:, :2] = CORNERS * (1, -1) * marker_size / 2
    return np.asarray(on_top @ SYMMETRIES)


def _undistort(quads: Floats, camera: Camera) -> Floats:
    rough = homographies(camera.normalise(quads))
    if not camera.distorts:
        return rough
    # A lens bends the edges, so their fit holds over the whole face better than at its corners.
    rays = camera.normalise(project(homographies(quads), _LATTICE))
    bends = (project(np.linalg.inv(rough).astype(np.float64), rays) - _LATTICE).reshape(
        len(quads), -1
    )
    shifts = (bends @ _LATTICE_TO_CORNERS.T).reshape(-1, 4, 2)
    return np.asarray(rough @ homographies(CORNERS + shifts))


@kernel
def _cube_pose(
    to_rays: Floats, side: float, marker_size: float, mirror: float
) -> tuple[Floats, Floats]:
    """One of the two poses of a cube with this face as +z, from how the face is foreshortened.

    Across the line of sight, the longer axis of the image is not foreshortened, and gives the
    range. The shorter gives the slope, but not whether it is toward the camera or away.
    """
    distance = math.sqrt(to_rays[0, 2] ** 2 + to_rays[1, 2] ** 2 + to_rays[2, 2] ** 2)
    rotation, sight = np.zeros((3, 3)), np.zeros(3)
    right_ahead = up_ahead = rights = ups = mixed = 0.0
    for k in range(3):
        sight[k] = to_rays[k, 2] / distance
        right_ahead += sight[k] * to_rays[k, 0]
        up_ahead -= sight[k] * to_rays[k, 1]
    for k in range(3):
        right = rotation[k, 0] = (to_rays[k, 0] - sight[k] * right_ahead) / distance
        up = rotation[k, 1] = (-to_rays[k, 1] - sight[k] * up_ahead) / distance
        rights, ups, mixed = rights + right**2, ups + up**2, mixed + right * up
    longer = math.sqrt((rights + ups) / 2 + math.hypot((rights - ups) / 2, mixed))
    # What each axis lacks of unit length lies along the line of sight.
    right_ahead = mirror * math.sqrt(max(1 - rights / longer**2, 0.0))
    up_ahead = -mirror * math.copysign(math.sqrt(max(1 - ups / longer**2, 0.0)), mixed)
    for k in range(3):
        rotation[k, 0] = rotation[k, 0] / longer + sight[k] * right_ahead
        rotation[k, 1] = rotation[k, 1] / longer + sight[k] * up_ahead
    position = np.zeros(3)
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        rotation[k, 2] = rotation[i, 0] * rotation[j, 1] - rotation[j, 0] * rotation[i, 1]
        position[k] = (sight[k] * marker_size / longer - rotation[k, 2] * side) / 2
    return rotation, position


@kernel
def _nearest_place(
    to_rays: Floats, rotation: Floats, position: Floats, places: Floats
) -> tuple[int, float]:
    """The place on a cube that suits a face best, and how far a corner is from its ray at most."""
    best, least = 0, math.inf
    for place in range(len(places)):
        worst = 0.0
        for i, corner in enumerate(places[place]):
            x, y, z = applied(rotation, corner[0], corner[1], corner[2])
            x, y, z = x + position[0], y + position[1], z + position[2]
            u, v, w = applied(to_rays, CORNERS[i, 0], CORNERS[i, 1], 1.0)
            ahead = (x * u + y * v + z * w) ** 2 / (u * u + v * v + w * w)
            worst = max(worst, x * x + y * y + z * z - ahead)
        if worst < least:
            best, least = place, worst
    return best, math.sqrt(least)
