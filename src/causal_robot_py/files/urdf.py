"""A profile's URDF, cut down to what the suite moves, so that a maker's own file serves too."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.files.robot import RobotProfile

_WEIGHTLESS = (
    '<inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>'
    "</inertial>"
)


@dataclass(frozen=True)
class Limits:
    """A joint's range, the part of it that the robot lets commands use, and its top speed."""

    hard: tuple[float, float]
    soft: tuple[float, float]
    speed: float


@dataclass(frozen=True)
class Mimic:
    """A joint that is at `multiplier * leader + offset`."""

    leader: str
    multiplier: float
    offset: float


class Urdf:
    """Joints that the profile has no use for, such as wheels, are fixed at 0.

    urdf = Urdf(load_robot("hsr"))
    urdf.limits["odom_x"].hard
    """

    def __init__(self, robot: RobotProfile) -> None:
        self._path = robot.urdf
        try:
            self.root = ElementTree.parse(robot.urdf).getroot()
        except ElementTree.ParseError as error:
            raise InputError(f"{robot.urdf} is not XML: {error}") from error
        self.joints = {joint.attrib["name"]: joint for joint in self.root.iterfind("joint")}
        self._check_names(robot)
        moved = {*robot.gripper.springs}.union(*robot.controllers.values())
        self.limits = {name: self._limits(name) for name in self.joints if name in moved}
        self.mimics: dict[str, Mimic] = {}
        for name, joint in self.joints.items():
            mimic = joint.find("mimic")
            if mimic is not None and (leader := mimic.attrib["joint"]) in moved:
                factors = float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0))
                self.mimics[name] = Mimic(leader, *factors)
            elif name not in moved:
                joint.set("type", "fixed")
                joint[:] = [part for part in joint if part.tag != "mimic"]
        for link in self.root.iterfind("link"):
            if link.find("inertial") is None:  # PyBullet would give it 1 kg.
                link.append(ElementTree.fromstring(_WEIGHTLESS))
            link[:] = [part for part in link if part.tag != "visual"]
        for mesh in self.root.iterfind("link/collision/geometry/mesh"):
            mesh.set("filename", str(self._locate(mesh.attrib["filename"])))

    @property
    def text(self) -> str:
        """The XML, in short lines, since PyBullet breaks long ones anywhere."""
        ElementTree.indent(self.root)
        return ElementTree.tostring(self.root, encoding="unicode")

    def with_mimics(self, joints: Joints) -> Joints:
        """These joints, and those that follow them."""
        return joints | {
            name: mimic.multiplier * joints[mimic.leader] + mimic.offset
            for name, mimic in self.mimics.items()
            if mimic.leader in joints
        }

    def chain(self, link: str) -> list[Element]:
        """The joints from the root to a link."""
        for joint in self.joints.values():
            if _link(joint, "child") == link:
                return [*self.chain(_link(joint, "parent")), joint]
        return []

    def _check_names(self, robot: RobotProfile) -> None:
        gripper = robot.gripper
        links = {link.attrib["name"] for link in self.root.iterfind("link")}
        joints = {*gripper.springs}.union(*robot.controllers.values())
        frames = {robot.camera.frame, gripper.frame, *gripper.links}.union(*robot.touching_links)
        for kind, missing in (("joint", joints - self.joints.keys()), ("link", frames - links)):
            if missing:
                raise InputError(f"{self._path} has no {kind} {', '.join(sorted(missing))}")
        roots = links - {_link(joint, "child") for joint in self.joints.values()}
        if roots != {robot.frame}:
            found = ", ".join(sorted(roots))
            raise InputError(f"{self._path} starts at {found}, not at the frame {robot.frame}")

    def _limits(self, name: str) -> Limits:
        joint = self.joints[name]
        limit, safety = joint.find("limit"), joint.find("safety_controller")
        if limit is None or joint.get("type") not in ("revolute", "prismatic"):
            raise InputError(f"{self._path}: {name} must be revolute or prismatic, with limits")
        lower, upper = float(limit.get("lower", 0)), float(limit.get("upper", 0))
        soft = {} if safety is None else safety.attrib
        soft_lower = max(lower, float(soft.get("soft_lower_limit", -math.inf)))
        soft_upper = min(upper, float(soft.get("soft_upper_limit", math.inf)))
        return Limits((lower, upper), (soft_lower, soft_upper), float(limit.attrib["velocity"]))

    def _locate(self, mesh: str) -> Path:
        """A mesh's file: beside the URDF, or in a package that is installed or holds the URDF."""
        urdf = self._path.resolve()
        folders = [urdf.parent]
        if mesh.startswith("package://"):
            prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
            folders = [*(Path(prefix, "share") for prefix in prefixes), *urdf.parents]
        for folder in folders:
            if (path := folder / mesh.split("://")[-1]).is_file():
                return path
        raise InputError(f"{self._path}: its mesh {mesh} was not found; source its workspace")


def _link(joint: Element, role: str) -> str:
    return next(joint.iterfind(role)).attrib["link"]
