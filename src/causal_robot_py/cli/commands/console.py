"""`causal-robot console`."""

from typing import Annotated

import typer

from causal_robot_py.cli.options import Namespace, Seed
from causal_robot_py.core.names import DEFAULT_NAMESPACE


def command(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="By default, any that is free.")
    ] = 0,
    wait: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the nodes.")
    ] = 15,
    namespace: Namespace = DEFAULT_NAMESPACE,
    seed: Seed = 0,
) -> None:
    """Serve the operator's web page for a running system, until Ctrl-C."""
    from causal_robot_py.cli.tower_run import interruption, run_console
    from causal_robot_py.ros.client import connect

    with interruption() as interrupted, connect(namespace) as client:
        run_console(client, typer.echo, interrupted, wait, port=port, seed=seed)
