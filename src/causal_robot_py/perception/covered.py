"""Reading markers whose outline is broken.

Seen from above, a block that overhangs by a centimetre bites into the border of the marker
below, and OpenCV then passes over it. Three sides are left, and they say where the cells are.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.kernels import kernel
from causal_robot_py.perception.squares import cell_centres, cross, sample_squares

_HIDDEN_CELLS = np.array([0.0, 0.35, 0.7, 1.05])
_LEAST_CELL_AREA = 5.0  # Pixels.
_MOST_PATCHES = 64
_WINDOW = 23  # Pixels: the surroundings that a patch is darker than.
_TRIES = 3  # Each further guess at a patch is one more chance to hit a code by luck.
_LEAST_CLARITY = 0.25  # The cells' mean distance from mid-grey, as a share of the contrast.


@dataclass(frozen=True, eq=False)
class Reading:
    """An id, and roughly where its corners are."""

    id: int
    corners: Floats


class CoveredReader:
    """Tries the dark patches of an image as markers with one side hidden."""

    def __init__(self, patterns: NDArray[np.bool_]) -> None:
        self._cells = patterns.shape[-1]
        self._codes = {
            np.rot90(pattern, -turns)[1:-1, 1:-1].tobytes(): (marker_id, turns)
            for marker_id, pattern in enumerate(patterns)
            for turns in range(4)
        }
        self._patterns = patterns
        self._centres = cell_centres(self._cells).reshape(-1, 2)
        centres = self._centres[: self._cells, 0]
        # Just inside each corner of each cell, bar the outermost ring, which may be hidden.
        near_edges = (centres[:, None] + np.array([-0.6, 0.6]) / self._cells).ravel()[1:-1]
        self._probes = np.stack(np.meshgrid(near_edges, near_edges), axis=-1).reshape(-1, 2)

    def read(self, grey: Grey, known: list[Floats], threshold: float) -> list[Reading]:
        """The markers in patches `threshold` darker than their surroundings, bar those known."""
        patches = _dark_quads(grey, known, threshold, _LEAST_CELL_AREA * self._cells**2)
        if not patches:
            return []
        guesses = _completions(np.array(patches), self._cells).reshape(len(patches), -1, 4, 2)
        values = sample_squares(grey, _listed(guesses), self._centres)
        cells = values.reshape(*guesses.shape[:2], self._cells, self._cells)
        bits, clarity = _read_cells(cells, threshold)
        readings = []
        for patch, scores in enumerate(clarity):
            for guess in np.argsort(-scores)[:_TRIES]:
                code = bits[patch, guess].tobytes()
                if code in self._codes and scores[guess] > _LEAST_CLARITY:
                    marker_id, turns = self._codes[code]
                    readings.append(Reading(marker_id, np.roll(guesses[patch, guess], -turns, 0)))
                    break
        return readings

    def complete(self, grey: Grey, quads: Floats, ids: list[int]) -> Floats:
        """Push out any side of these markers that is really the straight edge of what hides it."""
        rolls = np.arange(4)[:, None]  # Undone, so that every guess starts at the same corner.
        guesses = _completions(quads, self._cells)[:, :, rolls, (rolls + np.arange(4)) % 4]
        guesses = guesses.reshape(len(quads), -1, 4, 2)
        white = self._patterns[ids].repeat(2, axis=1).repeat(2, axis=2)[:, 1:-1, 1:-1]
        white = white.reshape(len(quads), -1, 1)
        values = sample_squares(grey, _listed(guesses), self._probes)
        match = values.reshape(*guesses.shape[:2], -1) @ (white - white.mean(1, keepdims=True))
        return np.asarray(guesses[np.arange(len(quads)), match[..., 0].argmax(axis=1)])


@kernel
def _completions(quads: Floats, cells: int) -> Floats:
    """Each quadrilateral as it is, and with each side in turn pushed outward by each amount.

    By quadrilateral, by amount, and by how many places its corners are rolled to put that side on
    top.
    """
    guesses = np.empty((len(quads), 1 + len(_HIDDEN_CELLS), 4, 4, 2))
    for i, rolls, corner, axis in np.ndindex(len(quads), 4, 4, 2):
        for amount in range(guesses.shape[1]):
            guesses[i, amount, rolls, corner, axis] = quads[i, (corner - rolls) % 4, axis]
    for i, rolls in np.ndindex(len(quads), 4):
        quad = guesses[i, 0, rolls]
        heights = _height(quad, 0), _height(quad, 1)
        for amount, top, axis in np.ndindex(len(_HIDDEN_CELLS), 2, 2):
            stretch = max(heights) / heights[top] * cells / (cells - _HIDDEN_CELLS[amount])
            foot = quad[3 - top, axis]
            guesses[i, 1 + amount, rolls, top, axis] = foot + (quad[top, axis] - foot) * stretch
    return guesses


@kernel
def _height(quad: Floats, corner: int) -> float:
    """In proportion to how far a corner is from the line through the last two."""
    x, y = quad[corner, 0] - quad[3, 0], quad[corner, 1] - quad[3, 1]
    return float(abs(x * (quad[2, 1] - quad[3, 1]) - y * (quad[2, 0] - quad[3, 0])))


def _listed(quads: Floats) -> Floats:
    return np.ascontiguousarray(quads).reshape(-1, 4, 2)


def _read_cells(cells: Floats, least_contrast: float) -> tuple[NDArray[np.bool_], Floats]:
    """Which inner cells are white, and how clearly. The border must be black, but for its top."""
    inner = cells[..., 1:-1, 1:-1]
    border = np.concatenate([cells[..., 2:, 0], cells[..., 2:, -1], cells[..., -1, :]], axis=-1)
    black = border.mean(axis=-1)
    contrast = np.maximum(inner.max(axis=(-1, -2)) - black, least_contrast)
    mid_grey = black + 0.45 * contrast  # Blur dims a lone white cell.
    shade = (inner - mid_grey[..., None, None]) / contrast[..., None, None]
    clarity = np.minimum(np.abs(shade), 0.4).mean(axis=(-1, -2))
    return shade > 0, clarity * (border.max(axis=-1) < mid_grey)


def _dark_quads(
    grey: Grey, known: list[Floats], threshold: float, least_area: float
) -> list[Floats]:
    dark = cv2.adaptiveThreshold(
        grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, _WINDOW, threshold
    )
    for corners in known:
        cv2.fillConvexPoly(dark, corners.round().astype(np.int32), 0)
    contours, _ = cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # Holes run the other way round, so their area is positive.
    areas = np.array([-cv2.contourArea(contour, oriented=True) for contour in contours])
    largest = [i for i in np.argsort(-areas)[:_MOST_PATCHES] if areas[i] > least_area / 2]
    quads = [_enclosing_quad(cv2.convexHull(contours[i])) for i in largest]
    return [quad for quad in quads if quad is not None]


def _enclosing_quad(hull: "cv2.typing.MatLike") -> Floats | None:
    """Where the four longest sides of a convex outline meet, clockwise."""
    polygon = cv2.approxPolyDP(hull, 1.2, closed=True).reshape(-1, 2).astype(np.float64)
    if len(polygon) < 4:
        return None
    sides = np.concatenate([polygon[1:], polygon[:1]]) - polygon
    lengths = np.hypot(*sides.T)
    longest = np.sort(np.argsort(lengths)[-4:])
    starts, ways = polygon[longest], sides[longest] / lengths[longest, None]
    # The outline runs through the last dark pixels, half a pixel inside the edge.
    starts = starts + 0.5 * ways[:, ::-1] * (1, -1)
    following = [1, 2, 3, 0]
    turns = cross(ways, ways[following])
    if turns.min() < 0.3:
        return None
    runs = cross(starts[following] - starts, ways[following]) / turns
    return np.asarray(starts + ways * runs[:, None])
