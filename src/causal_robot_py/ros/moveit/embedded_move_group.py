"""A `move_group` for the embedded robot, which has no maker to supply one.

python -m causal_robot_py.ros.moveit.embedded_move_group tiago
"""

import os
import sys
from posixpath import split

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros.moveit import configuration

_PACKAGE = "moveit_ros_move_group"


def main(robot_name: str, *ros_arguments: str) -> None:
    """Become `move_group`, so that signals reach it and nothing is left when it ends."""
    robot = load_robot(robot_name)
    prefix = configuration.package_folder(_PACKAGE, "move_group").parents[1]
    program = str(prefix / "lib" / _PACKAGE / "move_group")
    namespace, name = split(robot.moveit.move_group)
    remaps = (
        f"__ns:={namespace}",
        f"move_group:__node:={name}",
        f"joint_states:={robot.joint_states}",
    )
    with configuration.parameter_file(configuration.move_group_parameters(robot)) as path:
        kept = os.open(path, os.O_RDONLY)
    os.set_inheritable(kept, True)
    options = ["--params-file", f"/dev/fd/{kept}", *(word for r in remaps for word in ("-r", r))]
    os.execv(program, [program, "--ros-args", *options, "--", *ros_arguments])


if __name__ == "__main__":
    try:
        main(*sys.argv[1:] or ["tiago"])
    except CausalRobotError as error:
        sys.exit(str(error))
