"""Reading a robot's URDF, and changing it to suit Gazebo."""

from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from causal_robot_py.bringup.gazebo.elements import element
from causal_robot_py.core.errors import InputError

_MOMENTS = ("ixx", "iyy", "izz")
_NO_LIMIT = "1e6"


class Urdf:
    """A URDF in memory. Joints and links go by their names."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self.root = ElementTree.parse(path).getroot()
        except ElementTree.ParseError as error:
            raise InputError(f"{path}: {error}") from error
        joints = self.root.findall("joint")
        self._parent = {_link_of(j, "child"): _link_of(j, "parent") for j in joints}
        self.links = [link.attrib["name"] for link in self.root.findall("link")]
        self.base_link = next(link for link in self.links if link not in self._parent)
        self.moving_joints = [j.attrib["name"] for j in joints if j.get("type") != "fixed"]

    def find(self, kind: str, name: str) -> Element:
        """The link or joint with this name."""
        known = {part.attrib["name"]: part for part in self.root.findall(kind)}
        if name not in known:
            raise InputError(f"{self._path} has no {kind} {name!r}; it has {', '.join(known)}")
        return known[name]

    def child(self, joint: str) -> str:
        """The link that a joint moves."""
        return _link_of(self.find("joint", joint), "child")

    def slides(self, joint: str) -> bool:
        """Whether a joint is prismatic."""
        return self.find("joint", joint).get("type") == "prismatic"

    def top_speed(self, joint: str) -> float:
        """A joint's velocity limit."""
        return float(_part(self.find("joint", joint), "limit").attrib["velocity"])

    def mass_from(self, link: str) -> float:
        """The mass of a link and of all that it carries."""
        own = self.find("link", link).find("inertial/mass")
        carried = (child for child, parent in self._parent.items() if parent == link)
        return (0.0 if own is None else float(own.attrib["value"])) + sum(
            map(self.mass_from, carried)
        )

    def weigh_at_least(self, link: str, mass: float, moment: float) -> None:
        """Raise a link's mass, and its moment of inertia about each axis, to these."""
        inertial = _part(self.find("link", link), "inertial")
        least = {"mass": {"value": mass}, "inertia": dict.fromkeys(_MOMENTS, moment)}
        for tag, values in least.items():
            part = _part(inertial, tag)
            for name, value in values.items():
                part.set(name, str(max(float(part.get(name, 0)), value)))
        for product in ("ixy", "ixz", "iyz"):
            _part(inertial, "inertia").attrib.setdefault(product, "0")

    def lift_effort_limit(self, joint: str) -> None:
        """Leave it to the joint's servo to bound its force."""
        _part(self.find("joint", joint), "limit").set("effort", _NO_LIMIT)

    def show_collisions(self, link: str, colour: str) -> None:
        """Draw a link that has no visual by its collision shapes."""
        part = self.find("link", link)
        if part.find("visual") is None:
            paint = element("material", {"name": colour}, element("color", {"rgba": colour}))
            for collision in part.findall("collision"):
                part.append(element("visual", {}, *deepcopy(collision), paint))


def _link_of(joint: Element, end: str) -> str:
    return _part(joint, end).attrib["link"]


def _part(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return ElementTree.SubElement(parent, tag) if found is None else found
