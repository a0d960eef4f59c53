"""The options that describe the cubes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from causal_robot_py.core.scene import BlockSet

BlocksFile = Annotated[
    Path | None, typer.Option(metavar="YAML", help="Settings, of which `blocks` is read.")
]
Dictionary = Annotated[
    str | None, typer.Option(metavar="NAME", help="The markers' OpenCV dictionary: DICT_4X4_50.")
]
CubeSize = Annotated[
    float | None, typer.Option(metavar="M", help="A cube's side, in metres: 0.075.")
]
MarkerSize = Annotated[
    float | None,
    typer.Option(metavar="M", help="The side of a marker's black square, in metres: 0.05625."),
]


def block_set(
    params_file: Path | None, dictionary: str | None, size: float | None, marker_size: float | None
) -> "BlockSet":
    """The defaults, then the file, then each option that was given."""
    from causal_robot_py.core.scene import BlockSet
    from causal_robot_py.files.settings import Settings, read_parameters

    saved = Settings.from_parameters(read_parameters(params_file) if params_file else {}).blocks
    options = {"dictionary": dictionary, "size": size, "marker_size": marker_size}
    given = {name: value for name, value in options.items() if value is not None}
    return BlockSet.model_validate(saved.model_dump() | given)
