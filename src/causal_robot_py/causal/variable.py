"""What is known of one variable of a model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causal_robot_py.core.errors import InputError

Array = NDArray[Any]
Values = dict[str, Array]
"""By variable, its value in each world: an array of shape (worlds, *variable.shape)."""
Assignment = Mapping[str, ArrayLike]
"""By variable, one value: evidence, or an intervention."""
Kind = Literal["equation", "finite", "count", "continuous"]


def flat(values: Array) -> Array:
    """One row a world."""
    return values.reshape(len(values), math.prod(values.shape[1:]))


def take_worlds(noise: Array, rows: Array) -> Array:
    """Rows of noise, stored by column, since each variable reads only its own."""
    return noise.T.take(rows, axis=1).T


@dataclass(frozen=True)
class Variable:
    """A `pyro.sample` or `pyro.deterministic` site."""

    name: str
    kind: Kind
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    parents: frozenset[str]
    """All its parents. Past a call to NumPy, some that it ignores may be among them."""
    columns: slice
    """Where its own noise lies in a world's row of noise. An equation has none."""
    levels: int
    """A finite draw takes the values 0 to `levels` - 1."""
    tolerance: Array | float = 0.0
    """By component, the rounding error of a value of the usual size."""
    rounding: float = 0.0
    """The relative rounding error of any value."""

    @property
    def size(self) -> int:
        """The number of components."""
        return math.prod(self.shape)

    def close(self, first: Array, second: Array | float) -> Array:
        """Which components differ by no more than rounding."""
        agree = np.asarray(first == second)
        if self.kind != "finite" and self.dtype.kind == "f":
            with np.errstate(invalid="ignore"):
                agree |= abs(first - second) < self.tolerance + self.rounding * np.abs(second)
        return agree

    def same(self, first: Array, second: Array) -> Array:
        """In which worlds two values agree in every component."""
        return np.asarray(flat(self.close(first, second)).all(axis=1))

    def parse(self, value: ArrayLike) -> Array:
        """A caller's value as finite numbers of this variable's shape."""
        try:
            numbers = np.asarray(value)
        except ValueError:
            numbers = np.asarray(None)
        if numbers.dtype.kind not in "biuf" or not np.isfinite(numbers).all():
            raise InputError(f"{self.name!r} takes finite numbers; got {value!r:.60}")
        if numbers.size != self.size or (numbers.ndim > 1 and numbers.shape != self.shape):
            raise InputError(f"{self.name!r} has shape {self.shape}; got shape {numbers.shape}")
        return numbers.reshape(self.shape).astype(float)

    def misfit(self, value: Array) -> str | None:
        """Why the variable cannot hold this value, if it cannot."""
        levels = 2 if self.dtype.kind == "b" else self.levels
        if levels and not ((value >= 0) & (value < levels) & (value % 1 == 0)).all():
            return f"{self.name!r} takes whole numbers from 0 to {levels - 1}; got {value}"
        if (self.dtype.kind != "f" or self.kind == "count") and (value % 1 != 0).any():
            return f"{self.name!r} takes whole numbers; got {value}"
        return None

    def setting(self, value: ArrayLike) -> Array:
        """A value that the variable can be set to."""
        numbers = self.parse(value)
        if reason := self.misfit(numbers):
            raise InputError(reason)
        return numbers.astype(self.dtype)
