"""Evidence on continuous equations: solve them for some of their noise.

Where z = s + w is seen, no drawn world ever matches it. So s is drawn, w becomes z - s, and the
world is weighed by the density of that w, times the Jacobian |dw/dz|. The observed equations are
solved together, each for the widest noise in which it is linear. Linearity makes the root unique,
and lets differences stand in for derivatives, so an equation may call NumPy.
"""

from typing import NoReturn

import numpy as np

from causal_robot_py.causal.errors import UnsolvableEvidenceError
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.run import Batch
from causal_robot_py.causal.variable import Array, Values, flat
from causal_robot_py.causal.weighing import Weighing

_TRIAL_WORLDS = 32
_LOW, _HIGH = -0.8, 0.9
"""Two scores of noise, between which slopes are measured."""
_SLACK = 30
"""Rounding grows by about this much on its way through a solution."""


class Inversion:
    """The plan for one set of evidence. Each component of an observed equation is a row."""

    def __init__(self, model: CausalModel, evidence: Values, do: Values) -> None:
        self._model, self._evidence, self._do = model, evidence, do
        self._equations = [
            variable
            for name, variable in model.variables.items()
            if name in evidence and variable.kind == "equation" and variable.dtype.kind == "f"
        ]
        self._needed = model.ancestors((variable.name for variable in self._equations), do)
        self.columns = np.empty(0, dtype=int)
        """The noise that is solved for, one column to each row."""
        free = model.columns(self._needed - {*evidence, *do}, "continuous").nonzero()[0]
        if not len(free):
            return
        self._names = np.array([v.name for v in self._equations for _ in range(v.size)])
        self._seen = np.hstack([evidence[v.name].ravel() for v in self._equations])
        self._slack = _SLACK * np.hstack([np.ravel(v.tolerance) for v in self._equations])
        self._rows = np.ones(len(self._names), dtype=bool)
        trial = model.draw_noise(_TRIAL_WORLDS, np.random.default_rng(0))
        self._keep_continuous_rows(trial, free)
        if not self._rows.any():
            return
        try:
            self._plan(trial, free, steady_only=False)
        except UnsolvableEvidenceError:
            # One solved draw may be the slope of another, as where a + b and a * b + w are seen.
            self._plan(trial, free, steady_only=True)

    def weigh(self, noise: Array, top: Array | None) -> Weighing:
        """Run the model on this noise, with all the evidence forced."""
        model, evidence = self._model, dict(self._evidence)
        batch = Batch(noise, top, self._do, evidence=evidence)
        run = Weighing(model.variables, batch, model.ancestors(evidence, self._do))
        if not len(self.columns):
            run.execute(model.function)
            return run
        draws = np.full(noise.shape, np.nan)
        draws[:, self.columns], log_jacobian = self._solve(noise)
        for name, variable in model.variables.items():
            if not np.isnan(part := draws[:, variable.columns]).all():
                evidence[name] = part.reshape(len(noise), *variable.shape)
        ends = np.cumsum([variable.size for variable in self._equations])
        for variable, rows in zip(self._equations, np.split(self._rows, ends), strict=False):
            run.solved[variable.name] = rows.reshape(variable.shape)
        run.execute(model.function)
        run.log_weight += log_jacobian
        # Far in the tails rounding is large, and the weight nothing.
        likely = run.log_weight > run.log_weight.max() - 30
        self._require((np.abs(self._results(run) - self._seen) <= self._slack)[likely])
        return run

    def _results(self, run: Weighing) -> Array:
        return np.hstack([flat(run.computed[v.name]) for v in self._equations])[:, self._rows]

    def _try(self, noise: Array, columns: Array) -> tuple[Array, Array]:
        """What the rows come to, and the draws in `columns`, from noise with any leading axes."""
        variables = self._model.variables
        rows = noise.reshape(-1, noise.shape[-1])
        run = Weighing(variables, Batch(rows, do=self._do, evidence=self._evidence), self._needed)
        draws = np.empty(rows.shape)
        for name, value in run.execute(self._model.function).items():
            if variables[name].kind == "continuous":
                draws[:, variables[name].columns] = flat(value)
        shape = (*noise.shape[:-1], -1)
        return self._results(run).astype(float).reshape(shape), draws[:, columns].reshape(shape)

    def _try_each(self, noise: Array, columns: Array, score: float) -> tuple[Array, Array]:
        """As `_try`, with each column in turn moved to `score`: (world, column moved, ...)."""
        step = max(1, self._model.batch_size // len(noise))
        tried = []
        for moving in np.split(columns, range(step, len(columns), step)):
            moved = np.repeat(noise[:, None], len(moving), axis=1)
            moved[:, np.arange(len(moving)), moving] = score
            tried.append(self._try(moved, columns))
        results, draws = zip(*tried, strict=True)
        return np.hstack(results), np.hstack(draws)

    def _keep_continuous_rows(self, trial: Array, free: Array) -> None:
        """A row that mostly ignores a nudge to the noise has steps, and is left to rejection."""
        nudged = trial.copy()
        nudged[:, free] += np.random.default_rng(1).normal(0, 0.003, (len(trial), len(free)))
        (before, after), _ = self._try(np.stack([trial, nudged]), free)
        self._rows = (before != after).mean(axis=0) > 0.75
        self._names, self._seen, self._slack = (
            each[self._rows] for each in (self._names, self._seen, self._slack)
        )

    def _plan(self, trial: Array, free: Array, *, steady_only: bool) -> None:
        self.columns = self._choose_columns(trial, free, steady_only)
        self._usual_gain = self._gain(trial).mean(axis=0, keepdims=True)
        self._solve(trial)

    def _choose_columns(self, trial: Array, free: Array, steady_only: bool) -> Array:
        """Gaussian elimination, pivoting on the noise that moves a row most: that wastes least."""
        results, draws = self._try(trial, free)
        (low, low_draws), (high, high_draws) = (
            self._try_each(trial, free, score) for score in (_LOW, _HIGH)
        )
        low_draws, high_draws = (np.diagonal(d, axis1=1, axis2=2) for d in (low_draws, high_draws))
        along = ((draws - low_draws) / (high_draws - low_draws))[..., None]
        effect = high - low
        off_line = np.abs(low + along * effect - results[:, None])
        linear = (off_line <= self._slack * (1 + np.abs(along))).all(axis=(0, 2))
        if steady_only:
            linear &= (np.ptp(effect, axis=0) <= self._slack).all(axis=1)
        effect[:, ~linear] = 0
        chosen = []
        for row, name in enumerate(self._names):
            size = np.abs(effect[..., row])
            merit = size.mean(axis=0) * (size.min(axis=0) > self._slack[row] / _SLACK)
            if not merit.any():
                self._refuse(name)
            chosen.append(pivot := merit.argmax())
            effect -= effect[..., [row]] * effect[:, [pivot]] / effect[:, [pivot]][..., [row]]
        return np.asarray(free[chosen])

    def _at_low(self, noise: Array) -> Array:
        noise = noise.copy()
        noise[:, self.columns] = _LOW
        return noise

    def _gain(self, noise: Array) -> Array:
        """In each world, how far each solved draw must move for a unit of each row."""
        start = self._at_low(noise)
        results, draws = self._try(start, self.columns)
        moved_results, moved_draws = self._try_each(start, self.columns, _HIGH)
        slopes = moved_results - results[:, None]
        self._require((slopes != 0).any(axis=1))
        try:
            return np.asarray(np.linalg.solve(slopes, moved_draws - draws[:, None]))
        except np.linalg.LinAlgError:
            self._refuse(self._names[-1])

    def _solve(self, noise: Array) -> tuple[Array, Array]:
        """The draws that give the evidence, and the log Jacobian, in each world."""
        step = max(1, self._model.batch_size // len(self.columns))
        results, draws = self._try(self._at_low(noise), self.columns)
        other_results, other_draws = self._try(noise, self.columns)

        def solve(rows: slice, gain: Array) -> tuple[Array, Array, Array]:
            def draws_for(wanted: Array) -> Array:
                moves = np.einsum("...r,...rc->...c", wanted - results[rows], gain)
                return np.asarray(draws[rows] + moves)

            slack = np.einsum("r,...rc->...c", self._slack, np.abs(gain))
            slack = slack + 1e-5 * np.abs(other_draws[rows] - draws[rows])
            fits = np.abs(draws_for(other_results[rows]) - other_draws[rows]) <= slack
            return draws_for(self._seen), np.linalg.slogdet(gain)[1], fits

        solution, log_jacobian, fits = solve(slice(None), self._usual_gain)
        if fits.all():
            return solution, log_jacobian
        parts = [slice(first, first + step) for first in range(0, len(noise), step)]
        solved = [solve(rows, self._gain(noise[rows])) for rows in parts]
        solution, log_jacobian, fits = map(np.concatenate, zip(*solved, strict=True))
        self._require(fits)
        return solution, log_jacobian

    def _require(self, holds: Array) -> None:
        if not holds.all():
            self._refuse(self._names[holds.all(axis=0).argmin()])

    def _refuse(self, name: str) -> NoReturn:
        raise UnsolvableEvidenceError(
            f"cannot abduct the evidence on {str(name)!r}: it is continuous, and not linear in any "
            "noise left free by the other evidence; observe a noisy reading of it, or a threshold"
        )
