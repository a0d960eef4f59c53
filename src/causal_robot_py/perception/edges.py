"""Where a marker is, to a small fraction of a pixel, from every edge between its cells.

The outline alone is a poor guide: blur and glare shrink it, and the block above often hides a
strip of it. The inner edges face both ways, so such shifts cancel, and they outvote a false side.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.dictionaries import cell_patterns
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.kernels import applied, eliminate, kernel
from causal_robot_py.perception.squares import CORNERS, corner_weights, homography, sample

_PASSES = 4
_CONVERGED = 0.1  # Pixels that a corner moves in a pass.
_REWEIGHTS = 2
_STEPS = 8  # Each edge is sampled on a small grid: so many steps across it, on three lines.
_LINES = (-0.27, 0.0, 0.27)  # Cells.
_LONGEST_REACH = 4.0  # Pixels to each side of an edge.
_NARROWEST_CELL = 1.8  # Pixels. On a face seen more obliquely, neighbouring edges run together.
_LEAST_SCATTER = 0.035  # Pixels.
_ROUNDING = 0.5  # Pixels, for an edge twice as sharp as a soft one.
_SOFT_EDGE = 0.42  # The share of its contrast that an edge gains in a pixel.
# Where blur fills the cells, edges push their neighbours aside, and all err together. Crowding runs
# from 0 for crisp edges to 1 for even slopes, and at this much the variance has doubled.
_CROWDED = 0.55
_PUSH = 0.2  # Pixels that blur is expected to move an edge by.
# The corners' coordinates; how far white bleeds into black; a push and a drag on each axis.
_UNKNOWNS = 13
_LEAST_SUPPORT = 0.65
# What is measured of each edge. Its scale is the pixels in a unit of the marker's plane.
_OFFSET, _SCALE, _CLARITY, _ROUNDED, _CROWDING, _TRUST, _MISS = range(7)


@dataclass(frozen=True, eq=False)
class EdgeFit:
    """A marker's square as its edges place it."""

    corners: Floats
    """4 x 2 pixels."""
    information: Floats
    """The inverse covariance of those 8 numbers, measured in the marker's own plane."""
    support: float
    """The share of the pattern's edges that were found in their place."""


class _Edges(NamedTuple):
    """The boundaries between one marker's black and white cells, the white margin included."""

    middles: Floats
    normals: Floats
    """From black to white."""
    design: Floats
    """How far each moves along its normal with each unknown."""
    cell: float


@cache
def _edges(dictionary: str, marker_id: int) -> _Edges:
    pattern = cell_patterns(dictionary)[marker_id].astype(np.float64)
    cells = len(pattern)
    lines = np.linspace(-1, 1, cells + 1)
    upright = np.stack(np.meshgrid(lines, lines[:-1] + 1 / cells), axis=-1).reshape(-1, 2)
    middles = np.concatenate([upright, upright[:, ::-1]])
    axes = np.repeat(np.eye(2), len(upright), axis=0)
    rises = np.diff([pattern, pattern.T], prepend=1.0, append=1.0)
    around = np.pad(rises, ((0, 0), (1, 1), (1, 1)))
    # Under blur, the next edge pushes an edge away, and on a slanted face its loose end drags it.
    pushes = (around[:, 1:-1, 2:] - around[:, 1:-1, :-2]).reshape(-1, 1)
    drags = (around[:, 2:, 1:-1] - around[:, :-2, 1:-1]).reshape(-1, 1)
    normals = axes * rises.reshape(-1, 1)
    by_corners = np.einsum("ei,eij->ej", normals, corner_weights(middles))
    design = np.hstack([by_corners, np.ones_like(pushes), axes * pushes, axes * drags])
    edge = rises.ravel() != 0
    return _Edges(middles[edge], normals[edge], design[edge], 2 / cells)


def fit_edges(grey: Grey, quad: Floats, dictionary: str, marker_id: int) -> EdgeFit | None:
    """Refine rough corners, or give None where the image does not bear the pattern out."""
    corners, information = quad.copy(), np.empty((8, 8))
    support = _fit(grey, *_edges(dictionary, marker_id), corners, information)
    return EdgeFit(corners, information, support) if support >= _LEAST_SUPPORT else None


@kernel
def _fit(
    grey: Grey,
    middles: Floats,
    normals: Floats,
    design: Floats,
    cell: float,
    corners: Floats,
    information: Floats,
) -> float:
    """Move `corners` onto the edges and fill in `information`. Returns the support."""
    edges = np.zeros((len(middles), 7))
    for edge in edges:
        edge[_TRUST] = 1
    for _ in range(_PASSES):
        matrix = homography(corners)
        _measure(grey, matrix, middles, normals, cell, edges)
        system = _solve_robustly(design, edges)
        moved = 0.0
        for i in range(4):
            u = CORNERS[i, 0] + min(max(system[2 * i, -1], -cell), cell)
            v = CORNERS[i, 1] + min(max(system[2 * i + 1, -1], -cell), cell)
            x, y, depth = applied(matrix, u, v, 1.0)
            moved = max(moved, math.hypot(x / depth - corners[i, 0], y / depth - corners[i, 1]))
            corners[i, 0], corners[i, 1] = x / depth, y / depth
        if moved < _CONVERGED:
            break
    supported = resolved = crowding = 0.0
    for edge in edges:
        supported += edge[_CLARITY] * edge[_TRUST] > 0.1
        resolved += edge[_SCALE] * cell > _NARROWEST_CELL
        crowding += edge[_CROWDING] / len(edges)
    for j in range(8):
        for k in range(8):
            information[j, k] = system[j, k] * (1 + (crowding / _CROWDED) ** 4)
    eliminate(information, len(information))
    return supported / len(edges) if resolved >= 0.8 * len(edges) else 0.0


