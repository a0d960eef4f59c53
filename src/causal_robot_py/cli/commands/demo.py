"""`causal-robot demo`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import SEED, AsJson, Out, Policy

_START_SECONDS = 180


def command(
    robot: Annotated[
        str | None, typer.Option(metavar="NAME", help="tiago (the default), hsr, or a path.")
    ] = None,
    blocks: Annotated[
        int | None, typer.Option(metavar="N", help="The tower's height, 2 to 6; by default 3.")
    ] = None,
    policy: Policy = None,
    placement_error: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="Make each block slip by this many metres at release."),
    ] = None,
    console: Annotated[
        bool, typer.Option("--console", help="Drive the robot from a web page, until Ctrl-C.")
    ] = False,
    params_file: Annotated[
        Path | None, typer.Option(metavar="YAML", help="Settings; options override them.")
    ] = None,
    out: Out = Path("logs"),
    seed: Annotated[int | None, SEED] = None,
    as_json: AsJson = False,
) -> None:
    """Build a tower with the embedded robot, record it and explain it."""
    from causal_robot_py.bringup.preflight import simulation_settings
    from causal_robot_py.bringup.simulation import run_simulation
    from causal_robot_py.cli import tower_run

    options = {
        "robot": robot,
        "policy": policy,
        "sim.blocks": blocks,
        "sim.seed": seed,
        "sim.placement_error": placement_error,
    }
    settings = simulation_settings(params_file, options)
    goal = {"base": 0, "queue": range(1, settings.sim.blocks), "seed": settings.sim.seed}
    folder, progress = tower_run.new_run_folder(out), tower_run.Progress()
    with tower_run.interruption() as interrupted, run_simulation(settings, folder) as simulation:
        progress(f"starting the nodes on ROS domain {simulation.domain}, in {folder}")
        # ROS reads the environment as it loads, so it must not load before it is isolated.
        from causal_robot_py.ros.client import connect

        with connect() as client:
            waiting = (interrupted, _START_SECONDS, simulation.supervisor.check)
            if console:
                announce = partial(typer.echo, err=as_json)
                tower_run.run_console(client, announce, *waiting, seed=settings.sim.seed)
                run = tower_run.last_run(client)
            else:
                run = tower_run.run_tower(client, goal, folder, progress, *waiting)
    run.print(as_json=as_json)
