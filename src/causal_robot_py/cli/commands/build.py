"""`causal-robot build`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Namespace, Out, Policy, Seed
from causal_robot_py.core.names import DEFAULT_NAMESPACE

_LAST_ID = 2**31 - 1


def command(
    blocks: Annotated[
        int | None,
        typer.Option(min=2, max=100, metavar="N", help="Stop when the tower is this high."),
    ] = None,
    base: Annotated[
        int | None,
        typer.Option(min=0, max=_LAST_ID, metavar="ID", help="By default, the tallest tower's."),
    ] = None,
    block: Annotated[
        list[int] | None,
        typer.Option(
            min=0,
            max=_LAST_ID,
            metavar="ID",
            help="A block to add; repeat it, in order. By default, all in sight and reach.",
        ),
    ] = None,
    policy: Policy = None,
    wait: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the nodes.")
    ] = 15,
    namespace: Namespace = DEFAULT_NAMESPACE,
    out: Out = Path("logs"),
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Build a tower on a running system, and explain it."""
    from causal_robot_py.cli.tower_run import Progress, interruption, new_run_folder, run_tower
    from causal_robot_py.ros.client import connect
    from causal_robot_py.ros.convert import to_policy

    goal = {
        "base": -1 if base is None else base,
        "queue": block or [],
        "max_height": blocks or 0,
        "policy": to_policy(policy or "") or "",
        "seed": seed,
    }
    with interruption() as interrupted, connect(namespace) as client:
        run = run_tower(client, goal, new_run_folder(out), Progress(), interrupted, patience=wait)
    run.print(as_json=as_json)
