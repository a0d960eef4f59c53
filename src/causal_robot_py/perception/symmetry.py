"""A cube with the same marker on every face looks the same in 24 orientations."""

import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.perception.camera import Floats

SYMMETRIES: Floats = Rotation.create_group("O").as_matrix().round()


def nearest_equivalent(rotations: Floats, target: Floats) -> Floats:
    """Of the 24 matrices that give the same cube as each rotation, the closest to `target`."""
    closeness = np.einsum("sij,...ij->...s", SYMMETRIES, rotations.swapaxes(-1, -2) @ target)
    return np.asarray(rotations @ SYMMETRIES[closeness.argmax(axis=-1)])
