"""Finding ArUco markers in an image, and drawing them."""

from dataclasses import dataclass

import cv2
import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.perception.image import Grey


@dataclass(frozen=True, eq=False)
class Marker:
    """One marker in one image."""

    id: int
    corners: Floats
    """4 x 2 pixels, clockwise from the marker's own top left."""


class MarkerDetector:
    """Finds the markers of one dictionary."""

    def __init__(self, dictionary_name: str) -> None:
        dictionary = load_dictionary(dictionary_name)
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._detector = cv2.aruco.ArucoDetector(dictionary, parameters)

    def detect(self, grey: Grey) -> list[Marker]:
        """Every marker that can be read, by id. A cube shows its id up to three times."""
        outlines, ids, _ = self._detector.detectMarkers(grey)
        if ids is None:
            return []
        found = zip(ids.ravel().tolist(), outlines, strict=True)
        markers = [Marker(i, np.array(outline, np.float64).reshape(4, 2)) for i, outline in found]
        return sorted(markers, key=lambda marker: marker.id)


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
