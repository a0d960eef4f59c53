"""Changing a robot's URDF to suit Gazebo."""

from copy import deepcopy
from xml.etree.ElementTree import Element

from causal_robot_py.bringup.gazebo.elements import element
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Urdf

_SHELL, _TRIM = "0.85 0.85 0.88 1", "0.2 0.22 0.26 1"
# Gazebo cannot read a link that weighs nothing.
_LEAST_MASS, _LEAST_MOMENT = 0.01, 1e-5


class GazeboUrdf(Urdf):
    """Drawn by its collision shapes, and without any plugins of the maker's."""

    def __init__(self, robot: RobotProfile) -> None:
        super().__init__(robot)
        self._links = {link.attrib["name"]: link for link in self.root.iterfind("link")}
        self.root[:] = [*self._links.values(), *self.joints.values()]
        for number, (name, link) in enumerate(self._links.items()):
            self.weigh_at_least(name, _LEAST_MASS, _LEAST_MOMENT)
            colour = _TRIM if name in robot.gripper.links or number % 3 == 2 else _SHELL
            paint = element("material", {"name": colour}, element("color", {"rgba": colour}))
            for collision in link.findall("collision"):
                link.append(element("visual", {}, *deepcopy(collision), paint))
        for joint in self.limits:
            _part(self.joints[joint], "limit").set("effort", "1e6")  # Its servo bounds the force.

    def child(self, joint: str) -> str:
        """The link that a joint moves."""
        return _part(self.joints[joint], "child").attrib["link"]

    def slides(self, joint: str) -> bool:
        """Whether a joint is prismatic."""
        return self.joints[joint].get("type") == "prismatic"

    def mass(self, beyond: str | None = None) -> float:
        """Of the whole robot, or of all that one joint carries."""
        return sum(
            float(mass.attrib["value"])
            for name, link in self._links.items()
            if beyond is None or self.joints[beyond] in self.chain(name)
            for mass in link.iterfind("inertial/mass")
        )

    def weigh_at_least(self, link: str, mass: float = 0.0, moment: float = 0.0) -> None:
        """Raise a link's mass, and its moment of inertia about each axis, to these."""
        inertial = _part(self._links[link], "inertial")
        least = {"mass": {"value": mass}, "inertia": dict.fromkeys(("ixx", "iyy", "izz"), moment)}
        for tag, values in least.items():
            part = _part(inertial, tag)
            for name, value in values.items():
                part.set(name, str(max(float(part.get(name, 0)), value)))


def _part(parent: Element, tag: str) -> Element:
    return next(parent.iterfind(tag))
