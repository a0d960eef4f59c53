"""What a robot's profile says of its MoveIt configuration."""

from causal_robot_py.core.data import Data


class MoveItProfile(Data):
    """The maker's names. The embedded robot needs none of them, so each has a default."""

    group: str = "arm"
    """The planning group that holds all of the arm's joints."""
    move_group: str = "/move_group"
    """The node's full name; its services are in its namespace."""
    description: str = "/robot_description"
    """The topic that carries the robot's URDF."""
    package: str = ""
    """The ROS package in which `moveit_py` finds the SRDF."""
    srdf: str = ""
    """Its path in that package's share folder; with no package, an absolute path."""
