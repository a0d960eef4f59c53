"""Where a marker is, to a small fraction of a pixel, from every edge between its cells.

The outline alone is a poor guide: blur and glare shrink it, and the block above often hides a
strip of it. The inner edges face both ways, so such shifts cancel, and they outvote a false side.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.squares import CORNERS, cross, homographies, project, sample

_PASSES = 3
_REWEIGHTS = 2
# Each edge is sampled on a small grid, 9 steps across it and 3 along it.
_ACROSS, _ALONG = np.linspace(-1, 1, 9), np.array([-0.27, 0, 0.27])
_STENCIL = np.array([(1, a, b) for a in _ACROSS for b in _ALONG], np.float32).T
_RISES = np.diff(np.repeat(np.eye(len(_ACROSS), dtype=np.float32), len(_ALONG), axis=0))
_RISE_PLACES = (_ACROSS[1:] + _ACROSS[:-1]) / 2
_LONGEST_REACH = 4.0  # Pixels to each side of an edge.
_NARROWEST_CELL = 1.8  # Pixels. On a face seen more obliquely, neighbouring edges run together.
_LEAST_SCATTER = 0.04  # Pixels.
_SHARED_ERROR = 1.1  # Edges on one line err together, so they are worth less than their number.
_ROUNDING = 0.5  # Pixels, for an edge twice as sharp as a soft one.
_SOFT_EDGE = 0.42  # The share of its contrast that an edge gains in a pixel.
_LEAST_SUPPORT = 0.65  # The share of a pattern's edges that must be found in their place.


@dataclass(frozen=True, eq=False)
class EdgeFit:
    """A marker's square as its edges place it."""

    corners: Floats
    """4 x 2 pixels."""
    information: Floats
    """The inverse covariance of those 8 numbers, measured in the marker's own plane."""


@dataclass(frozen=True)
class _Grid:
    """Every boundary between two cells, the white margin included."""

    stencils: Floats
    """In homogeneous coordinates: its middle, a unit step across it and a unit step along it."""
    design: Floats
    """How far each boundary moves along its normal as each corner's coordinate moves."""


def _flow(points: Floats) -> Floats:
    """How points move with the 8 entries of a homography close to the identity."""
    u, v = points.T
    one, zero = np.ones_like(u), np.zeros_like(u)
    rows = [
        [u, v, one, zero, zero, zero, -u * u, -u * v],
        [zero, zero, zero, u, v, one, -u * v, -v * v],
    ]
    return np.moveaxis(np.array(rows), -1, 0)


@cache
def _grid(cells: int) -> _Grid:
    lines = np.linspace(-1, 1, cells + 1)
    upright = np.stack(np.meshgrid(lines, lines[:-1] + 1 / cells), axis=-1).reshape(-1, 2)
    centres = np.concatenate([upright, upright[:, ::-1]])
    normals = np.repeat(np.eye(2), len(upright), axis=0)
    by_entry = np.einsum("ei,eij->ej", normals, _flow(centres))
    stencils = np.zeros((len(centres), 3, 3))
    stencils[..., :2] = np.stack([centres, normals, normals[:, ::-1]], axis=1)
    stencils[:, 0, 2] = 1
    return _Grid(stencils, by_entry @ np.linalg.inv(_flow(CORNERS).reshape(8, 8)))


def _polarities(patterns: NDArray[np.bool_]) -> Floats:
    """At each boundary of the grid: 1 from black to white, -1 from white to black, else 0."""
    both_ways = np.stack([patterns, patterns.swapaxes(1, 2)], axis=1).astype(np.float64)
    return np.diff(both_ways, prepend=1.0, append=1.0).reshape(len(patterns), -1)


