"""Putting other commands where `launch` and a shell look for Gazebo's and ROS's programs."""

import os
import shlex
from pathlib import Path

LAUNCH_FILE = Path(__file__).resolve().parents[2] / "launch" / "gazebo.launch.py"


def install_programs(prefix, commands):
    """Make each `program` or `package/program` run its command. Returns the variables to set."""
    index = prefix / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    folders = []
    for name, command in commands.items():
        script = prefix / "lib" / name
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        script.chmod(0o755)
        folders.append(script.parent)
        if "/" in name:
            (index / script.parent.name).touch()
    return {
        name: os.pathsep.join([*map(str, first), *filter(None, [os.getenv(name)])])
        for name, first in (("PATH", folders), ("AMENT_PREFIX_PATH", [prefix]))
    }
