"""Following markers from frame to frame, which costs a fraction of finding them."""

import math
from dataclasses import dataclass

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.edges import EdgeFit, fit_edges
from causal_robot_py.perception.image import Grey, packed
from causal_robot_py.perception.markers import Marker, MarkerDetector

SEARCH_PERIOD = 0.5
"""Seconds between searches of the whole image, and so the longest that a new marker goes unseen."""
_SUPPORT_LOST = 0.15  # Another id shares a marker's outline, but not so many of its edges.
_SAME_WITHIN = 10.0  # Pixels.


@dataclass
class _Track:
    found: Marker
    least_support: float
    corners: Floats
    drift: Floats
    """Pixels from the frame before."""


class MarkerTracker:
    """Finds the markers in a stream of frames.

        tracker = MarkerTracker("DICT_4X4_50")
        markers = tracker.track(grey, stamp)

    Each marker is measured afresh in every frame, starting from where it was heading. The whole
    image is searched at intervals, and as soon as a block would be lost.
    """

    def __init__(self, dictionary_name: str) -> None:
        self._dictionary = dictionary_name
        self._detector = MarkerDetector(dictionary_name)
        self._tracks: list[_Track] = []
        self._searched = -math.inf

    def track(self, grey: Grey, stamp: float) -> list[Marker]:
        """The markers in this frame, by id."""
        grey = packed(grey)
        if 0 <= stamp - self._searched < SEARCH_PERIOD:
            ids = {track.found.id for track in self._tracks}
            markers = self._follow(grey)
            if {marker.id for marker in markers} == ids:
                return markers
        markers, self._searched = self._detector.detect(grey), stamp
        self._tracks = [self._new_track(marker, marker.fit) for marker in markers if marker.fit]
        return markers

    def _follow(self, grey: Grey) -> list[Marker]:
        markers, kept = [], []
        for track in self._tracks:
            fit = fit_edges(grey, track.corners + track.drift, self._dictionary, track.found.id)
            if fit and fit.support >= track.least_support:
                track.corners, track.drift = fit.corners, fit.corners - track.corners
                markers.append(Marker(track.found.id, fit.corners, fit, track.found.whole))
                kept.append(track)
        self._tracks = kept
        return markers

    def _new_track(self, marker: Marker, fit: EdgeFit) -> _Track:
        """It keeps the pace of the marker that it replaces, if there is one."""
        same = (
            old.drift
            for old in self._tracks
            if old.found.id == marker.id and abs(old.corners - fit.corners).max() < _SAME_WITHIN
        )
        return _Track(marker, fit.support - _SUPPORT_LOST, fit.corners, next(same, 0 * fit.corners))
