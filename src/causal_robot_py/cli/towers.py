"""What the commands that read a table of towers share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from causal_robot_py.cli.progress_bar import progress_bar

Item = TypeVar("Item")

Towers = Annotated[
    Path, typer.Argument(metavar="TOWERS.csv", help="Columns x0, y0, x1, ..., bottom block first.")
]
PerceptionNoise = Annotated[
    float,
    typer.Option(min=0, max=1, metavar="SIGMA", help="Of each block's seen x and y, in metres."),
]
THESIS_PERCEPTION_NOISE = 0.00469
THESIS_PLACEMENT_NOISE = 0.0157


def with_progress(towers: Sequence[Item]) -> Iterable[Item]:
    """The towers, with a progress bar if standard error is a terminal."""
    with progress_bar() as bar:
        yield from bar.track(towers, description="Towers")
