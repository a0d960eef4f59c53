"""Following markers from frame to frame, which costs a fraction of finding them."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.dictionaries import cell_patterns
from causal_robot_py.perception.edges import fit_edges
from causal_robot_py.perception.image import Grey, packed
from causal_robot_py.perception.markers import Marker, MarkerDetector
from causal_robot_py.perception.squares import cell_centres, sample_squares

SEARCH_PERIOD = 1.0
"""Seconds between searches of the whole image, and so the longest that a new marker goes unseen."""
_SAME_WITHIN = 10.0  # Pixels.


class _Track(NamedTuple):
    id: int
    whole: bool
    corners: Floats
    drift: Floats
    """Pixels from the frame before."""


class MarkerTracker:
    """Finds the markers in a stream of frames.

        tracker = MarkerTracker("DICT_4X4_50")
        markers = tracker.track(grey, stamp)

    Each marker is measured and read afresh in every frame, starting from where it was heading.
    The whole image is searched at intervals, and as soon as an id would be lost.
    """

    def __init__(self, dictionary_name: str) -> None:
        self._dictionary = dictionary_name
        self._detector = MarkerDetector(dictionary_name, quick=True)
        patterns = cell_patterns(dictionary_name)
        self._codes = patterns[:, 1:-1, 1:-1].reshape(len(patterns), -1)
        self._code_cells = cell_centres(patterns.shape[-1])[1:-1, 1:-1].reshape(-1, 2)
        self._tracks: list[_Track] = []
        self._searched = -math.inf

    def track(self, grey: Grey, stamp: float) -> list[Marker]:
        """The markers that could be measured in this frame, by id."""
        grey = packed(grey)
        followed: list[tuple[Marker, _Track]] = []
        for _, same in itertools.groupby(self._tracks, key=lambda track: track.id):
            pairs = [pair for track in same if (pair := self._follow(grey, track))]
            if not pairs:
                followed, self._searched = [], -math.inf
                break
            followed += pairs
        if not 0 <= stamp - self._searched < SEARCH_PERIOD:
            found = [
                (m, self._start(m, m.fit.corners)) for m in self._detector.detect(grey) if m.fit
            ]
            ids, self._searched = {marker.id for marker, _ in found}, stamp
            # Following holds on to a marker that is too faint or too covered to be found anew.
            found += [pair for pair in followed if pair[0].id not in ids]
            followed = sorted(found, key=lambda pair: pair[0].id)
        self._tracks = [track for _, track in followed]
        return [marker for marker, _ in followed]

    def _follow(self, grey: Grey, track: _Track) -> tuple[Marker, _Track] | None:
        fit = fit_edges(grey, track.corners + track.drift, self._dictionary, track.id)
        if fit is None:
            return None
        # Another id can share most of a marker's edges, so its cells are read too.
        (shades,) = sample_squares(grey, fit.corners[None], self._code_cells)
        white = self._codes[track.id]
        if min(shades[white].tolist(), default=255) <= max(shades[~white].tolist(), default=0):
            return None
        moved = _Track(track.id, track.whole, fit.corners, fit.corners - track.corners)
        return Marker(track.id, fit.corners, fit, track.whole), moved

    def _start(self, marker: Marker, corners: Floats) -> _Track:
        """It keeps the pace of the track that it replaces, if there is one."""
        drifts = (
            corners - old.corners
            for old in self._tracks
            if old.id == marker.id and np.abs(corners - old.corners).max() < _SAME_WITHIN
        )
        return _Track(marker.id, marker.whole, corners, next(drifts, np.zeros((4, 2))))
