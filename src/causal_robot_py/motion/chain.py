"""Forward kinematics from the robot's frame to one link, for many postures at once."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.transforms import Transform
from causal_robot_py.files.urdf import Urdf

Positions = NDArray[np.float64]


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
        self._columns = [joints.index(name) for name in names]
        self._in_given_order = np.argsort(self._columns)
        self._slides = np.array([joint.get("type") == "prismatic" for joint in moving])
        axes = np.array([_vector(joint, "axis", "xyz", "1 0 0") for joint in moving])
        self._axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        twists = np.zeros((len(moving), 4, 4))
        twists[self._slides, :3, 3] = self._axes[self._slides]
        twists[~self._slides, :3, :3] = np.cross(np.eye(3), self._axes[~self._slides, None])
        # The terms of Rodrigues' formula, each behind its joint's origin.
        self._origins, self._end = np.array(origins), fixed
        self._linear, self._quadratic = self._origins @ twists, self._origins @ twists @ twists

    def tip(self, postures: Positions) -> tuple[Transform, NDArray[np.float64]]:
        """The link's pose in each posture, and its Jacobian along the robot's axes."""
        positions = postures[:, self._columns]
        sines = np.where(self._slides, positions, np.sin(positions))[..., None, None]
        versines = 1 - np.cos(positions)[..., None, None]
        frames = self._origins + sines * self._linear + versines * self._quadratic
        for joint in range(1, len(self._columns)):
            frames[:, joint] = frames[:, joint - 1] @ frames[:, joint]
        poses = frames[:, -1] @ self._end
        axes = (frames[..., :3, :3] @ self._axes[..., None])[..., 0]
        levers = poses[:, None, :3, 3] - frames[..., :3, 3]
        swings = np.cross(axes, levers)
        slides = self._slides[:, None]
        columns = np.concatenate([np.where(slides, axes, swings), axes * ~slides], axis=2)
        return poses, columns[:, self._in_given_order].swapaxes(1, 2)


def _origin(joint: Element) -> Transform:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", _vector(joint, "origin", "rpy")).as_matrix()
    matrix[:3, 3] = _vector(joint, "origin", "xyz")
    return matrix


def _vector(joint: Element, tag: str, name: str, default: str = "0 0 0") -> NDArray[np.float64]:
    element = joint.find(tag)
    return np.array((default if element is None else element.get(name, default)).split(), float)
