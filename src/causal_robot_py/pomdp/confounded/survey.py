"""A site survey: moves of a robot left to its reflexes, with the confounder measured."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from causal_robot_py.files.table import CsvTable, read_table
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.confounded.dynamics import ACTIONS, HEADING_ERRORS, MOVES, SLIPS
from causal_robot_py.pomdp.confounded.grid import Grid

MAX_ROWS = 5_000_000
_BATCH = 200_000
_COLUMNS = ("in_field", "heading_error", "action", "dx", "dy")


class Survey(NamedTuple):
    """A row for each move. Heading errors and actions are indices into their names."""

    in_field: Array
    heading_error: Array
    action: Array
    move: Array

    def counts(self) -> Array:
        """How many rows there are of each field, heading error, action and slip."""
        slip_of = np.zeros((len(ACTIONS), 3, 3), dtype=int)
        for heading, moves in enumerate(MOVES):
            slip_of[heading][tuple(moves.T + 1)] = np.arange(len(SLIPS))
        heading = (self.action + self.heading_error) % len(ACTIONS)
        slip = slip_of[(heading, *self.move.T + 1)]
        shape = 2, len(HEADING_ERRORS), len(ACTIONS), len(SLIPS)
        kinds = np.ravel_multi_index((self.in_field, self.heading_error, self.action, slip), shape)
        return np.bincount(kinds, minlength=math.prod(shape)).reshape(shape)


def simulate_survey(grid: Grid, rows: int, seed: int = 0, share_in_field: float = 0.5) -> Survey:
    """Draw moves from the map's causal model, with that share in the field if there is one."""
    from causal_robot_py.causal import limits  # These bring in torch.
    from causal_robot_py.causal.abduction import abduct
    from causal_robot_py.causal.model import CausalModel
    from causal_robot_py.pomdp.confounded.grid_scm import GridStep

    limits.require_within("rows", rows, 1, MAX_ROWS)
    model = CausalModel(GridStep(grid, share_in_field * grid.layout.in_field.any()))
    batches = []
    for first in range(0, rows, _BATCH):
        worlds = abduct(model, samples=_BATCH, seed=seed * MAX_ROWS + first)
        _, (values,) = worlds.draw(min(_BATCH, rows - first)).simulate({})
        batches.append([values[name] for name in Survey._fields])
    return Survey(*map(np.concatenate, zip(*batches, strict=True)))


def write_survey(survey: Survey, path: Path) -> None:
    """Write the CSV file that `read_survey` reads. It must be new: a real survey is costly."""
    errors, actions = np.take(HEADING_ERRORS, survey.heading_error), np.take(ACTIONS, survey.action)
    columns = (column.tolist() for column in (survey.in_field, errors, actions, *survey.move.T))
    with path.open("x") as file:
        file.write("in_field,heading_error (deg),action,dx,dy\n")
        file.writelines(map("{},{},{},{},{}\n".format, *columns))


def read_survey(path: Path) -> Survey:
    """Heading errors are rounded to quarter turns, and may be left empty outside the field."""
    table = read_table(path, required=_COLUMNS)
    in_field, angles = table.flags("in_field"), table.angles("heading_error", gaps=True)
    _refuse(table, "heading_error", in_field & np.isnan(angles), "a number in the field")
    turns = np.rint(np.nan_to_num(angles) / (np.pi / 2)) % len(HEADING_ERRORS)
    _refuse(table, "heading_error", ~in_field & (turns != 0), "about 0 outside the field")

    labels, codes = table.categories("action")
    places: dict[str, int] = {name: place for place, name in enumerate(ACTIONS)}
    actions = np.array([places.get(label.upper(), -1) for label in labels])[codes]
    _refuse(table, "action", actions < 0, f"one of {', '.join(ACTIONS)}")

    move = np.stack([table.numbers("dx"), table.numbers("dy")])
    for name, cells in zip(("dx", "dy"), move, strict=True):
        _refuse(table, name, ~np.isin(cells, (-1, 0, 1)), "-1, 0 or 1 cells")
    return Survey(in_field.astype(int), turns.astype(int), actions, move.T.astype(int))


def _refuse(table: CsvTable, name: str, wrong: Array, expected: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise table.fault(row, f"{name} must be {expected}; got {table.texts(name)[row]!r:.40}")