@kernel
def _measure(
    grey: Grey, matrix: Floats, middles: Floats, normals: Floats, cell: float, edges: Floats
) -> None:
    """Find each edge near where `matrix` expects it, as the middle of its steepest part."""
    usual_height = 0.0
    for i, edge in enumerate(edges):
        x, y, depth = applied(matrix, middles[i, 0], middles[i, 1], 1.0)
        x, y = x / depth, y / depth
        # The quotient rule turns steps in the marker's plane into steps in the image.
        u, v, w = applied(matrix, normals[i, 0], normals[i, 1], 0.0)
        across_x, across_y = (u - x * w) / depth, (v - y * w) / depth
        u, v, w = applied(matrix, normals[i, 1], normals[i, 0], 0.0)
        along_x, along_y = (u - x * w) / depth, (v - y * w) / depth
        area = abs(across_x * along_y - across_y * along_x)
        scale = area / math.sqrt(along_x**2 + along_y**2) + 1e-9
        reach = min(scale * cell / 2, _LONGEST_REACH)
        stride = 2 * reach / _STEPS
        height, steepness, moment, last = 0.0, 1e-9, 0.0, 0.0
        for step in range(_STEPS + 1):
            place, shade = step * stride - reach, 0.0
            u, v = x + across_x * (place / scale), y + across_y * (place / scale)
            for line in _LINES:
                shade += sample(grey, u + along_x * line * cell, v + along_y * line * cell)
            rise, last = (shade - last if step else 0.0), shade
            height += rise
            steepness += max(rise, 0.0) ** 2
            moment += max(rise, 0.0) ** 2 * (place - stride / 2)
        height = max(height, 1e-3)
        usual_height += height / len(edges)
        # A sharp edge along a row or column of pixels is rounded to it over its whole length.
        hardness = min(max(steepness / height**2 / stride / _SOFT_EDGE - 1, 0.0), 1.0)
        drift = 2 * min(abs(along_x), abs(along_y))
        edge[_ROUNDED] = _ROUNDING * hardness / (1 + drift**2)
        edge[_OFFSET], edge[_SCALE], edge[_CLARITY] = moment / steepness, scale, height
        edge[_CROWDING] = min(height**2 / steepness / _STEPS, 1.0) ** 4
    for edge in edges:
        edge[_CLARITY] = min(edge[_CLARITY] / usual_height, 1.0) ** 2


@kernel
def _solve_robustly(design: Floats, edges: Floats) -> Floats:
    """Reweighted least squares, which gives the unknowns' covariance beside their values."""
    rows, scatter = np.empty((len(edges), _UNKNOWNS + 1)), 0.1
    for i in range(len(edges)):
        for j in range(_UNKNOWNS):
            rows[i, j] = design[i, j] * (edges[i, _SCALE] if j < 8 else 1.0)
        rows[i, _UNKNOWNS] = edges[i, _OFFSET]
    for _ in range(_REWEIGHTS):
        system = _solve(rows, edges, scatter)
        for i, edge in enumerate(edges):
            miss = edge[_OFFSET]
            for j in range(_UNKNOWNS):
                miss -= rows[i, j] * system[j, _UNKNOWNS]
            edge[_MISS] = abs(miss)
        scatter = max(1.7 * _median_miss(edges), _LEAST_SCATTER)
        for edge in edges:
            variance = scatter**2 + edge[_ROUNDED] ** 2
            edge[_TRUST] = 1 / (1 + edge[_MISS] ** 2 / (9 * variance)) ** 2
    return system


@kernel
def _solve(rows: Floats, edges: Floats, scatter: float) -> Floats:
    system = np.zeros((_UNKNOWNS, _UNKNOWNS + 1))
    for j in range(_UNKNOWNS):
        system[j, j] = 0.1 if j <= 8 else 1 / _PUSH**2
    for i, edge in enumerate(edges):
        weight = edge[_CLARITY] * edge[_TRUST] / (scatter**2 + edge[_ROUNDED] ** 2)
        for j in range(_UNKNOWNS):
            weighted = weight * rows[i, j]
            for k in range(_UNKNOWNS + 1):
                system[j, k] += weighted * rows[i, k]
    eliminate(system, len(system))
    return system


@kernel
def _median_miss(edges: Floats) -> float:
    """Of the clear edges, by insertion sort."""
    misses, count = np.zeros(len(edges)), 0
    for edge in edges:
        if edge[_CLARITY] > 0.1:
            place = count
            while place and misses[place - 1] > edge[_MISS]:
                misses[place] = misses[place - 1]
                place -= 1
            misses[place] = edge[_MISS]
            count += 1
    return float(misses[max(count - 1, 0) // 2])
