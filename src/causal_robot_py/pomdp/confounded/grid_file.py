"""Reading and writing a grid's YAML file."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, SequenceNode
from ruamel.yaml.scalarstring import LiteralScalarString

from causal_robot_py.core.data import describe_invalid
from causal_robot_py.core.errors import InputError
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.yaml_file import read_yaml
from causal_robot_py.pomdp.confounded.grid import FORMAT_VERSION, Grid

GRIDWORLD = "gridworld"


def is_grid(name: str) -> bool:
    """Whether a model's name is that of a grid."""
    return name == GRIDWORLD or name.lower().endswith((".yaml", ".yml"))


def load_grid(name: str | Path) -> Grid:
    """The Confounded GridWorld, or the grid in a file.

    load_grid("gridworld")
    load_grid("warehouse.yaml")
    """
    if not is_grid(str(name)):
        raise InputError(f"a grid is {GRIDWORLD} or a .yaml file; got {str(name)!r}")
    built_in = resource_folder("config") / "grids" / f"{GRIDWORLD}.yaml"
    path = built_in if name == GRIDWORLD else Path(name).expanduser()
    try:
        return Grid.model_validate(read_yaml(path))
    except ValidationError as error:
        fault = error.errors()[0]
        row = getattr(fault.get("ctx", {}).get("error"), "row", 0)
        line = _line_of(path, fault["loc"] or ["map"], row)
        raise InputError(f"{path}, line {line}: {describe_invalid(error)}") from error


def save_grid(grid: Grid, path: Path) -> None:
    """Write a file that `load_grid` reads."""
    head = {"format_version": FORMAT_VERSION, "map": LiteralScalarString(grid.map)}
    rest = grid.model_dump(mode="json", exclude=set(head), exclude_unset=True)
    yaml = YAML()
    yaml.default_flow_style, yaml.width = None, 250
    yaml.dump(head | rest, path)


def _line_of(path: Path, keys: Sequence[int | str], row: int) -> int:
    """Where the value under these keys stands, or as near as the keys lead."""
    node, line = YAML(typ="safe", pure=True).compose(path.read_bytes()), 0
    for key in keys:
        if isinstance(node, MappingNode):
            entries = {name.value: (name, value) for name, value in node.value}
        elif isinstance(node, SequenceNode):
            entries = {str(place): (item, item) for place, item in enumerate(node.value)}
        else:
            break
        if str(key) not in entries:
            break
        label, node = entries[str(key)]
        line = label.start_mark.line + (1 + row if getattr(node, "style", "") == "|" else 0)
    return line + 1
