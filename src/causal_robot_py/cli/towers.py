"""What the commands that read a table of towers share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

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
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(towers, "Towers", console=console, transient=True, disable=not console.is_terminal)
