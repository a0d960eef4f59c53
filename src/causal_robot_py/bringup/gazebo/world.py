"""A whole simulation for Gazebo Harmonic."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ruamel.yaml import YAML

from causal_robot_py.bringup.gazebo.bridge import bridged_topics
from causal_robot_py.bringup.gazebo.cameras import overview_model
from causal_robot_py.bringup.gazebo.elements import element, save, xyz_rpy
from causal_robot_py.bringup.gazebo.props import write_props
from causal_robot_py.bringup.gazebo.robot_model import robot_model
from causal_robot_py.bringup.isolation import local_environment
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings


@dataclass(frozen=True)
class WorldFiles:
    """What Gazebo, ros_gz_bridge and robot_state_publisher are each started with."""

    world: Path
    bridge: Path
    urdf: Path

    def command(self, *, gui: bool) -> list[str]:
        """Starts Gazebo, running."""
        return [
            "gz",
            "sim",
            "-r",
            *([] if gui else ["-s", "--headless-rendering"]),
            str(self.world),
        ]


def write_world(settings: Settings, folder: Path) -> WorldFiles:
    """Write the room, the table, the blocks and the robot into `folder`.

    files = write_world(Settings(robot="hsr"), Path("world"))
    subprocess.run(files.command(gui=True))
    """
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    files = WorldFiles(folder / "world.sdf", folder / "bridge.yaml", folder / "robot.urdf")
    robot = load_robot(settings.robot)
    sdf = ElementTree.parse(resource_folder("config") / "gazebo" / "world.sdf").getroot()
    (world,) = sdf
    for prop in write_props(settings, folder):
        world.append(element("include", {}, uri=prop.file, pose=xyz_rpy(prop.pose)))
    step = float(world.findtext("physics/max_step_size", ""))
    world.extend([robot_model(robot, step, files.urdf), overview_model(settings.table)])
    save(sdf, files.world)
    YAML().dump(bridged_topics(robot), files.bridge)
    return files


def gazebo_environment(environment: Mapping[str, str], domain: int | str) -> dict[str, str]:
    """`environment` with nothing that could lead ROS or Gazebo traffic off this machine."""
    kept = {name: value for name, value in environment.items() if name != "GZ_RELAY"}
    return local_environment(kept, domain) | {"GZ_IP": "127.0.0.1"}
