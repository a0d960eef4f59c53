"""A marker's own plane, in which its black square runs from -1 to 1, rightward and downward."""

import cv2
import numpy as np
from numpy.typing import NDArray

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.image import Grey

CORNERS: Floats = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
_HOMOGENEOUS_CORNERS = np.column_stack([CORNERS, np.ones(4)])
_MOST_ROWS = 32_000  # OpenCV counts them in 16 bits.


def homographies(quads: Floats) -> Floats:
    """For each quadrilateral (..., 4, 2), the matrix that takes the square onto it."""
    first, second, third, fourth = (quads[..., corner, :] for corner in range(4))
    # Weigh the corners so that the diagonals halve each other, as the square's do.
    one, other = third - first, fourth - second
    to_crossing = np.stack([cross(second - first, other), cross(second - first, one)], axis=-1)
    to_crossing /= cross(one, other)[..., None]
    weights = np.concatenate([1 - to_crossing, to_crossing], axis=-1)[..., None]
    corners = np.concatenate([quads * weights, weights], axis=-1)
    return np.asarray(corners.swapaxes(-1, -2) @ _HOMOGENEOUS_CORNERS / 2)


def cross(a: Floats, b: Floats) -> Floats:
    """The signed area that two plane vectors span."""
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def project(homography: Floats, points: Floats) -> Floats:
    """Points (..., n, 2) through matrices (..., 3, 3)."""
    mapped = points @ homography[..., :2].swapaxes(-1, -2) + homography[..., None, :, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


def sample(grey: Grey, x: NDArray[np.floating], y: NDArray[np.floating]) -> NDArray[np.float32]:
    """The brightness at positions between pixels."""
    x32, y32 = (np.asarray(v, np.float32).reshape(len(v), -1) for v in (x, y))
    parts = [np.s_[row : row + _MOST_ROWS] for row in range(0, len(x), _MOST_ROWS)]
    values = [
        cv2.remap(grey, x32[part], y32[part], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for part in parts
    ]
    return np.concatenate(values, dtype=np.float32).reshape(x.shape)
