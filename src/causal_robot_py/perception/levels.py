"""The heights at which a cube can rest: on the table, or on other cubes, seen or hidden."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from causal_robot_py.core.scene import BlockSet
from causal_robot_py.perception.camera import Floats

_HIGHEST = 2.0  # Metres of hidden cubes.
_GRAIN = 1e-4  # Metres. Stacks closer in height than this count as one.


def nearest_levels(
    centres: dict[int, Sequence[float]], seen: frozenset[int], cubes: BlockSet
) -> dict[int, float]:
    """For level cubes, by id, the resting height nearest to each centre. The table is at zero.

    A cube lies on the highest of these beneath it, or on the table, with any blocks between that
    are not among those `seen`.
    """
    hidden = _stack_heights(
        cubes.size, tuple(s for i, s in enumerate(cubes.sizes) if i not in seen)
    )
    levels: dict[int, float] = {}
    for block in sorted(centres, key=lambda i: centres[i][2]):
        half, (*place, height) = cubes.size_of(block) / 2, centres[block]
        floor = 0.0
        for other, level in levels.items():
            other_half = cubes.size_of(other) / 2
            beneath = level + other_half < height
            if beneath and math.dist(place, centres[other][:2]) < half + other_half / 2:
                floor = max(floor, level + other_half)
        levels[block] = (
            floor + half + float(hidden[np.abs(hidden - (height - half - floor)).argmin()])
        )
    return levels


@lru_cache(maxsize=64)
def _stack_heights(usual: float, others: tuple[float, ...]) -> Floats:
    """Of every stack of any number of the usual cubes, and of the others at most once each."""
    heights = np.arange(0, _HIGHEST, usual)
    for side in others:
        heights = np.concatenate([heights, heights[heights < _HIGHEST] + side])
        heights = heights[np.unique(np.round(heights / _GRAIN), return_index=True)[1]]
    return heights
