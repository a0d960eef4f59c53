"""`causal-robot doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Namespace
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.names import DEFAULT_NAMESPACE


def command(
    robot: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the running executor's.")
    ] = None,
    params_file: Annotated[
        Path | None, typer.Option(metavar="YAML", help="By default, the running executor's.")
    ] = None,
    look: Annotated[
        bool, typer.Option("--look", help="First move the arm clear and aim the head.")
    ] = False,
    namespace: Namespace = DEFAULT_NAMESPACE,
    as_json: AsJson = False,
) -> None:
    """Check a live system, and say what to fix. It exits 1 if anything needs fixing."""
    from causal_robot_py.bringup.preflight import checked_settings
    from causal_robot_py.cli.tower_run import Progress, interruption
    from causal_robot_py.ros.client import connect
    from causal_robot_py.ros.doctor.examination import examine

    settings = checked_settings(params_file, {"robot": robot}) if robot or params_file else None
    with connect(namespace) as client:
        if look:
            with interruption() as interrupted:
                for pose in ("ready", "look"):
                    client.move(pose, interrupted, Progress())
        findings = list(examine(client, settings))
    healthy = all(finding.ok for finding in findings)
    lines = [
        f"ok    {f.check}: {f.detail}" if f.ok else f"FAIL  {f.check}: {f.detail}\n      {f.fix}"
        for f in findings
    ]
    result = {"ok": healthy, "checks": [finding._asdict() for finding in findings]}
    print_result(result, "\n".join(lines), as_json=as_json)
    if not healthy:
        raise typer.Exit(1)
