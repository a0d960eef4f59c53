"""Forward kinematics from the robot's frame to one link."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.transforms import Transform
from causal_robot_py.files.urdf import Urdf

Positions = NDArray[np.float64]


class Links(NamedTuple):
    """A chain's moving joints from the base outward, as arrays."""

    columns: NDArray[np.int64]
    """Where each is in a posture."""
    slides: NDArray[np.bool_]
    axes: NDArray[np.float64]
    terms: NDArray[np.float64]
    """The three of Rodrigues' formula, each behind the joint's origin."""
    end: Transform


class Chain:
    """A posture is a row of positions, in the order of `joints`."""

    def __init__(self, urdf: Urdf, link: str, joints: Sequence[str]) -> None:
        moving, origins, fixed = [], [], np.eye(4)
        for joint in urdf.chain(link):
            fixed = fixed @ _origin(joint)
            if joint.get("type") != "fixed":
                moving.append(joint)
                origins.append(fixed)
                fixed = np.eye(4)
        names = [joint.attrib["name"] for joint in moving]
        if sorted(names) != sorted(joints):
            raise InputError(f"the arm's joints must be those that move {link}: {', '.join(names)}")
        slides = np.array([joint.get("type") == "prismatic" for joint in moving])
        axes = np.array([_vector(joint, "axis", "xyz", "1 0 0") for joint in moving])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        twists = np.zeros((len(moving), 4, 4))
        twists[slides, :3, 3] = axes[slides]
        twists[~slides, :3, :3] = np.cross(np.eye(3), axes[~slides, None])
        terms = np.stack([np.array(origins), origins @ twists, origins @ twists @ twists], axis=1)
        columns = np.array([joints.index(name) for name in names])
        self.links = Links(columns, slides, axes, terms, fixed)

    def tip(self, postures: Positions) -> tuple[Transform, NDArray[np.float64]]:
        """The link's pose in each posture, and its Jacobian along the robot's axes."""
        rows = np.array(postures, np.float64, order="C")
        poses, jacobians = zip(*(tip(self.links, row) for row in rows), strict=True)
        return np.array(poses), np.array(jacobians)


@numba.njit(cache=True, nogil=True)
def tip(links: Links, posture: Positions) -> tuple[Transform, NDArray[np.float64]]:
    """`Chain.tip` for one posture, for callers that are compiled too."""
    jacobian, pivots = np.zeros((6, len(posture))), np.empty((len(posture), 3))
    frame, step = np.eye(4), np.empty((4, 4))
    for joint, column in enumerate(links.columns):
        position, slides, terms = posture[column], links.slides[joint], links.terms[joint]
        sine, versine = position if slides else np.sin(position), 1 - np.cos(position)
        for i, j in np.ndindex(4, 4):
            step[i, j] = terms[0, i, j] + sine * terms[1, i, j] + versine * terms[2, i, j]
        frame = frame @ step
        for i, j in np.ndindex(3, 3):
            jacobian[i if slides else i + 3, column] += frame[i, j] * links.axes[joint, j]
            pivots[column, i] = frame[i, 3]
    frame = frame @ links.end
    for column, i in np.ndindex(len(posture), 3):
        j, k = (i + 1) % 3, (i + 2) % 3
        jacobian[i, column] += jacobian[j + 3, column] * (frame[k, 3] - pivots[column, k])
        jacobian[i, column] -= jacobian[k + 3, column] * (frame[j, 3] - pivots[column, j])
    return frame, jacobian


def _origin(joint: Element) -> Transform:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", _vector(joint, "origin", "rpy")).as_matrix()
    matrix[:3, 3] = _vector(joint, "origin", "xyz")
    return matrix


def _vector(joint: Element, tag: str, name: str, default: str = "0 0 0") -> NDArray[np.float64]:
    element = joint.find(tag)
    return np.array((default if element is None else element.get(name, default)).split(), float)
