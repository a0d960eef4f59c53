"""Grey images, from the bytes of a ROS message or from a file."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.errors import InputError

Grey = NDArray[np.uint8]

# Channels, bytes per channel and conversion. OpenCV names a Bayer pattern by its second row.
_ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    "mono8": (1, 1, None),
    "8UC1": (1, 1, None),
    "mono16": (1, 2, None),
    "rgb8": (3, 1, cv2.COLOR_RGB2GRAY),
    "bgr8": (3, 1, cv2.COLOR_BGR2GRAY),
    "8UC3": (3, 1, cv2.COLOR_BGR2GRAY),
    "rgba8": (4, 1, cv2.COLOR_RGBA2GRAY),
    "bgra8": (4, 1, cv2.COLOR_BGRA2GRAY),
    "rgb16": (3, 2, cv2.COLOR_RGB2GRAY),
    "bgr16": (3, 2, cv2.COLOR_BGR2GRAY),
    "yuv422": (2, 1, cv2.COLOR_YUV2GRAY_UYVY),
    "uyvy": (2, 1, cv2.COLOR_YUV2GRAY_UYVY),
    "yuv422_yuy2": (2, 1, cv2.COLOR_YUV2GRAY_YUY2),
    "yuyv": (2, 1, cv2.COLOR_YUV2GRAY_YUY2),
    "nv12": (1, 1, None),  # The plane of brightness comes first.
    "nv21": (1, 1, None),
    "bayer_rggb8": (1, 1, cv2.COLOR_BayerBG2GRAY),
    "bayer_bggr8": (1, 1, cv2.COLOR_BayerRG2GRAY),
    "bayer_gbrg8": (1, 1, cv2.COLOR_BayerGR2GRAY),
    "bayer_grbg8": (1, 1, cv2.COLOR_BayerGB2GRAY),
}


def to_grey(
    data: bytes | memoryview | NDArray[np.uint8],
    encoding: str,
    width: int,
    height: int,
    step: int,
    *,
    big_endian: bool = False,
) -> Grey:
    """The brightness of a `sensor_msgs/Image`, whose rows start `step` bytes apart."""
    if encoding not in _ENCODINGS:
        known = ", ".join(_ENCODINGS)
        raise InputError(f"unknown image encoding {encoding!r}; the encodings are {known}")
    channels, depth, conversion = _ENCODINGS[encoding]
    buffer = np.frombuffer(data, np.uint8)
    row = width * channels * depth
    if min(width, height) < 1 or step < row or buffer.size < step * height:
        raise InputError(
            f"{buffer.size} bytes in rows of {step} do not hold a {width}x{height} {encoding} image"
        )
    rows = buffer[: step * height].reshape(height, step)[:, :row]
    pixels = np.ascontiguousarray(rows).view(f"{'>' if big_endian else '<'}u{depth}")
    pixels = pixels.astype(f"=u{depth}", copy=False).reshape(height, width, channels)
    grey = pixels[..., 0] if conversion is None else cv2.cvtColor(pixels, conversion)
    if depth == 2:  # Sensors fill 10, 12 or all 16 bits.
        grey = cv2.convertScaleAbs(grey, alpha=255 / max(int(grey.max()), 255))
    return np.asarray(grey, np.uint8)


def decode_grey(data: bytes | memoryview | NDArray[np.uint8], name: str = "the image") -> Grey:
    """The brightness of a PNG, a JPEG or the like, as in a `sensor_msgs/CompressedImage`."""
    buffer = np.frombuffer(data, np.uint8)
    grey = cv2.imdecode(buffer, cv2.IMREAD_GRAYSCALE) if buffer.size else None
    if grey is None:
        raise InputError(f"{name} is not a whole image in a known format, such as PNG or JPEG")
    return np.asarray(grey, np.uint8)


def read_grey(path: Path) -> Grey:
    """The brightness of an image file."""
    return decode_grey(path.read_bytes(), str(path))


def packed(grey: Grey) -> Grey:
    """The image in one memory layout, so that Numba compiles once."""
    return np.require(grey, np.uint8, ["C", "W"])
