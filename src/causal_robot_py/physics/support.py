"""Which blocks bear on which, from their geometry alone."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.scene import Block

_FLAT_TILT = math.radians(5)
_HEIGHT_SLACK = 0.2
"""Faces this close, as a share of a block's height, are taken to touch: sight is not exact."""
_REACH = 0.005
"""A tilted block this near another may lean on it."""


def lies_flat(block: Block) -> bool:
    """Whether the block is at rest with its z axis up."""
    return block.resting and block.pose.tilt < _FLAT_TILT


def rests_on(upper: Block, lower: Block) -> bool:
    """Whether both lie flat, and a part of the one's bottom is on the other's top."""
    return (
        _next_level(upper, lower)
        and lies_flat(upper)
        and lies_flat(lower)
        and footprints_overlap(upper, lower)
    )


def is_column(blocks: Sequence[Block]) -> bool:
    """Whether the blocks, given bottom first, lie flat with one at each level."""
    return all(map(lies_flat, blocks)) and all(map(_next_level, blocks[1:], blocks))


def footprints_overlap(first: Block, second: Block) -> bool:
    """Whether the two overlap when seen from above."""
    apart = math.dist(first.pose.xy, second.pose.xy)
    if apart > (math.hypot(*first.size) + math.hypot(*second.size)) / 2:
        return False
    if apart < (min(first.size) + min(second.size)) / 2:
        return True
    edges = np.vstack([half_edges(first), half_edges(second)])[:, :2]
    return _gap(first, second, edges, edges[:, ::-1] * (1, -1)) < 0


def pile_around(base: Block, blocks: Sequence[Block]) -> tuple[Block, ...]:
    """`base` and all that bears on it or will land on it, directly or not; lowest first."""
    pile, rest = [base], [block for block in blocks if block.id != base.id]
    loose = [b for b in blocks if not lies_flat(b) or _hangs(b, base, blocks)]
    loose_ids = {block.id for block in loose}

    def interact(pair: Sequence[Block]) -> bool:
        lower, upper = sorted(pair, key=_height)
        return (
            rests_on(upper, lower)
            or (upper.id in loose_ids and footprints_overlap(upper, lower))
            or (not (lies_flat(upper) and lies_flat(lower)) and _touch(upper, lower))
        )

    for member in pile:
        joins = [interact((member, block)) for block in rest]
        pile += itertools.compress(rest, joins)
        rest = [block for block, joined in zip(rest, joins, strict=True) if not joined]
    return tuple(sorted(pile, key=_height))


def half_edges(block: Block) -> NDArray[np.float64]:
    """In rows, the vectors from the block's centre to three of its faces."""
    vector, scalar = np.array(block.pose.orientation[:3]), block.pose.orientation[3]
    edges = np.diag(block.size) / 2
    turned = 2 * np.cross(vector, edges)
    return np.asarray(edges + scalar * turned + np.cross(vector, turned))


def _next_level(upper: Block, lower: Block) -> bool:
    return abs(upper.bottom - lower.top) < _HEIGHT_SLACK * min(upper.size[2], lower.size[2])


def _height(block: Block) -> float:
    return block.pose.position[2]


def _hangs(block: Block, base: Block, blocks: Sequence[Block]) -> bool:
    return block.bottom > _height(base) and not any(rests_on(block, other) for other in blocks)


def _touch(first: Block, second: Block) -> bool:
    one, other = half_edges(first), half_edges(second)
    axes = np.vstack([one, other, np.cross(one[:, None], other).reshape(-1, 3)])
    return _gap(first, second, np.vstack([one, other]), axes) < _REACH


def _gap(
    first: Block, second: Block, edges: NDArray[np.float64], axes: NDArray[np.float64]
) -> float:
    """The widest gap between two boxes' shadows on any of the axes."""
    lengths = np.linalg.norm(axes, axis=1)
    axes = axes[lengths > 1e-12] / lengths[lengths > 1e-12, None]
    between = np.subtract(first.pose.position, second.pose.position)[: axes.shape[1]]
    return float((abs(axes @ between) - abs(axes @ edges.T).sum(axis=1)).max())
