"""The programs that add a model to a simulation that is already running."""

from dataclasses import dataclass

from causal_robot_py.bringup.gazebo.props import Prop


@dataclass(frozen=True)
class Spawner:
    """A ROS executable that adds one model, and ends."""

    package: str
    executable: str
    name_flag: str

    def arguments(self, prop: Prop) -> list[str]:
        """Those that add `prop`, taking the world's origin for that of the robot's frame."""
        pose = dict(zip("xyzY", (*prop.pose.position, prop.pose.yaw), strict=True))
        # In fixed notation, since argparse takes -1e-05 for a flag.
        place = [word for axis, value in pose.items() for word in (f"-{axis}", f"{value:.6f}")]
        return ["-file", str(prop.file), self.name_flag, prop.name, *place]


SPAWNERS = {
    "classic": Spawner("gazebo_ros", "spawn_entity.py", "-entity"),
    "gazebo": Spawner("ros_gz_sim", "create", "-name"),
}
