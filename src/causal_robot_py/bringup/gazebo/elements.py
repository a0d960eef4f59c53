"""Building SDF and URDF elements."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, indent

from scipy.spatial.transform import Rotation

from causal_robot_py.core.pose import Pose


def element(tag: str, attributes: dict[str, str], /, *children: Element, **values: Any) -> Element:
    """An element with one more child for each keyword, whose dictionaries nest.

    element("visual", {"name": "top"}, geometry={"box": {"size": (1, 2, 3)}})
    """
    parent = Element(tag, attributes)
    parent.extend(children)
    for name, value in values.items():
        if isinstance(value, dict):
            parent.append(element(name, {}, **value))
        else:
            parent.append(leaf(name, value))
    return parent


def leaf(tag: str, value: Any) -> Element:
    """An element that holds a word, a number or a row of numbers."""
    child = Element(tag)
    is_row = isinstance(value, Iterable) and not isinstance(value, str)
    child.text = " ".join(map(str, value)) if is_row else str(value)
    return child


def system(name: str, library: str, /, *children: Element, **values: Any) -> Element:
    """One of the plugins that come with Gazebo."""
    attributes = {"name": f"gz::sim::systems::{name}", "filename": f"gz-sim-{library}-system"}
    return element("plugin", attributes, *children, **values)


def xyz_rpy(pose: Pose) -> tuple[float, ...]:
    """A pose as SDF writes it."""
    return (*pose.position, *Rotation.from_quat(pose.orientation).as_euler("xyz").tolist())


def save(root: Element, path: Path) -> Path:
    """Write a document, indented for a person to read."""
    indent(root)
    ElementTree(root).write(path, encoding="utf-8")
    return path
