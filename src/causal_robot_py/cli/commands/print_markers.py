"""`causal-robot print-markers`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.block_options import (
    BlocksFile,
    CubeSize,
    Dictionary,
    MarkerSize,
    block_set,
)
from causal_robot_py.cli.options import AsJson
from causal_robot_py.cli.output import print_result

_USUAL_COUNT = 6


def command(
    blocks: Annotated[
        int | None,
        typer.Option(
            min=1, max=100, metavar="N", help="How many cubes: all in blocks.sizes, or else 6."
        ),
    ] = None,
    paper: Annotated[str, typer.Option(metavar="NAME", help="a4 or letter.")] = "a4",
    out: Annotated[Path, typer.Option(metavar="PDF", help="Where to write.")] = Path("markers.pdf"),
    params_file: BlocksFile = None,
    dictionary: Dictionary = None,
    block_size: CubeSize = None,
    marker_size: MarkerSize = None,
    as_json: AsJson = False,
) -> None:
    """Write the cubes' faces as a PDF at true size, with rulers to check the printer."""
    from causal_robot_py.perception.sheets import write_sheets

    cubes = block_set(params_file, dictionary, block_size, marker_size)
    count = blocks or len(cubes.sizes) or _USUAL_COUNT
    pages = write_sheets(out, cubes, count, paper)
    result = {"pdf": str(out), "pages": pages, "blocks": count}
    text = f"wrote {out} (blocks: {count}, pages: {pages}); print it at 100% and check the rulers"
    print_result(result, text, as_json=as_json)
