"""A marker's own plane, in which its black square runs from -1 to 1, rightward and downward."""

import numpy as np

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.kernels import applied, kernel

CORNERS: Floats = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])


@kernel
def homography(quad: Floats) -> Floats:
    """The matrix that takes the square onto a quadrilateral (4, 2)."""
    # Weigh the corners so that the diagonals halve each other, as the square's do.
    side_x, side_y = quad[1, 0] - quad[0, 0], quad[1, 1] - quad[0, 1]
    one_x, one_y = quad[2, 0] - quad[0, 0], quad[2, 1] - quad[0, 1]
    other_x, other_y = quad[3, 0] - quad[1, 0], quad[3, 1] - quad[1, 1]
    area = one_x * other_y - one_y * other_x
    first = (side_x * other_y - side_y * other_x) / area
    second = (side_x * one_y - side_y * one_x) / area
    weights = (1 - first, 1 - second, first, second)
    matrix = np.zeros((3, 3))
    for corner in range(4):
        for row in range(3):
            value = weights[corner] / 2 * (quad[corner, row] if row < 2 else 1.0)
            matrix[row, 0] += value * CORNERS[corner, 0]
            matrix[row, 1] += value * CORNERS[corner, 1]
            matrix[row, 2] += value
    return matrix


@kernel
def homographies(quads: Floats) -> Floats:
    """The same for each of many (n, 4, 2)."""
    matrices = np.empty((len(quads), 3, 3))
    for i in range(len(quads)):
        matrix = homography(quads[i])
        for entry in range(9):
            matrices[i, entry // 3, entry % 3] = matrix[entry // 3, entry % 3]
    return matrices


def corner_weights(points: Floats) -> Floats:
    """How each point (n, 2) of the square moves as its corners do: (n, 2, 8)."""
    u, v = np.vstack([CORNERS, points]).T
    one, zero = np.ones_like(u), np.zeros_like(u)
    rows = [
        [u, v, one, zero, zero, zero, -u * u, -u * v],
        [zero, zero, zero, u, v, one, -u * v, -v * v],
    ]
    by_entry = np.moveaxis(np.array(rows), -1, 0)  # Of a homography close to the identity.
    return np.asarray(by_entry[4:] @ np.linalg.inv(by_entry[:4].reshape(8, 8)))


def cell_centres(cells: int) -> Floats:
    """The middle of each cell, by row and column."""
    centres = (np.arange(cells) + 0.5) * 2 / cells - 1
    return np.stack(np.meshgrid(centres, centres), axis=-1)


def cross(a: Floats, b: Floats) -> Floats:
    """The signed area that two plane vectors span."""
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def project(homography: Floats, points: Floats) -> Floats:
    """Points (..., n, 2) through matrices (..., 3, 3)."""
    mapped = points @ homography[..., :2].swapaxes(-1, -2) + homography[..., None, :, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


@kernel
def sample(grey: Grey, x: float, y: float) -> float:
    """The brightness between pixels. Past the image's rim, it is that of the rim."""
    right, bottom = grey.shape[1] - 1, grey.shape[0] - 1
    x = min(x, right) if x > 0 else 0.0  # NaN lands on the rim too.
    y = min(y, bottom) if y > 0 else 0.0
    column, row = np.uint64(x), np.uint64(y)  # Unsigned, so that no index is tested for wrapping.
    beside, below = column + np.uint64(x < right), row + np.uint64(y < bottom)
    across, down = x - column, y - row
    upper = grey[row, column] * (1 - across) + grey[row, beside] * across
    lower = grey[below, column] * (1 - across) + grey[below, beside] * across
    return float(upper * (1 - down) + lower * down)


@kernel
def sample_squares(grey: Grey, quads: Floats, points: Floats) -> Floats:
    """The brightness at the same points (m, 2) of each quadrilateral (n, 4, 2)."""
    values = np.empty((len(quads), len(points)))
    for i in range(len(quads)):
        matrix = homography(quads[i])
        for j in range(len(points)):
            x, y, depth = applied(matrix, points[j, 0], points[j, 1], 1.0)
            values[i, j] = sample(grey, x / depth, y / depth)
    return values
