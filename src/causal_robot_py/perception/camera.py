"""A camera's calibration, from a `CameraInfo` or from a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from numpy.typing import NDArray

from causal_robot_py.core.errors import InputError

Floats = NDArray[np.float64]

MAX_FILE_BYTES = 1_000_000
_COEFFICIENT_COUNTS = {
    "plumb_bob": (4, 5),
    "rational_polynomial": (8, 12, 14),
    "equidistant": (4,),
}


@dataclass(frozen=True, eq=False)
class Camera:
    """Turns pixels into rays. The centre of the first pixel is (0, 0), as in OpenCV."""

    width: int
    """In pixels, or 0 if the calibration does not say."""
    height: int
    matrix: Floats
    distortion: Floats
    fisheye: bool = False

    @classmethod
    def from_info(
        cls,
        width: int,
        height: int,
        k: Sequence[float] | Floats,
        d: Sequence[float] | Floats,
        model: str,
        p: Sequence[float] | Floats,
        rectified: bool,
    ) -> "Camera":
        """From the fields of a `CameraInfo`: K and D for a raw image, P for a rectified one."""
        if rectified:
            return cls(width, height, _pinhole("P", p, columns=4), np.zeros(4))
        matrix = _pinhole("K", k, columns=3)
        return cls(width, height, matrix, _distortion(d, model), model == "equidistant")

    def check_size(self, grey: NDArray[np.uint8]) -> None:
        """Refuse an image of another size, for which every distance would be wrong."""
        height, width = grey.shape
        if self.width and self.height and (width, height) != (self.width, self.height):
            raise InputError(
                f"the image is {width}x{height}, "
                f"but the camera was calibrated at {self.width}x{self.height}"
            )

    @property
    def distorts(self) -> bool:
        """Whether straight lines bend in its images."""
        return self.fisheye or bool(self.distortion.any())

    def normalise(self, pixels: Floats) -> Floats:
        """Where the ray of each pixel crosses z = 1 in the optical frame."""
        if not self.distorts:
            return (pixels - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        points = pixels.reshape(-1, 1, 2)
        if self.fisheye:
            rays = cv2.fisheye.undistortPoints(points, self.matrix, self.distortion)
        else:
            # OpenCV's default of five steps leaves pixels of error at the rim of a wide lens.
            until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-3)
            ideal = cv2.undistortImagePoints(points, self.matrix, self.distortion, None, until)
            rays = (ideal - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        return np.asarray(rays, np.float64).reshape(pixels.shape)


def _pinhole(name: str, values: Sequence[float] | Floats, columns: int) -> Floats:
    matrix = np.array(values, np.float64).ravel()
    if matrix.size != 3 * columns:
        raise InputError(f"the camera's {name} needs {3 * columns} numbers and has {matrix.size}")
    if not matrix.any():
        raise InputError(f"the camera's {name} is all zero: the camera is not calibrated")
    matrix = matrix.reshape(3, columns)[:, :3].copy()
    if not np.isfinite(matrix).all() or min(matrix[0, 0], matrix[1, 1]) <= 0:
        raise InputError(f"the camera's {name} needs finite numbers and positive focal lengths")
    if not np.allclose(matrix[2], (0, 0, 1)):
        raise InputError(f"the last row of the camera's {name} must start 0 0 1; is it transposed?")
    return matrix


def _distortion(values: Sequence[float] | Floats, model: str) -> Floats:
    coefficients = np.array(values, np.float64).ravel()
    if model in ("", "plumb_bob", "rational_polynomial") and not coefficients.any():
        return np.zeros(4)  # Simulators leave the model or the coefficients empty.
    if model not in _COEFFICIENT_COUNTS:
        known = ", ".join(_COEFFICIENT_COUNTS)
        raise InputError(f"unknown distortion model {model!r}; the models are {known}")
    if coefficients.size not in _COEFFICIENT_COUNTS[model]:
        counts = " or ".join(str(count) for count in _COEFFICIENT_COUNTS[model])
        raise InputError(
            f"the distortion model {model} takes {counts} coefficients, "
            f"and this calibration has {coefficients.size}"
        )
    if not np.isfinite(coefficients).all():
        raise InputError("the camera's distortion coefficients must be finite")
    return coefficients


def read_camera(path: Path | str, *, rectified: bool = False) -> Camera:
    """Read a YAML calibration as ROS's `camera_calibration` or OpenCV's `FileStorage` saves it."""
    try:
        fields = _read_fields(Path(path))
        k, d = _numbers(fields, "camera_matrix"), _numbers(fields, "distortion_coefficients")
        # OpenCV's files name no model; the count of coefficients tells which it is.
        implied = "rational_polynomial" if d.size > 5 else "plumb_bob"
        if fields.get("fisheye_model") == "1":
            implied = "equidistant"
        return Camera.from_info(
            width=_pixels(fields, "image_width"),
            height=_pixels(fields, "image_height"),
            k=k,
            d=d,
            model=str(fields.get("distortion_model", implied)),
            p=_numbers(fields, "projection_matrix") if rectified else (),
            rectified=rectified,
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_fields(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"a calibration is at most {MAX_FILE_BYTES:,} bytes, and this is larger")
    # OpenCV's first line is not YAML. The base loader passes over its `!!opencv-matrix` tags.
    document = re.sub(rb"%YAML[: ]1\.\d", b"", path.read_bytes(), count=1)
    try:
        fields = yaml.load(document, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from None
    if not isinstance(fields, dict):
        raise InputError("not a calibration: expected YAML with the key camera_matrix")
    return fields


def _numbers(fields: dict[str, Any], key: str) -> Floats:
    if key not in fields:
        raise InputError(f"no {key}; the keys are {', '.join(fields):.200}")
    entry = fields[key]
    try:
        return np.array(entry["data"] if isinstance(entry, dict) else entry, np.float64).ravel()
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{key} must have a list of numbers as its data") from None


def _pixels(fields: dict[str, Any], key: str) -> int:
    value = str(fields.get(key, 0))
    if not value.isdecimal():
        raise InputError(f"{key} must be a whole number of pixels (got {value!r:.60})")
    return int(value)
