"""OpenCV's dictionaries of markers, by name."""

from __future__ import annotations

import difflib
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError

OLDEST_OPENCV = (4, 8)


def load_dictionary(name: str) -> cv2.aruco.Dictionary:
    """The dictionary with a name such as `DICT_4X4_50`."""
    version = cv2.getVersionString()
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST_OPENCV:
        raise CausalRobotError(
            f"OpenCV {version} is too old to read markers safely: install "
            "opencv-contrib-python-headless {}.{} or later".format(*OLDEST_OPENCV),
            ErrorCode.NOT_READY,
        )
    known = {key.upper(): key for key in dir(cv2.aruco) if key.startswith("DICT_")}
    wanted = "DICT_" + name.upper().removeprefix("DICT_")
    if wanted not in known:
        nearest = ", ".join(difflib.get_close_matches(wanted, known, n=4, cutoff=0))
        raise InputError(f"unknown marker dictionary {name!r}; the nearest are {nearest}")
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, known[wanted]))


@cache
def cell_patterns(name: str) -> NDArray[np.bool_]:
    """Which cells are white, border included, indexed by id, row and column."""
    dictionary = load_dictionary(name)
    ids, cells = range(len(dictionary.bytesList)), dictionary.markerSize + 2
    return np.array([dictionary.generateImageMarker(i, cells) for i in ids]) > 0
