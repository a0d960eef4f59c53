"""`causal-robot stow`."""

from causal_robot_py.cli.options import AsJson, Namespace
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.names import DEFAULT_NAMESPACE


def command(namespace: Namespace = DEFAULT_NAMESPACE, as_json: AsJson = False) -> None:
    """Put down any block in the hand, and tuck the arm in."""
    from causal_robot_py.cli.tower_run import Progress, interruption
    from causal_robot_py.ros.client import connect

    with interruption() as interrupted, connect(namespace) as client:
        client.move("stow", interrupted, Progress())
    print_result({"pose": "stow"}, "The arm is stowed.", as_json=as_json)
