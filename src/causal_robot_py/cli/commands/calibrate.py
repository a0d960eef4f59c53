"""`causal-robot calibrate`."""

import math
import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Namespace
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import CancelledError, InputError
from causal_robot_py.core.names import DEFAULT_NAMESPACE

_OUT = Path("calibration.yaml")


def command(
    out: Annotated[Path, typer.Option(metavar="YAML", help="A new file for the result.")] = _OUT,
    external: Annotated[
        bool, typer.Option("--external", help="The camera stands apart from the robot.")
    ] = False,
    block: Annotated[int, typer.Option(min=0, metavar="ID", help="The cube to use.")] = 0,
    views: Annotated[
        int, typer.Option(min=10, max=200, metavar="N", help="Poses in which to show the cube.")
    ] = 20,
    placements: Annotated[
        int, typer.Option(min=2, max=200, metavar="N", help="Times to set it down.")
    ] = 8,
    namespace: Namespace = DEFAULT_NAMESPACE,
    as_json: AsJson = False,
) -> None:
    """Find the camera's mount, the table's height and the noise. The arm moves."""
    if out.exists():
        raise InputError(f"{out} exists already; give --out a new name")
    if not os.access(out.parent, os.W_OK):
        raise InputError(f"{out.parent} is not a folder that can be written to")
    from causal_robot_py.calibration.procedure import Procedure
    from causal_robot_py.cli.tower_run import Progress, interruption
    from causal_robot_py.files.robot import load_robot
    from causal_robot_py.files.settings import write_parameters
    from causal_robot_py.ros.calibration_rig import RemoteRig
    from causal_robot_py.ros.client import connect
    from causal_robot_py.ros.parameters import remote_settings

    with interruption() as interrupted, connect(namespace) as client:
        settings = remote_settings(client.node, "executor")
        rig = RemoteRig(client, load_robot(settings.robot), interrupted, _ask, external=external)
        found = Procedure(rig, settings, block, Progress()).run(views, placements)
    write_parameters(out, found.parameters())
    mount, sight, aim = found.mount, found.noise.perception, found.noise.placement
    x, y, z = mount.pose.position
    angle = math.degrees(2 * math.acos(min(1.0, abs(mount.pose.orientation[3]))))
    where = (
        f"at ({x:.3f}, {y:.3f}, {z:.3f})"
        if external
        else f"{angle:.2f} degrees and {math.hypot(x, y, z) * 1000:.1f} mm from where tf has it"
    )
    text = (
        f"The camera is {where}.\n"
        f"Views left out of the fit miss by {mount.residual * 1000:.2f} mm RMS, and a position at "
        f"the tower is good to {mount.doubt * 1000:.2f} mm.\n"
        f"The table is {found.table_height:.4f} m high. Sight is off by "
        f"{max(sight.sigma) * 1000:.1f} mm, and aim by {aim.sigma[0] * 1000:.1f} mm.\n"
        f"Launch with calibration:={out.resolve()}"
    )
    result = {
        "file": str(out),
        "mount": mount.pose.model_dump(),
        "table_height": found.table_height,
        "noise": found.noise.model_dump(),
        "residual": mount.residual,
        "residuals": mount.residuals.tolist(),
        "standard_error": mount.doubt,
    }
    print_result(result, text, as_json=as_json)


def _ask(request: str) -> None:
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C ends a prompt.
    try:
        typer.confirm(f"{request} Is it done?", abort=True, err=True)
    except typer.Abort as error:
        raise CancelledError("calibration was given up; `stow` tucks the arm in") from error
    finally:
        signal.signal(signal.SIGINT, handler)
