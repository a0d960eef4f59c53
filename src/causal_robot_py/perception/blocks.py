"""From markers to blocks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, BlockSet
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.cubes import Cube, fit_cube
from causal_robot_py.perception.faces import guess_poses, to_faces
from causal_robot_py.perception.markers import Marker
from causal_robot_py.perception.resting import Estimates, settle
from causal_robot_py.perception.rotations import (
    heading,
    nearest_equivalent,
    to_quaternion,
    to_rotation,
)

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

    The `held` block gets a free pose however close it is to resting, and says nothing of the
    camera's error, though it is corrected for it like the rest.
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
    in_world, optical = camera_pose is not None, camera_pose or Pose(position=(0, 0, 0))
    cubes = [
        fit_cube(i, faces, block_set.size_of(i), block_set.marker_size_of(i), gravity=in_world)
        for i, faces in to_faces(
            markers, camera, to_rotation(optical.orientation), block_set
        ).items()
    ]
    twins = [cube.id for cube in cubes if _has_twin(cube, block_set)]
    warnings = [f"more than one cube is marked as block {i}, so it is left out" for i in twins]
    cubes = [cube for cube in cubes if cube.id not in twins and not _is_misread(cube, cubes)]
    if not cubes:
        return Survey((), tuple(warnings))
    estimates = settle(cubes, np.array(optical.position), table_height, block_set, held)
    blocks = _blocks(cubes, estimates, block_set, in_world=in_world)
    if in_world:
        # A broken outline is now and then misread, so it is believed only where a cube should be.
        believed = {cube.id for cube in cubes if cube.faces[0].whole} | {held}
        blocks = tuple(block for block in blocks if block.resting or block.id in believed)
        warnings += _off_the_table([block for block in blocks if block.id != held], table_height)
    return Survey(blocks, tuple(warnings))


def _has_twin(cube: Cube, block_set: BlockSet) -> bool:
    """Whether a face with one of this cube's ids is clearly on another."""
    strays = [face for i, face in enumerate(cube.faces) if face.whole and i not in cube.corners]
    return any(
        all(
            math.dist(guess.position, cube.position) > 0.6 * cube.side
            for guess in guess_poses([face], cube.side, block_set.marker_size_of(cube.id))
        )
        for face in strays
    )


def _is_misread(cube: Cube, cubes: Sequence[Cube]) -> bool:
    """Whether it is a vague fit to broken outlines, or lies in a cube that was seen better."""
    if not cube.faces[0].whole and np.trace(cube.covariance[:3, :3]) > (cube.side / 5) ** 2:
        return True
    return any(
        other.faces[0].quality > cube.faces[0].quality
        and math.dist(cube.position, other.position) < 0.35 * (cube.side + other.side)
        for other in cubes
    )


def _blocks(
    cubes: Sequence[Cube], estimates: Estimates, block_set: BlockSet, *, in_world: bool
) -> tuple[Block, ...]:
    blocks = []
    for i, (cube, rotation) in enumerate(zip(cubes, estimates.rotations, strict=True)):
        x, y, z = estimates.positions[i].tolist()
        if resting := i in estimates.resting:
            pose = Pose.upright(x, y, z, heading(rotation))
        else:
            axes = nearest_equivalent(rotation, np.eye(3)) if in_world else rotation
            pose = Pose(position=(x, y, z), orientation=to_quaternion(axes))
        block = Block(
            id=cube.id,
            pose=pose,
            size=(cube.side,) * 3,
            mass=block_set.mass_of(cube.id),
            covariance=estimates.covariances[i].ravel().tolist(),
            resting=resting,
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
