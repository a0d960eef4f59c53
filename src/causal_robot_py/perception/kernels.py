"""Compiled arithmetic on small matrices.

At 9 x 9 and less, a NumPy call costs many times its arithmetic. Plain loops also compile in a
fraction of the time that Numba takes over `@` and `np.linalg`.
"""

import math

import numba
import numpy as np

from causal_robot_py.perception.camera import Floats

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")


@kernel
def product(a: Floats, b: Floats) -> Floats:
    """`a @ b`."""
    result = np.empty((a.shape[0], b.shape[1]))
    for row in range(a.shape[0]):
        for column in range(b.shape[1]):
            total = 0.0
            for k in range(a.shape[1]):
                total += a[row, k] * b[k, column]
            result[row, column] = total
    return result


@kernel
def eliminate(system: Floats, unknowns: int) -> float:
    """Solve the normal equations `[A | b]` in place, and return the determinant of A.

    They become `[inverse of A | solution]`. A further row `[b.T | chi squared]` ends in the chi
    squared that is left at the solution.
    """
    determinant = 1.0
    for pivot in range(unknowns):
        determinant *= system[pivot, pivot]
        scale = 1 / system[pivot, pivot]
        system[pivot, pivot] = 1
        for column in range(system.shape[1]):
            system[pivot, column] *= scale
        for row in range(system.shape[0]):
            if row != pivot:
                factor = system[row, pivot]
                system[row, pivot] = 0
                for column in range(system.shape[1]):
                    system[row, column] -= factor * system[pivot, column]
    return determinant


@kernel
def applied(matrix: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    """`matrix @ (x, y, z)`."""
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z,
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z,
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z,
    )


@kernel
def turn(rotation: Floats, x: float, y: float, z: float) -> None:
    """Turn a rotation matrix further by a rotation vector, in place."""
    angle = math.sqrt(x * x + y * y + z * z) + 1e-30
    x, y, z, cos, sin = x / angle, y / angle, z / angle, math.cos(angle), math.sin(angle)
    for axis in range(3):
        u, v, w = rotation[0, axis], rotation[1, axis], rotation[2, axis]
        along = (x * u + y * v + z * w) * (1 - cos)
        rotation[0, axis] = u * cos + (y * w - z * v) * sin + x * along
        rotation[1, axis] = v * cos + (z * u - x * w) * sin + y * along
        rotation[2, axis] = w * cos + (x * v - y * u) * sin + z * along
