"""`causal-robot learn-transitions`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import InputError


def command(
    csv: Annotated[Path, typer.Argument(metavar="CSV", help="A survey of a grid robot's moves.")],
    map_name: Annotated[
        str, typer.Option("--map", metavar="MAP", help="gridworld, or a grid's YAML file.")
    ] = "gridworld",
    out: Annotated[
        Path | None, typer.Option(metavar="YAML", help="Save the map with what was learned.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn how a grid robot slips, and what a magnet does to it, from a survey."""
    from causal_robot_py.pomdp.confounded.grid_file import is_grid, load_grid, save_grid
    from causal_robot_py.pomdp.confounded.survey import read_survey

    if out and not is_grid(str(out)):
        raise InputError(f"--out must end in .yaml, by which `plan` knows a grid; got {out}")
    if out and out.resolve() == Path(map_name).expanduser().resolve():
        raise InputError(f"--out would replace the map {map_name}; give it another name")
    grid, counts = load_grid(map_name), read_survey(csv).counts()
    if grid.layout.in_field.any() and not counts[1].any():
        raise InputError(f"{map_name} has a magnet's field, and {csv} has no row from inside it")
    from causal_robot_py.pomdp.confounded.learning import divergence, learn_dynamics  # Slow.

    learned = learn_dynamics(counts)
    if out:
        save_grid(grid.model_copy(update={"learned": learned}), out)
    tallies = counts.sum(axis=-1)
    rows, fewest, kl = int(counts.sum()), int(tallies[tallies > 0].min()), divergence(grid, learned)
    errors = {each.heading_error: each.chance for each in learned.magnet}
    lines = [
        f"Learned from {rows:,} rows; the rarest action and heading error has {fewest:,}.",
        *(f"P(heading error = {error}) = {p:.4f} in the field" for error, p in errors.items()),
        f"KL divergence from the dynamics that {map_name} states: {kl:.2g}",
        f"Saved to {out}." if out else "Not saved; --out names a file for it.",
    ]
    result = {
        "rows": rows,
        "fewest_rows": fewest,
        "heading_errors": errors,
        "kl": kl,
        "out": out and str(out),
    }
    print_result(result, "\n".join(lines), as_json=as_json)
