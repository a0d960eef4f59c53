"""A variable of a network, and how its values become states."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.data import Data

Array = NDArray[Any]
Values = Mapping[str, Array]
"""By variable: its numbers, or the places of its labels."""
Binning = Literal["width", "count"]

UNSEEN = -1
"""The state of a value that is like none that the variable was learned from."""

_FEW_WHOLE_NUMBERS = 10
_LEEWAY = 0.25
"""A number may lie beyond the outermost bin by this share of the bin's width."""


class Variable(Data):
    """Its states are bins if it has `edges`, and otherwise just labels."""

    name: str
    labels: tuple[str, ...]
    edges: tuple[float, ...] = ()
    unit: str = ""
    flag: bool = False
    """Whether the labels mean false and true, in that order."""

    @property
    def centres(self) -> Array:
        """A value for each state."""
        edges = np.array(self.edges)
        return (edges[:-1] + edges[1:]) / 2 if self.edges else np.arange(len(self.labels))

    def states(self, values: Array) -> Array:
        """Each value's state, or `UNSEEN`."""
        if not self.edges:
            return values.astype(np.int8, copy=False)
        edges, states = self.edges, np.zeros(len(values), np.int8)
        for edge in edges[1:-1]:  # Quicker than a search, for so few.
            states += values >= edge
        low = edges[0] - _LEEWAY * (edges[1] - edges[0])
        high = edges[-1] + _LEEWAY * (edges[-1] - edges[-2])
        states[(values < low) | (values > high)] = UNSEEN
        return states

    def spoken(self, value: float) -> str:
        """A value as a sentence would give it."""
        if not self.edges:
            return self.labels[int(value)]
        return f"{100 * value:.3g} cm" if self.unit == "m" else f"{value:.3g} {self.unit}".strip()


class Column(NamedTuple):
    """The values of one variable in a table, before any bins are chosen."""

    name: str
    values: Array
    labels: tuple[str, ...] = ()
    unit: str = ""
    flag: bool = False

    def variable(self, bins: int, binning: Binning = "width") -> Variable:
        """Numbers get bins of equal width or count, unless they take only a few values."""
        if self.labels:
            return Variable(name=self.name, labels=self.labels, flag=self.flag)
        if (levels := self.levels(bins)) is not None:
            middles = (levels[:-1] + levels[1:]) / 2
            edges = np.r_[2 * levels[0] - middles[0], middles, 2 * levels[-1] - middles[-1]]
            labels = [f"{level:.12g}" for level in levels]
        else:
            edges = np.linspace(self.values.min(), self.values.max(), bins + 1)
            if binning == "count":
                edges = np.unique(np.quantile(self.values, np.linspace(0, 1, bins + 1)))
            labels = [f"bin{place}" for place in range(1, len(edges))]
        return Variable(name=self.name, labels=(*labels,), edges=edges.tolist(), unit=self.unit)

    def levels(self, bins: int) -> Array | None:
        """Its different numbers, if they are so few that each can be a state."""
        for values in (self.values[:1000], self.values):
            levels = np.unique(values)
            if len(levels) > max(bins, _FEW_WHOLE_NUMBERS if (levels % 1 == 0).all() else 0):
                return None
        return levels
