"""`causal-robot survey`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Seed
from causal_robot_py.cli.output import print_result


def command(
    grid: Annotated[str, typer.Argument(metavar="MAP", help="gridworld, or a grid's YAML file.")],
    out: Annotated[Path, typer.Option(metavar="CSV", help="A new file for the rows.")],
    rows: Annotated[int, typer.Option(metavar="N", help="How many moves.")] = 800_000,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Simulate a site survey of a grid, for learn-transitions."""
    from causal_robot_py.pomdp.confounded.grid_file import load_grid
    from causal_robot_py.pomdp.confounded.survey import simulate_survey, write_survey

    write_survey(simulate_survey(load_grid(grid), rows, seed), out)
    print_result({"rows": rows, "out": str(out)}, f"Wrote {rows:,} rows to {out}.", as_json=as_json)
