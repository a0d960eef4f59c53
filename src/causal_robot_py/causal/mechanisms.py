"""Each distribution as a function of its parameters and of noise that is its own.

Holding that noise fixed while the parameters change is what makes a counterfactual. A continuous
draw keeps its quantile, stored as a standard normal score. A discrete draw keeps a uniform number,
and takes the value whose stretch of the cumulative distribution holds it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from scipy.special import ndtr, ndtri
from torch import distributions

from causal_robot_py.causal.variable import Array, Kind
from causal_robot_py.core.errors import InputError

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
_TINY = 1e-16

# By torch's name: SciPy's name, the parameters to read, and SciPy's arguments from them.
_FAMILIES: dict[str, tuple[str, str, Callable[..., tuple[Any, ...]]]] = {
    "Beta": ("beta", "concentration1 concentration0", lambda a, b: (a, b)),
    "Cauchy": ("cauchy", "loc scale", lambda loc, scale: (loc, scale)),
    "Exponential": ("expon", "rate", lambda rate: (0, 1 / rate)),
    "Gamma": ("gamma", "concentration rate", lambda a, rate: (a, 0, 1 / rate)),
    "HalfNormal": ("halfnorm", "scale", lambda scale: (0, scale)),
    "Laplace": ("laplace", "loc scale", lambda loc, scale: (loc, scale)),
    "LogNormal": ("lognorm", "loc scale", lambda loc, scale: (scale, 0, np.exp(loc))),
    "Poisson": ("poisson", "rate", lambda rate: (rate,)),
    "StudentT": ("t", "df loc scale", lambda df, loc, scale: (df, loc, scale)),
    "Uniform": ("uniform", "low high", lambda low, high: (low, high - low)),
    "Weibull": ("weibull_min", "concentration scale", lambda c, scale: (c, 0, scale)),
}


def _scipy_family(name: str) -> Any:
    from scipy import stats  # Slow to import, and most models do without.

    return getattr(stats, name)


def _normal_log_density(score: Array, scale: Array, free: Array) -> Array:
    return np.where(free, 0, -0.5 * score**2 - np.log(scale, dtype=float) - _LOG_ROOT_TWO_PI)


class Mechanism:
    """Arrays have one row a world, and parameters broadcast against them."""

    kind: Kind = "continuous"
    levels = 0
    dtype: np.dtype[Any]

    def _view(self, parameter: torch.Tensor) -> Array:
        numbers: Array = parameter.detach().numpy()
        self.dtype = numbers.dtype
        return numbers

    def _read(self, parameter: torch.Tensor) -> Array:
        return np.asarray(self._view(parameter), dtype=float)

    def value(self, noise: Array) -> Array:
        """The draw that this noise gives."""
        raise NotImplementedError


class Continuous(Mechanism):
    """A draw with a density."""

    def abduct(self, seen: Array, noise: Array) -> tuple[Array, Array]:
        """The noise that gives `seen`, and the log density. Where `seen` is NaN, noise stays."""
        raise NotImplementedError


class Discrete(Mechanism):
    """A draw of whole numbers."""

    def stretch(self, seen: Array) -> tuple[Array, Array]:
        """The noise from which, and up to which, the draw is `seen`."""
        raise NotImplementedError


class _Normal(Continuous):
    def __init__(self, normal: Any) -> None:
        self.mean, self.scale = self._view(normal.loc), self._view(normal.scale)

    def value(self, noise: Array) -> Array:
        value: Array = self.scale * noise
        value += self.mean
        return value

    def abduct(self, seen: Array, noise: Array) -> tuple[Array, Array]:
        free = np.isnan(seen)
        noise = np.where(free, noise, (seen - self.mean) / self.scale)
        return noise, _normal_log_density(noise, self.scale, free)


class _MultivariateNormal(Continuous):
    def __init__(self, normal: Any) -> None:
        self.mean, self.factor = self._read(normal.loc), self._read(normal.scale_tril)

    def value(self, noise: Array) -> Array:
        return np.asarray(self.mean + np.einsum("...ij,...j->...i", self.factor, noise))

    def abduct(self, seen: Array, noise: Array) -> tuple[Array, Array]:
        free, noise = np.isnan(seen), noise.copy()
        scale = np.diagonal(self.factor, axis1=-2, axis2=-1)
        for axis in range(noise.shape[-1]):
            noise[..., axis] += np.where(free, 0, (seen - self.value(noise)) / scale)[..., axis]
        return noise, _normal_log_density(noise, scale, free)


class _FromScipy(Mechanism):
    def __init__(self, distribution: Any) -> None:
        family, parameters, convert = _FAMILIES[type(distribution).__name__]
        self.family = _scipy_family(family)
        self.arguments = convert(
            *(self._read(getattr(distribution, name)) for name in parameters.split())
        )

    def _quantile(self, share: Array) -> Array:
        return np.asarray(self.family.ppf(share.clip(_TINY, 1 - _TINY), *self.arguments))


class _Quantile(_FromScipy, Continuous):
    def value(self, noise: Array) -> Array:
        return self._quantile(ndtr(noise))

    def abduct(self, seen: Array, noise: Array) -> tuple[Array, Array]:
        free = np.isnan(seen)
        score = ndtri(np.clip(self.family.cdf(seen, *self.arguments), _TINY, 1 - _TINY))
        density = self.family.logpdf(seen, *self.arguments)
        return np.where(free, noise, score), np.where(free, 0, density)


class _Count(_FromScipy, Discrete):
    kind = "count"

    def value(self, noise: Array) -> Array:
        return self._quantile(noise)

    def stretch(self, seen: Array) -> tuple[Array, Array]:
        return self.family.cdf(seen - 1, *self.arguments), self.family.cdf(seen, *self.arguments)


class Finite(Discrete):
    """A draw from a table of chances."""

    kind = "finite"

    def __init__(self, distribution: Any) -> None:
        chances = self._read(distribution.probs)
        # A Bernoulli's 1 comes first, next to zero, where floats can resolve a rare fault.
        self.reversed = isinstance(distribution, distributions.Bernoulli)
        if self.reversed:
            self.edges = chances[..., None]
        else:
            if isinstance(distribution, distributions.Binomial):
                trials = self._read(distribution.total_count)[..., None]
                counts = np.arange(trials.max() + 1)
                chances = _scipy_family("binom").pmf(counts, trials, chances[..., None])
            else:
                self.dtype = np.dtype(np.int64)
            total = chances.cumsum(axis=-1)
            self.edges = total[..., :-1] / total[..., -1:]
        self.levels = self.edges.shape[-1] + 1

    def value(self, noise: Array) -> Array:
        """The draw that this noise gives."""
        if self.reversed:
            return noise < self.edges[..., 0]
        return np.asarray((self.edges <= noise[..., None]).sum(axis=-1))

    def stretch(self, seen: Array) -> tuple[Array, Array]:
        """The noise from which, and up to which, the draw is `seen`."""
        before = np.arange(self.levels - 1) < (1 - seen if self.reversed else seen)[..., None]
        return (
            np.where(before, self.edges, 0).max(axis=-1, initial=0),
            np.where(before, 1, self.edges).min(axis=-1, initial=1),
        )


_MECHANISMS: dict[str, Callable[[Any], Mechanism]] = {
    **dict.fromkeys(_FAMILIES, _Quantile),
    **dict.fromkeys(["Bernoulli", "Binomial", "Categorical"], Finite),
    "MultivariateNormal": _MultivariateNormal,
    "Normal": _Normal,
    "Poisson": _Count,
}


def mechanism_of(name: str, distribution: Any) -> Mechanism:
    """The mechanism behind a `pyro.sample` site."""
    while isinstance(distribution, distributions.Independent):
        distribution = distribution.base_dist
    family = type(distribution).__name__
    if family not in _MECHANISMS:
        known = ", ".join(sorted(_MECHANISMS))
        raise InputError(f"{name!r} is drawn from {family}; a model may draw from {known}")
    return _MECHANISMS[family](distribution)
