"""The causal model of one placement (thesis 5.4.2).

    tower   = what was seen - perception error
    landing = aim + placement error
    margin  = physics(tower, landing)

Each error is a Pyro site. The aim is set by intervention, for many candidates on the same draws.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyro
import torch
from pyro.distributions.torch import MultivariateNormal
from scipy.special import ndtri

from causal_robot_py.causal.handler import Handler
from causal_robot_py.causal.mechanisms import mechanism_of
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.scene import Block
from causal_robot_py.physics.engine import engine_for
from causal_robot_py.physics.statics import Array, Margins, Statics

MAX_ROLLOUT_SAMPLES = 50
"""PyBullet takes milliseconds for each world, so it gets no more than the thesis gave it."""
_LEAST_STANDING = 30
_JITTER = 1e-18 * np.eye(2)
"""Gives an error of zero a Cholesky factor."""
_NO_NOISE = 1e-16
_CLASH = 23.0
"""The squared Mahalanobis distance that two honest estimates pass once in 100,000 times."""


class Normal(NamedTuple):
    """A Gaussian along the table, or with a leading axis one for each block."""

    mean: Array
    covariance: Array

    @classmethod
    def stack(cls, normals: Sequence["Normal"]) -> "Normal":
        """Independent Gaussians, as one."""
        return cls(*map(np.array, zip(*normals, strict=True)))

    def sample(self, name: str) -> torch.Tensor:
        """A Pyro site with this distribution."""
        factor = torch.from_numpy(np.linalg.cholesky(self.covariance))
        normal = MultivariateNormal(
            torch.from_numpy(self.mean), scale_tril=factor, validate_args=False
        )
        return pyro.sample(name, normal.to_event())

    def draw(self, samples: int, seed: int) -> Array:
        """Even draws of that site, one a row."""
        draws = _EvenDraws("error", samples, self.mean.size, seed)
        return draws.execute(lambda: self.sample("error"))["error"]

    def agrees_with(self, other: "Normal") -> bool:
        """Whether both could be estimates of one point."""
        apart = self.mean - other.mean
        return bool(apart @ np.linalg.solve(self.covariance + other.covariance, apart) < _CLASH)

    def fused_with(self, others: Sequence["Normal"]) -> "Normal":
        """The estimate from this and from those of the others that agree with it."""
        means, covariances = Normal.stack([self, *filter(self.agrees_with, others)])
        precisions = np.linalg.inv(covariances)
        covariance = np.linalg.inv(precisions.sum(axis=0))
        return Normal(covariance @ np.einsum("cij,cj->i", precisions, means), covariance)


def placement_error(noise: Noise) -> Normal:
    """Where a block lands, less where it was aimed."""
    return _normal(noise.placement)


def perception_error(block: Block, noise: Noise) -> Normal:
    """Where a block was seen, less where it is."""
    own = np.reshape(block.covariance, (6, 6))[:2, :2]
    mean, covariance = _normal(noise.perception)
    covariance += (own + own.T) / 2
    (xx, xy), (_, yy) = covariance.tolist()
    if xx <= 0 or xx * yy <= xy**2:
        raise InputError(f"the covariance of block {block.id} is not positive definite")
    return Normal(mean, covariance)


def sighting(block: Block, noise: Noise) -> Normal:
    """Where a block is, by one look."""
    error = perception_error(block, noise)
    return Normal(block.pose.xy - error.mean, error.covariance)


def _normal(error: Gaussian) -> Normal:
    return Normal(np.array(error.bias), np.diag(np.square(error.sigma)) + _JITTER)


class TowerModel:
    """A pile as it was seen, and perhaps a block about to go on it.

    model = TowerModel(pile, noise, new=block_over_the_pile)
    worlds = model.draw(1000, seed=0)
    (model.margins(worlds, shifts) > 0).mean(axis=1)     # P(stands | do(aim)), by aim
    """

    def __init__(
        self,
        pile: Sequence[Block],
        noise: Noise,
        table_height: float = 0.0,
        new: Block | None = None,
    ) -> None:
        self._pile, self._table_height = pile, table_height
        blocks = [*pile, new] if new else pile
        self._nominal = torch.from_numpy(np.array([block.pose.xy for block in blocks]))
        self._perception = Normal.stack([perception_error(block, noise) for block in pile])
        self._placement = placement_error(noise) if new else None
        self._engine = engine_for(blocks, table_height)
        self.uses_statics = isinstance(self._engine, Statics)

    def __call__(self) -> None:
        """The Pyro program. Its last site holds the blocks' true centres."""
        landing = [self._placement.sample("placement_error")] if self._placement else []
        misses = [-self._perception.sample("perception_error"), *(e[:, None] for e in landing)]
        pyro.deterministic("centres", self._nominal + torch.cat(misses, 1), event_dim=2)

    def draw(self, samples: int, seed: int) -> Array:
        """True centres, of shape (worlds, blocks, 2). A model without noise has one world."""
        errors = [error for error in (self._perception, self._placement) if error]
        if all(error.covariance.max() < _NO_NOISE for error in errors):
            samples = 1
        elif not self.uses_statics:
            samples = min(samples, MAX_ROLLOUT_SAMPLES)
        return _EvenDraws("centres", samples, self._nominal.numel(), seed).execute(self)["centres"]

    def given_standing(self, worlds: Array, heights: Iterable[int] = ()) -> Array:
        """The worlds in which the pile stands before the placement; all, if too few are left.

        A column has also been seen standing when it had each of these `heights`.
        """
        stood = np.ones(len(worlds), bool)
        for height in {len(self._pile), *(heights if self.uses_statics else ())}:
            engine = engine_for(self._pile[:height], self._table_height)
            stood &= engine.margins(worlds[:, :height])[0] > 0
        return worlds[stood] if stood.sum() >= min(_LEAST_STANDING, len(worlds) / 2) else worlds

    def margins(self, worlds: Array, shifts: Array | None = None) -> Margins:
        """By shift of the aim and by world, a number that is positive if everything stands."""
        return self._engine.margins(worlds, shifts)


class _EvenDraws(Handler):
    """Draws from a shifted Sobol sequence and its mirror image. Random clumps sway a choice."""

    def __init__(self, last: str, count: int, width: int, seed: int) -> None:
        super().__init__(last)
        points = torch.quasirandom.SobolEngine(width).draw((count + 1) // 2, dtype=torch.float64)
        scores = ndtri((points.numpy() + np.random.default_rng(seed).random(width)) % 1)
        self._scores = np.vstack([scores, -scores])[:count]

    def resolve(self, name: str, site: Any) -> Array:
        if site["is_observed"]:
            return np.asarray(site["value"].numpy())
        shape = site["fn"].event_shape
        scores, self._scores = np.hsplit(self._scores, [shape.numel()])
        return mechanism_of(name, site["fn"]).value(scores.reshape(-1, *shape))