def fit_edges(grey: Grey, quads: Floats, patterns: NDArray[np.bool_]) -> list[EdgeFit | None]:
    """Refine rough corners, or give None where the image does not bear the pattern out."""
    cells = patterns.shape[-1]
    grid, polarity = _grid(cells), _polarities(patterns)
    edges = np.abs(polarity).sum(axis=1)
    trust = np.ones_like(polarity)
    for _ in range(_PASSES):
        homography = homographies(quads)
        offsets, scale, clarity, rounding = _measure(grey, homography, polarity, cells)
        # In pixels. The last unknown is how far white has bled into black.
        design = np.concatenate([grid.design * scale[..., None], polarity[..., None]], axis=-1)
        step, information, trust = _solve_robustly(design, offsets, clarity, rounding, trust)
        shift = step[:, :8].clip(-2 / cells, 2 / cells).reshape(-1, 4, 2)
        quads = project(homography, CORNERS + shift)
    supported = (clarity * trust > 0.1).sum(axis=1) >= _LEAST_SUPPORT * edges
    resolved = (scale * 2 / cells > _NARROWEST_CELL).sum(axis=1) >= 0.8 * edges
    return [
        EdgeFit(quads[i], information[i]) if sound else None
        for i, sound in enumerate(supported & resolved)
    ]


def _measure(grey: Grey, homography: Floats, polarity: Floats, cells: int) -> Floats:
    """For each boundary: its offset, the pixels in a unit, a weight up to 1, and its rounding."""
    edge = polarity != 0
    mapped = _grid(cells).stencils.reshape(-1, 3) @ homography.swapaxes(1, 2)
    mapped = mapped.reshape(*edge.shape, 3, 3)[edge].T
    # The quotient rule turns the mapped steps into directions in the image.
    mapped = mapped / mapped[2, 0]
    centre, across, along = mapped[:2].swapaxes(0, 1)
    across, along = across - centre * mapped[2, 1], along - centre * mapped[2, 2]
    pixels = np.abs(cross(across.T, along.T)) / np.hypot(*along) + 1e-9
    reach = np.minimum(pixels / cells, _LONGEST_REACH)
    axes = np.stack([centre, across * reach / pixels, along * 2 / cells], axis=-1, dtype=np.float32)
    rises = sample(grey, *axes @ _STENCIL) @ _RISES * polarity[edge, None]
    steepness = np.maximum(rises, 0) ** 2
    height, steep = np.maximum(rises.sum(axis=1), 1e-3), steepness.sum(axis=1) + 1e-9
    # A sharp edge that runs along a row or column of pixels is rounded to it over its whole length.
    sharpness = steep / height**2 / (reach * (_ACROSS[1] - _ACROSS[0]))
    drift = 2 * np.abs(along).min(axis=0)
    rounding = _ROUNDING * (sharpness / _SOFT_EDGE - 1).clip(0, 1) / (1 + drift**2)
    measures = np.zeros((4, *polarity.shape))
    offsets = reach * (steepness @ _RISE_PLACES) / steep
    measures[:, edge] = offsets, pixels, height, rounding
    usual = measures[2].sum(axis=1, keepdims=True) / edge.sum(axis=1, keepdims=True)
    measures[2] = np.minimum(measures[2] / usual, 1) ** 2
    return measures


def _solve_robustly(
    design: Floats, offsets: Floats, clarity: Floats, rounding: Floats, trust: Floats
) -> tuple[Floats, Floats, Floats]:
    """Reweighted least squares: the step, the information on the corners, each edge's trust."""
    clear = clarity > 0.1
    # Unclear edges count as no miss at all, so the median of the rest sits this far from the end.
    middle = np.arange(len(design)), -1 - clear.sum(axis=1) // 2, None
    variance = 0.1**2 + rounding**2
    for _ in range(_REWEIGHTS):
        weighted = design.swapaxes(1, 2) * (clarity * trust / variance)[:, None]
        normal = weighted @ design + 0.1 * np.eye(9)
        step = np.linalg.solve(normal, weighted @ offsets[..., None])
        misses = np.abs(offsets - (design @ step)[..., 0])
        scatter = np.maximum(1.6 * np.sort(misses * clear)[middle], _LEAST_SCATTER)
        variance = scatter**2 + rounding**2
        trust = 1 / (1 + misses**2 / (9 * variance)) ** 2
    of_corners = normal[:, :8, :8] - normal[:, :8, 8:] @ normal[:, 8:, :8] / normal[:, 8:, 8:]
    return np.asarray(step[..., 0], np.float64), of_corners / _SHARED_ERROR**2, trust
