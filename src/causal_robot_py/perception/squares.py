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


def sample(grey: Grey, x: NDArray[np.float32], y: NDArray[np.float32]) -> NDArray[np.float32]:
    """The brightness at a table of positions between pixels."""
    parts = [np.s_[row : row + _MOST_ROWS] for row in range(0, len(x), _MOST_ROWS)]
    values = [
        cv2.remap(grey, x[part], y[part], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for part in parts
    ]
    return np.concatenate(values, dtype=np.float32)


def sample_squares(grey: Grey, quads: Floats, points: Floats) -> NDArray[np.float32]:
    """The brightness at the same points (n, 2) of each quadrilateral (..., 4, 2)."""
    rows = homographies(quads.reshape(-1, 4, 2)).swapaxes(0, 1).astype(np.float32)
    x, y, depth = rows @ np.vstack([points.T, np.ones(len(points))], dtype=np.float32)
    return sample(grey, x / depth, y / depth).reshape(*quads.shape[:-2], -1)
