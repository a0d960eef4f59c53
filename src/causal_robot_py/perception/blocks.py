"""From markers to blocks."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, BlockSet
from causal_robot_py.core.transforms import to_matrix
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.cubes import Cube, fit_cubes
from causal_robot_py.perception.faces import Face, guess_poses, to_faces
from causal_robot_py.perception.markers import Marker
from causal_robot_py.perception.resting import Estimates, settle
from causal_robot_py.perception.symmetry import nearest_equivalent

_FAR_ABOVE_TABLE = 1.0
_ADVICE = "check the table's height, and that the camera's pose is that of its optical frame"


@dataclass(frozen=True)
class Survey:
    """The blocks in one image, and whatever did not add up, in sentences."""

    blocks: tuple[Block, ...]
    warnings: tuple[str, ...] = ()


def locate_blocks(
    markers: Sequence[Marker],
    camera: Camera,
    camera_pose: Pose | None,
    block_set: BlockSet,
    table_height: float = 0.0,
    *,
    held: int | None = None,
) -> tuple[Block, ...]:
    """The cubes that carry these markers, by id.

        markers = MarkerDetector(block_set.dictionary).detect(grey)
        blocks = locate_blocks(markers, camera, camera_pose, block_set, table_height=0.55)

    `camera_pose` is the optical frame in the world. Without it, every pose is free and in the
    optical frame, with the axes of its best marker. Covariances leave out the camera's error in
    x, y and heading, which no image shows and which moves all blocks together.
    """
    return survey_blocks(markers, camera, camera_pose, block_set, table_height, held=held).blocks


def survey_blocks(
    markers: Sequence[Marker],
    camera: Camera,
    camera_pose: Pose | None,
    block_set: BlockSet,
    table_height: float = 0.0,
    *,
    held: int | None = None,
) -> Survey:
    """As `locate_blocks`, with the warnings."""
    if not math.isfinite(table_height):
        raise InputError(f"the table's height must be a finite number (got {table_height})")
    faces: dict[int, list[Face]] = defaultdict(list)
    for face in to_faces(markers, camera, block_set):
        faces[face.id].append(face)
    if not faces:
        return Survey(())
    optical = np.eye(4) if camera_pose is None else to_matrix(camera_pose)
    guesses = [guess for same in faces.values() for guess in guess_poses(same, block_set)]
    cubes = fit_cubes(guesses, optical, gravity=camera_pose is not None)
    twins = [cube.id for cube in cubes if _has_twin(cube, faces[cube.id], block_set.size)]
    warnings = [f"marker {i} is on more than one cube, so block {i} is left out" for i in twins]
    cubes = [c for c in cubes if c.id not in twins and not _is_misread(c, cubes, block_set.size)]
    if not cubes:
        return Survey((), tuple(warnings))
    estimates = settle(cubes, optical[:3, 3], table_height, block_set.size, held)
    blocks = _blocks(cubes, estimates, block_set, in_world=camera_pose is not None)
    if camera_pose is not None:
        # A broken outline is now and then misread, so it is believed only of a cube that rests.
        traced = {cube.id for cube in cubes if cube.guess.faces[0].whole} | {held}
        blocks = tuple(block for block in blocks if block.resting or block.id in traced)
        warnings += _off_the_table([b for b in blocks if b.id != held], table_height)
    return Survey(blocks, tuple(warnings))


def _has_twin(cube: Cube, faces: Sequence[Face], side: float) -> bool:
    """Whether a face with this cube's id is clearly on another."""
    strays = [face.positions for face in faces if face.whole and face not in cube.guess.faces]
    return any(np.linalg.norm(s - cube.guess.position, axis=1).min() > 0.6 * side for s in strays)


def _is_misread(cube: Cube, cubes: Sequence[Cube], side: float) -> bool:
    """Whether it is a vague fit to broken outlines, or lies in a cube that was seen better."""
    if not cube.guess.faces[0].whole and np.trace(cube.covariance[:3, :3]) > (side / 5) ** 2:
        return True
    return any(
        math.dist(cube.position, other.position) < 0.7 * side
        and other.guess.faces[0].quality > cube.guess.faces[0].quality
        for other in cubes
    )


def _blocks(
    cubes: Sequence[Cube], estimates: Estimates, block_set: BlockSet, *, in_world: bool
) -> tuple[Block, ...]:
    rotations = estimates.rotations
    turns = Rotation.from_matrix(
        nearest_equivalent(rotations, np.eye(3)) if in_world else rotations
    )
    blocks = []
    for i, (cube, orientation) in enumerate(zip(cubes, turns.as_quat().tolist(), strict=True)):
        pose = Pose(position=estimates.positions[i].tolist(), orientation=orientation)
        if estimates.resting[i]:
            pose = Pose.upright(*pose.position, math.remainder(pose.yaw, math.pi / 2))
        block = Block(
            id=cube.id,
            pose=pose,
            size=(block_set.size,) * 3,
            mass=block_set.mass,
            covariance=estimates.covariances[i].ravel().tolist(),
            resting=bool(estimates.resting[i]),
            top_visible=in_world and cube.top_seen,
        )
        blocks.append(block)
    return tuple(blocks)


def _off_the_table(blocks: Sequence[Block], table_height: float) -> list[str]:
    heights = {block.id: block.pose.position[2] - table_height for block in blocks}
    warnings = [
        f"block {i} is {abs(height):.2f} m {'below' if height < 0 else 'above'} the table"
        for i, height in heights.items()
        if not 0 <= height <= _FAR_ABOVE_TABLE
    ]
    if blocks and not any(block.resting for block in blocks):
        warnings.append(f"no block rests on the table or on another: {_ADVICE}")
    return warnings
