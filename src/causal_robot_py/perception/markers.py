"""Finding ArUco markers in an image, and drawing them."""

from dataclasses import dataclass

import cv2
import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.covered import CoveredReader, Reading
from causal_robot_py.perception.dictionaries import cell_patterns, load_dictionary
from causal_robot_py.perception.edges import EdgeFit, fit_edges
from causal_robot_py.perception.image import Grey, packed

_LEAST_THRESHOLD = 7.0  # Grey levels; OpenCV's own default.
_LEAST_PARTIAL_SUPPORT = 0.7  # Below this, a broken outline is too often read as another id.


@dataclass(frozen=True, eq=False)
class Marker:
    """One marker in one image."""

    id: int
    corners: Floats
    """4 x 2 pixels, clockwise from the marker's own top left, good to about a pixel."""
    fit: EdgeFit | None
    """The finer measurement that poses come from, unless the edges were too unclear."""
    whole: bool = True
    """Whether its outline was traced all round. If not, `corners` are inferred from its cells."""


class MarkerDetector:
    """Finds the markers of one dictionary.

        for marker in MarkerDetector("DICT_4X4_50").detect(grey):
            print(marker.id, marker.corners)

    OpenCV traces the unbroken outlines, the dark patches that are left are tried as partly
    hidden markers, and then each is measured by its edges.
    """

    def __init__(self, dictionary_name: str, *, quick: bool = False) -> None:
        """If `quick`, OpenCV traces at one scale and not three, which suits a stream of frames."""
        self._windows = (13, 13) if quick else (3, 23)
        self._dictionary = load_dictionary(dictionary_name)
        self._name = dictionary_name
        self._covered = CoveredReader(cell_patterns(dictionary_name))

    def detect(self, grey: Grey) -> list[Marker]:
        """Every marker that can be read, by id. A cube shows its id up to three times."""
        grey = packed(grey)
        # Below the noise, a threshold yields thousands of specks, and tracing them is slow.
        threshold = max(_LEAST_THRESHOLD, 2.8 * _noise(grey))
        whole = self._outlined(grey, threshold)
        covered = self._covered.read(grey, [reading.corners for reading in whole], threshold + 7)
        readings = whole + covered
        if not readings:
            return []
        ids = [reading.id for reading in readings]
        quads = self._covered.complete(grey, np.array([r.corners for r in readings]), ids)
        fits = [fit_edges(grey, quad, self._name, i) for quad, i in zip(quads, ids, strict=True)]
        markers = [Marker(r.id, r.corners, fit) for r, fit in zip(whole, fits, strict=False)]
        markers += [
            Marker(reading.id, fit.corners, fit, whole=False)
            for reading, fit in zip(covered, fits[len(whole) :], strict=True)
            if fit and fit.support > _LEAST_PARTIAL_SUPPORT
        ]
        return sorted(markers, key=lambda marker: marker.id)

    def _outlined(self, grey: Grey, threshold: float) -> list[Reading]:
        parameters = cv2.aruco.DetectorParameters()
        parameters.adaptiveThreshConstant = threshold
        parameters.adaptiveThreshWinSizeMin, parameters.adaptiveThreshWinSizeMax = self._windows
        outlines, ids, _ = cv2.aruco.ArucoDetector(self._dictionary, parameters).detectMarkers(grey)
        return [
            Reading(int(marker_id), np.array(outline, np.float64).reshape(4, 2))
            for marker_id, outline in zip(np.ravel(ids), outlines, strict=False)
        ]


def _noise(grey: Grey) -> float:
    """The standard deviation of the pixels' noise, from the median step between neighbours."""
    steps = np.abs(np.diff(grey[::16].astype(np.int16)))
    return 1.05 * float(np.median(steps)) if steps.size else 0.0


def marker_image(dictionary_name: str, id: int, pixels: int) -> Grey:
    """A marker's black square, with no white margin, `pixels` wide.

    Its cells are exact when `pixels` is a multiple of their number: 6 for a 4 x 4 dictionary.
    """
    dictionary = load_dictionary(dictionary_name)
    count, cells = len(dictionary.bytesList), dictionary.markerSize + 2
    if not 0 <= id < count:
        raise InputError(f"{dictionary_name} has no marker {id}; its ids are 0 to {count - 1}")
    if pixels < cells:
        raise InputError(f"a marker of {dictionary_name} needs {cells} pixels, not {pixels}")
    return np.asarray(dictionary.generateImageMarker(id, pixels), np.uint8)
