"""MoveIt's parameters, derived from a robot's profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from ruamel.yaml import YAML

from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Urdf
from causal_robot_py.files.yaml_file import read_yaml
from causal_robot_py.ros.moveit.merged_urdf import link_of, names_in
from causal_robot_py.ros.moveit.waiting import not_ready


def descriptions(robot: RobotProfile, published: str) -> tuple[str, str]:
    """MoveIt's URDF and SRDF, given the robot's URDF; any but ours needs the maker's SRDF."""
    ours, urdf = Urdf(robot), ElementTree.fromstring(published)
    links = names_in(urdf, "link")
    if links == names_in(ours.root, "link") and not Path(robot.moveit.srdf).is_absolute():
        return published, own_srdf(robot)
    if robot.base and robot.frame not in links:
        # A maker's URDF starts at the base. The joints that drive it about are the profile's.
        for joint in (ours.joints[name] for name in robot.base.joints):
            urdf.extend([Element("link", name=link_of(joint, "parent")), joint])
    return ElementTree.tostring(urdf, encoding="unicode"), _makers_srdf(robot)


def own_srdf(robot: RobotProfile) -> str:
    """The arm as a group, and the pairs of links that may touch."""
    urdf = Urdf(robot)
    srdf = Element("robot", name=urdf.root.attrib["name"])
    group = SubElement(srdf, "group", name=robot.moveit.group)
    # OMPL moves only the mimic joints that are in the group.
    followers = [name for name, mimic in urdf.mimics.items() if mimic.leader in robot.arm.joints]
    for name in (*robot.arm.joints, *followers):
        SubElement(group, "joint", name=name)
    solid = names_in(urdf.root, "link[collision]")
    pairs = list(robot.touching_links)
    for link in sorted(solid):
        above = [link_of(joint, "parent") for joint in urdf.chain(link)]
        pairs += [(link, parent) for parent in above if parent in solid][-1:]
    for first, second in pairs:
        SubElement(srdf, "disable_collisions", link1=first, link2=second, reason="Adjacent")
    return ElementTree.tostring(srdf, encoding="unicode")


def move_group_parameters(robot: RobotProfile) -> dict[str, Any]:
    """For a `move_group` beside the embedded robot."""
    return _parameters("move_group", robot, robot.urdf.read_text(), own_srdf(robot))


def moveit_py_parameters(robot: RobotProfile, urdf: str, srdf: str) -> dict[str, Any]:
    """The pipeline is always ours, since a maker's that was written for Humble fails on Jazzy."""
    return _parameters("moveit_py", robot, urdf, srdf)


@contextmanager
def parameter_file(parameters: dict[str, Any]) -> Iterator[str]:
    """The path of a ROS parameter file for every node of a process, while it is needed."""
    with NamedTemporaryFile(prefix="causal_robot_moveit_", suffix=".yaml") as file:
        YAML().dump({"/**": {"ros__parameters": parameters}}, file)
        file.flush()
        yield file.name


def package_folder(package: str, needed_for: str) -> Path:
    """A ROS package's share folder."""
    try:
        return Path(get_package_share_directory(package))
    except (PackageNotFoundError, OSError) as error:
        raise not_ready(
            f"{needed_for} needs the package {package}, which is not installed"
        ) from error


def _makers_srdf(robot: RobotProfile) -> str:
    package, name = robot.moveit.package, robot.moveit.srdf
    path = (package_folder(package, "moveit_py") if package else Path()) / name
    if not path.is_file():
        raise not_ready(f"moveit_py needs the robot's SRDF, and moveit.srdf names no file: {path}")
    return path.read_text()


def _parameters(driver: str, robot: RobotProfile, urdf: str, srdf: str) -> dict[str, Any]:
    sections = read_yaml(resource_folder("config") / "moveit" / "planning.yaml")
    return {
        "robot_description": urdf,
        "robot_description_semantic": srdf,
        "ompl": {**sections["ompl"], robot.moveit.group: sections["group"]},
        **sections[driver],
    }
