"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
SEED = typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seed of the random draws.")
Seed = Annotated[int, SEED]
BlockSize = Annotated[float, typer.Option(metavar="M", help="A cube's side, in metres.")]
Policy = Annotated[
    str | None, typer.Option(metavar="NAME", help="How to choose: greedy, despot or centre.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Each run leaves a new folder in here.")]
Namespace = Annotated[str, typer.Option(metavar="NAME", help="The namespace of the suite's nodes.")]
