"""A cube with the same marker on every face looks the same in 24 orientations."""

import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.perception.camera import Floats

_SYMMETRIES: Floats = Rotation.create_group("O").as_matrix().round()


def nearest_equivalent(rotation: Floats, target: Floats) -> Floats:
    """Of the 24 rotation matrices that give the same cube, the one closest to `target`."""
    closeness = (_SYMMETRIES * (rotation.T @ target)).sum(axis=(1, 2))
    return np.asarray(rotation @ _SYMMETRIES[closeness.argmax()])
