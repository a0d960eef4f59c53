"""A column stands if, at each contact, the centre of mass of all above is inside both faces.

Only the lower face needs checking. The upper block's own mass pulls the centre of mass towards
the middle of its bottom face, so that face holds whenever the contact above it does.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.scene import Block

Array = NDArray[Any]
Margins = NDArray[np.float32]


class Statics(NamedTuple):
    """The engine for a column of flat blocks. Each array has one row a block, bottom first.

    column = Statics.of(blocks)
    column.margins(centres) > 0
    """

    masses: Array
    half_faces: Array
    axes: Array
    """In rows, a block's own x and y axes along the table."""

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> "Statics":
        """The column of these blocks, wherever they turn out to be."""
        turns = [(math.cos(block.pose.yaw), math.sin(block.pose.yaw)) for block in blocks]
        return cls(
            np.array([block.mass for block in blocks]),
            np.array([block.size[:2] for block in blocks]) / 2,
            np.array([((cos, sin), (-sin, cos)) for cos, sin in turns]),
        )

    def margins(self, centres: Array, shifts: Array | None = None) -> Margins:
        """By shift of the top block and by world, how far the column is from tipping, in metres."""
        shifts = np.zeros((1, 2)) if shifts is None else shifts
        return margins(_plain(centres), _plain(shifts), *self)

    def loads(self, centres: Array) -> Array:
        """By block but the top one, axis and world: where its load is, from its face's middle."""
        return loads(_plain(centres), self.masses, self.axes)


def _plain(array: Array) -> Array:
    """One memory layout, so that Numba compiles once."""
    return np.require(array, np.float64, ["C", "W"])


@numba.njit(cache=True, nogil=True)
def loads(centres: Array, masses: Array, axes: Array) -> Array:
    """`Statics.loads`, for callers that are compiled too."""
    worlds, blocks, _ = centres.shape
    found = np.empty((blocks - 1, 2, worlds))
    _write_loads(centres, masses, axes, found)
    return found


@numba.njit(cache=True, nogil=True, inline="always")
def stands(centres: Array, masses: Array, half_faces: Array, axes: Array, room: Array) -> bool:
    """Whether one world's margin is positive. It allocates nothing: `room` takes the loads."""
    _write_loads(centres[None], masses, axes, room)
    for level in range(len(centres) - 1):
        for axis in range(2):
            if abs(room[level, axis, 0]) >= half_faces[level, axis]:
                return False
    return True


@numba.njit(cache=True, nogil=True, inline="always")
def _write_loads(centres: Array, masses: Array, axes: Array, found: Array) -> None:
    worlds, blocks, _ = centres.shape
    for world in range(worlds):
        mass = moment_x = moment_y = 0.0
        for level in range(blocks - 2, -1, -1):
            mass += masses[level + 1]
            moment_x += masses[level + 1] * centres[world, level + 1, 0]
            moment_y += masses[level + 1] * centres[world, level + 1, 1]
            x = moment_x / mass - centres[world, level, 0]
            y = moment_y / mass - centres[world, level, 1]
            for axis in range(2):
                found[level, axis, world] = axes[level, axis, 0] * x + axes[level, axis, 1] * y


@numba.njit(cache=True, nogil=True)
def margins(
    centres: Array, shifts: Array, masses: Array, half_faces: Array, axes: Array
) -> Margins:
    """`Statics.margins`, for callers that are compiled too.

    A shift moves each load by the same amount in every world, so the inner loop is one addition.
    """
    unshifted = loads(centres, masses, axes).astype(np.float32)
    found = np.empty((len(shifts), len(centres)), np.float32)
    for index in range(len(shifts)):
        least, (x, y), mass = found[index], shifts[index], 0.0
        least[:] = min(half_faces[-1, 0], half_faces[-1, 1])
        for level in range(len(masses) - 2, -1, -1):
            mass += masses[level + 1]
            for axis in range(2):
                along = axes[level, axis, 0] * x + axes[level, axis, 1] * y
                moved = np.float32(along * masses[-1] / mass)
                half, load = np.float32(half_faces[level, axis]), unshifted[level, axis]
                for world in range(len(least)):
                    # `min` would compile to masked stores, which are four times slower.
                    least[world] = np.minimum(least[world], half - abs(load[world] + moved))
    return found
