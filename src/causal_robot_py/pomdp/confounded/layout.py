"""A grid's map: its cells, and where each move from them lands."""

import numpy as np
from numpy.typing import NDArray

MAX_SIDE = 100
START, GOAL, WALL, FIELD, FREE = "SG#m."
COLLISION = "collision"


class MapError(ValueError):
    """A fault of a map, in this row from the top."""

    def __init__(self, reason: str, row: int = 0) -> None:
        super().__init__(reason)
        self.row = row


class Layout:
    """The states are the cells that are not walls, named "x,y", and then `COLLISION`.

    x counts from the left and y from the bottom, both from 0.
    """

    def __init__(self, text: str) -> None:
        self.symbols = np.array([list(row) for row in reversed(_checked_rows(text))]).T
        """By x and y."""
        self.cells = np.argwhere(self.symbols != WALL)
        self.names = [*(f"{x},{y}" for x, y in self.cells), COLLISION]
        self.collision = len(self.cells)
        kinds = np.append(self.symbols[self.symbols != WALL], WALL)
        self.start = int(np.argmax(kinds == START))
        self.in_field, self.is_goal = kinds == FIELD, kinds == GOAL
        self.is_final = self.is_goal | (kinds == WALL)
        self._bordered = np.full(np.add(self.symbols.shape, 2), self.collision)
        self._bordered[tuple(self.cells.T + 1)] = np.arange(self.collision)
        self.shortest_path = self._moves_to_a_goal()

    def landing(self, states: NDArray[np.intp] | int, moves: NDArray[np.int64]) -> NDArray[np.intp]:
        """The states that moves of x and y lead to. Leaving the map is a collision too."""
        x, y = np.moveaxis(self.cells[states] + moves + 1, -1, 0)
        return np.asarray(self._bordered[x, y])

    def _moves_to_a_goal(self) -> int:
        straight = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
        seen = np.arange(len(self.names)) == self.collision
        frontier, moves = np.array([self.start]), 0
        while not self.is_goal[frontier].any():
            seen[frontier] = True
            beside = np.unique(self.landing(frontier[:, None], straight))
            frontier, moves = beside[~seen[beside]], moves + 1
            if not len(frontier):
                raise MapError(f"walls cut the start {START} off from every goal {GOAL}")
        return moves


def _checked_rows(text: str) -> list[str]:
    lines = [line.rstrip() for line in text.rstrip().splitlines()]
    rows = [line for line in lines if line]
    width, starts = len(rows[0]) if rows else 0, 0
    for number, row in list(enumerate(lines))[lines.index(rows[0]) if rows else 0 :]:
        if strange := [symbol for symbol in row if symbol not in (START, GOAL, WALL, FIELD, FREE)]:
            raise MapError(
                f"{strange[0]!r} is not a cell; under 'map: |' write rows of S (start), G (goal), "
                "# (wall), m (magnet's field) and . (free), with no spaces",
                number,
            )
        if len(row) != width:
            raise MapError(f"this row has {len(row)} cells, and the first has {width}", number)
        if (starts := starts + row.count(START)) > 1:
            raise MapError(f"this row has a second start {START}", number)
    if max(width, len(rows)) > MAX_SIDE:
        raise MapError(f"it is {width} x {len(rows)}, and the limit is {MAX_SIDE} x {MAX_SIDE}")
    for symbol, meaning in ((START, "start"), (GOAL, "goal")):
        if symbol not in text:
            raise MapError(f"it has no {meaning} {symbol}")
    return rows
