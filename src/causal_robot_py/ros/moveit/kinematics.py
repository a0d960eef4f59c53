"""Forward kinematics and limits from a URDF, so that neither costs a call to MoveIt."""

import math
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from causal_robot_py.core.trajectory import Joints
from causal_robot_py.core.transforms import Transform


@dataclass(frozen=True)
class Joint:
    """One joint of a URDF."""

    element: ElementTree.Element
    name: str
    kind: str
    parent: str
    origin: Transform
    axis: NDArray[np.float64]
    mimic: dict[str, str]

    def motion(self, position: float) -> Transform:
        """The child's pose in the joint's frame."""
        motion = np.eye(4)
        if self.kind == "prismatic":
            motion[:3, 3] = position * self.axis
        else:
            motion[:3, :3] = Rotation.from_rotvec(position * self.axis).as_matrix()
        return motion

    @property
    def limits(self) -> tuple[float, float, float]:
        """Lowest, highest and top speed. Like MoveIt, it keeps within any soft limits."""
        hard, soft = _of(self.element, "limit"), _of(self.element, "safety_controller")
        speed = float(hard.get("velocity", math.inf))
        if self.kind == "continuous":
            return -math.inf, math.inf, speed
        lowest = max(float(hard.get("lower", 0)), float(soft.get("soft_lower_limit", -math.inf)))
        highest = min(float(hard.get("upper", 0)), float(soft.get("soft_upper_limit", math.inf)))
        return lowest, highest, speed


class Kinematics:
    """Poses are in the root link's frame, and a joint that is not given is at zero."""

    def __init__(self, urdf: str) -> None:
        robot = ElementTree.fromstring(urdf)
        self._above = {
            _of(joint, "child")["link"]: _read(joint) for joint in robot.findall("joint")
        }
        self.joints = {joint.name: joint for joint in self._above.values()}
        self.links = {link.attrib["name"] for link in robot.findall("link")}
        (self.root,) = self.links - self._above.keys()

    def chain(self, link: str) -> list[Joint]:
        """The joints from the root to a link."""
        return [] if link == self.root else [*self.chain((j := self._above[link]).parent), j]

    def links_below(self, joint: str) -> list[str]:
        """The links that a joint carries."""
        return [link for link in self._above if joint in (j.name for j in self.chain(link))]

    def pose(self, joints: Joints, link: str) -> Transform:
        """Where a link is."""
        return self.pose_and_jacobian(joints, link)[0]

    def pose_and_jacobian(self, joints: Joints, link: str) -> tuple[Transform, NDArray[np.float64]]:
        """The Jacobian is in the link's own frame, with a column for each of `joints`.

        It leaves out mimic joints, which move heads and fingers but no hand.
        """
        columns = {name: column for column, name in enumerate(joints)}
        pose, (slides, turns, pivots) = np.eye(4), np.zeros((3, len(joints), 3))
        for joint in self.chain(link):
            pose = pose @ joint.origin
            if joint.mimic:
                leader = joints.get(joint.mimic["joint"], 0.0)
                scale, offset = joint.mimic.get("multiplier", 1), joint.mimic.get("offset", 0)
                pose = pose @ joint.motion(float(scale) * leader + float(offset))
            elif (column := columns.get(joint.name)) is not None:
                axes = slides if joint.kind == "prismatic" else turns
                axes[column], pivots[column] = pose[:3, :3] @ joint.axis, pose[:3, 3]
                pose = pose @ joint.motion(joints[joint.name])
        linear = slides + np.cross(turns, pose[:3, 3] - pivots)
        return pose, np.hstack([linear @ pose[:3, :3], turns @ pose[:3, :3]]).T


def _read(element: ElementTree.Element) -> Joint:
    def vector(tag: str, name: str, default: str = "0 0 0") -> NDArray[np.float64]:
        return np.array(_of(element, tag).get(name, default).split(), dtype=float)

    origin, axis = np.eye(4), vector("axis", "xyz", "1 0 0")
    origin[:3, :3] = Rotation.from_euler("xyz", vector("origin", "rpy")).as_matrix()
    origin[:3, 3] = vector("origin", "xyz")
    name, kind = element.attrib["name"], element.attrib["type"]
    unit = axis / (np.linalg.norm(axis) or 1.0)
    return Joint(
        element, name, kind, _of(element, "parent")["link"], origin, unit, _of(element, "mimic")
    )


def _of(element: ElementTree.Element, tag: str) -> dict[str, str]:
    child = element.find(tag)
    return {} if child is None else child.attrib
