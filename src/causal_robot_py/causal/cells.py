"""Exact enumeration: a world is a cell of noise, cut wherever a draw would change inside it."""

from typing import NamedTuple

import numpy as np

from causal_robot_py.causal.variable import Array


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
        self._found: list[Array] = []

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, cells: Array, columns: Array, positions: Array) -> None:
        """Note some cuts."""
        if len(cells):
            self._found.append(_distinct(np.stack([positions, columns, cells])))

    def merge(self, other: "Cuts", cell_of_row: Array) -> None:
        """Take in the cuts of a run whose rows were copies of these cells."""
        for positions, columns, rows in other._found:
            self.add(cell_of_row[rows.astype(int)], columns, positions)

    def apply(self, noise: Array, top: Array, most: int) -> Cells | None:
        """Cut each cell along one column, or give up if that would make more than `most` cells.

        The column is the earliest, since later draws may hang on it.
        """
        positions, columns, cells = _distinct(np.hstack(self._found))
        columns, cells = columns.astype(int), cells.astype(int)
        earliest = columns == columns[np.searchsorted(cells, cells)]
        positions, columns, cells = positions[earliest], columns[earliest], cells[earliest]
        if len(noise) + len(cells) > most:
            return None
        source = np.sort(np.concatenate([np.arange(len(noise)), cells]))
        below = cells + np.arange(len(cells))
        new_noise, new_top = noise[source], top[source]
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
