"""Which markers lie on one cube, and on which of its faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from causal_robot_py.core.scene import BlockSet
from causal_robot_py.perception.camera import Camera, Floats
from causal_robot_py.perception.markers import Marker
from causal_robot_py.perception.squares import CORNERS, homographies, project
from causal_robot_py.perception.symmetry import SYMMETRIES

MOST_FACES = 3
_LATTICE = np.stack(np.meshgrid(*[np.linspace(-0.9, 0.9, 5)] * 2), axis=-1).reshape(-1, 2)
_LARGEST_MISMATCH = 0.3  # Of a marker's side.


@dataclass(frozen=True, eq=False)
class Face:
    """A marker, with the lens taken out."""

    id: int
    whole: bool
    homography: Floats
    """From the marker's own plane to the plane z = 1 of the optical frame."""
    information: Floats
    rotations: Floats
    """The cube's two possible poses, mirrored about the line of sight, with this face as +z."""
    positions: Floats

    @property
    def quality(self) -> tuple[bool, float]:
        """Sorts an unbroken outline above a broken one, and then by how well it was measured."""
        return self.whole, float(np.trace(self.information))


@dataclass(frozen=True, eq=False)
class Guess:
    """A rough pose of a cube in the optical frame, and the faces that suit it."""

    rotation: Floats
    position: Floats
    faces: list[Face]
    corners: Floats
    """Where each of those faces' corners is on the cube."""


def to_faces(markers: Sequence[Marker], camera: Camera, cubes: BlockSet) -> list[Face]:
    """The markers whose edges were measured, the best first."""
    measured = [(marker, marker.fit) for marker in markers if marker.fit]
    if not measured:
        return []
    planes = _undistort(np.array([fit.corners for _, fit in measured]), camera)
    rotations, centres = _square_poses(planes, cubes.marker_size)
    positions = centres[:, None] - rotations[..., 2] * cubes.size / 2
    faces = [
        Face(marker.id, marker.whole, planes[i], fit.information, rotations[i], positions[i])
        for i, (marker, fit) in enumerate(measured)
    ]
    return sorted(faces, key=lambda face: face.quality, reverse=True)


def guess_poses(faces: Sequence[Face], cubes: BlockSet) -> list[Guess]:
    """Both of the poses that the first face allows, each with the other faces that fit it."""
    on_top = np.full((4, 3), cubes.size / 2)
    on_top[:, :2] = CORNERS * (1, -1) * cubes.marker_size / 2
    places = on_top @ SYMMETRIES
    first, *others = faces
    rotations, positions = first.rotations, first.positions
    found = [[(first, on_top)] for _ in rotations]
    for face in others:
        points = places @ rotations.swapaxes(1, 2)[:, None] + positions[:, None, None]
        gaps = points[..., :2] - project(face.homography, CORNERS) * points[..., 2:]
        for fitting, mismatch in zip(found, np.abs(gaps).max(axis=(2, 3)), strict=True):
            if mismatch.min() < _LARGEST_MISMATCH * cubes.marker_size and len(fitting) < MOST_FACES:
                fitting.append((face, places[mismatch.argmin()]))
    return [
        Guess(rotation, position, [face for face, _ in fitting], np.array([c for _, c in fitting]))
        for rotation, position, fitting in zip(rotations, positions, found, strict=True)
    ]


def _undistort(quads: Floats, camera: Camera) -> Floats:
    if not camera.distorts:
        return homographies(camera.normalise(quads))
    # A lens bends the edges, so their fit holds over the whole face better than at its corners.
    lattices = camera.normalise(project(homographies(quads), _LATTICE))
    return np.array([cv2.findHomography(_LATTICE, rays)[0] for rays in lattices])


def _square_poses(planes: Floats, side: float) -> tuple[Floats, Floats]:
    """Both rotations of each square, and its centre, from how it is foreshortened there.

    Across the line of sight, the longer axis of the image is not foreshortened, and gives the
    range. The shorter gives the slope, but not whether it is toward the camera or away.
    """
    distance = np.linalg.norm(planes[..., 2:], axis=1, keepdims=True)
    sight, axes = planes[..., 2:] / distance, planes[..., :2] * (1, -1) / distance
    across = axes - sight @ (sight.swapaxes(1, 2) @ axes)
    _, lengths, directions = np.linalg.svd(across, full_matrices=False)
    longer, shorter = lengths.T[..., None, None]
    along = sight * directions[:, 1:] * np.sqrt(1 - (shorter / longer) ** 2)
    both = np.stack([across / longer + along, across / longer - along], axis=1)
    right, up = both[..., 0], both[..., 1]
    return np.stack([right, up, np.cross(right, up)], axis=-1), (sight * side / 2 / longer)[..., 0]
