"""Exact enumeration: a world is a cell of noise, cut wherever a draw would change inside it."""

from typing import NamedTuple

import numpy as np

from causal_robot_py.causal.variable import Array, take_worlds


class Cells(NamedTuple):
    """Cells after a cut."""

    noise: Array
    top: Array
    source: Array
    """Which cell each was cut from."""
    share: Array
    """How much of that cell it is."""


class Cuts:
    """The places where cells must be cut: for each, a cell, a column of noise and a position."""

    def __init__(self) -> None:
        self._found: Array = np.empty((3, 0))

    def __len__(self) -> int:
        return int(self._found.shape[1])

    def add(self, cells: Array, columns: Array, positions: Array) -> None:
        """Note some cuts."""
        self._found = np.hstack([self._found, [positions, columns, cells]])

    def merge(self, other: "Cuts", cell_of_row: Array) -> None:
        """Take in the cuts of a run whose rows were copies of these cells, and drop repeats."""
        if other:
            positions, columns, rows = other._found
            self.add(cell_of_row[rows.astype(int)], columns, positions)
            self._found = _distinct(self._found)

    def apply(self, noise: Array, top: Array) -> Cells:
        """Cut each cell along one column: the earliest, since later draws may hang on it."""
        positions, columns, cells = _distinct(self._found)
        columns, cells = columns.astype(int), cells.astype(int)
        earliest = columns == columns[np.searchsorted(cells, cells)]
        positions, columns, cells = positions[earliest], columns[earliest], cells[earliest]
        source = np.sort(np.concatenate([np.arange(len(noise)), cells]))
        below = cells + np.arange(len(cells))
        new_noise, new_top = take_worlds(noise, source), take_worlds(top, source)
        new_top[below, columns] = new_noise[below + 1, columns] = positions
        share = np.ones(len(source))
        for piece in (below, below + 1):
            share[piece] = (new_top[piece, columns] - new_noise[piece, columns]) / (
                top[cells, columns] - noise[cells, columns]
            )
        return Cells(new_noise, new_top, source, share)


def _distinct(cuts: Array) -> Array:
    """Sorted by cell, then column, then position, without repeats."""
    cuts = cuts[:, np.lexsort(cuts)]
    return cuts[:, np.diff(cuts, prepend=-1).any(axis=0)]
