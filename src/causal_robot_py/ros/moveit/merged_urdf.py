"""The robot as MoveIt has it, which on hardware includes its calibration."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Limits, Urdf
from causal_robot_py.ros.moveit.waiting import not_ready


class MergedUrdf(Urdf):
    """For kinematics: MoveIt's joints, and the tighter of its limits and the profile's.

    A link that MoveIt lacks, such as a camera's, stays where the profile's URDF puts it.
    """

    def __init__(self, robot: RobotProfile, moveit_urdf: str) -> None:
        super().__init__(robot)
        root = ElementTree.fromstring(moveit_urdf)
        # MoveIt takes a frame that it does not know for its planning frame, and dies of a joint.
        wanted = (robot.frame, robot.gripper.frame, *robot.joints, *robot.gripper.springs)
        known = names_in(root, "link") | names_in(root, "joint")
        if missing := [name for name in wanted if name not in known]:
            raise not_ready(f"MoveIt's robot has no {', '.join(missing)}")
        replaced = names_in(root, "link")
        # By their links, since one of MoveIt's joints may have the same name.
        ours = {link_of(joint, "child"): joint for joint in self.joints.values()}
        self.joints = {link: joint for link, joint in ours.items() if link not in replaced}
        for joint in root.iterfind("joint"):
            name = joint.attrib["name"]
            if link_of(joint, "child") != robot.frame:
                self.joints[name] = joint
            if name not in self.limits and name not in self.mimics:
                joint.set("type", "fixed")
            elif name in self.limits and joint.get("type") != "continuous":
                self.limits[name] = _tighter(self.limits[name], self._limits(name))
        wrist = [j for j in self.chain(robot.gripper.frame) if j.get("type") != "fixed"][-1]
        self.hand_links = sorted(link for link in replaced if wrist in self.chain(link))
        """All of MoveIt's links beyond the arm's last joint."""


def names_in(description: Element, tag: str) -> set[str]:
    """The names of a URDF's links or joints, or of an SRDF's groups."""
    return {element.attrib["name"] for element in description.iterfind(tag)}


def link_of(joint: Element, role: str) -> str:
    """A joint's `parent` or `child`."""
    return next(joint.iterfind(role)).attrib["link"]


def _tighter(ours: Limits, theirs: Limits) -> Limits:
    (low, high), (other_low, other_high) = ours.soft, theirs.soft
    soft = max(low, other_low), min(high, other_high)
    return Limits(ours.hard, soft, min(ours.speed, theirs.speed))
