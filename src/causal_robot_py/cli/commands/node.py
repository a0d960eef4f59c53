"""`causal-robot node`."""

from typing import Annotated

import typer


def command(
    name: Annotated[str, typer.Argument(help="Such as perception or executor.")],
    ros_arguments: Annotated[list[str] | None, typer.Argument(help="After --.")] = None,
) -> None:
    """Run one node, as the launch files and the demo do."""
    from importlib import import_module

    from causal_robot_py.bringup.nodes import NODES
    from causal_robot_py.core.errors import InputError

    if name not in NODES:
        raise InputError(f"there is no node {name!r}; the nodes are {', '.join(sorted(NODES))}")

    from causal_robot_py.ros.node import run

    module = import_module(f"causal_robot_py.ros.nodes.{name}")
    run(getattr(module, f"{name.capitalize()}Node"), name, ros_arguments or [])
