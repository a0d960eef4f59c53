"""Abducted worlds, and what happens in them under interventions."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.replay import Facts, Replay, TooManyCellsError
from causal_robot_py.causal.run import Override
from causal_robot_py.causal.variable import Array, Assignment, Values, flat, take_worlds
from causal_robot_py.core.errors import InputError

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Worlds:
    """Settings of a model's noise, each with its chance. `abduct` makes them.

        worlds.expect("grip", do={"wet": 0})
        worlds.probability({"held": True}, do={"wet": 0})
        twins, (real, dry) = worlds.simulate({}, {"wet": 0})
        twins.mean(dry["grip"] > real["grip"] + 1)

    Every `do` is counterfactual: it is applied to the same noise, on top of what was really done.
    """

    facts: Facts
    noise: Array
    weights: Array
    """They sum to one."""
    top: Array | None = None
    """Where each cell of noise ends, if the worlds are enumerated."""
    open_columns: Array | None = None
    """The noise that enumerated worlds leave undrawn until a query needs it."""
    inherited_variance: float = 0.0
    """One over the effective samples of the worlds from which these were drawn."""

    @property
    def model(self) -> CausalModel:
        """The model whose worlds these are."""
        return self.facts.model

    @property
    def effective_samples(self) -> float:
        """How many independent draws these worlds are worth; infinite if they are enumerated."""
        if self.top is not None:
            return np.inf
        return float(1 / ((self.weights**2).sum() + self.inherited_variance))

    def expect(self, target: str, do: Assignment | None = None) -> Estimate:
        """The mean of a scalar variable, which for a yes-or-no one is its probability."""
        self.model.require_scalar(target)
        worlds, (values,) = self.simulate(do or {}, only=[target])
        return worlds.mean(values[target])

    def probability(self, event: Assignment, do: Assignment | None = None) -> Estimate:
        """The chance that each variable in `event` has the value given there."""
        worlds, (values,) = self.simulate(do or {}, only=event)
        return worlds.mean(worlds.holds(event, values))

    def sweep(self, target: str, name: str, values: Iterable[ArrayLike]) -> list[Estimate]:
        """`expect(target, do={name: value})` for each value, in few runs of the model."""
        settings = np.array([self.model[name].setting(value) for value in values])
        self.model.require_scalar(target)
        if not len(settings):
            return []

        def compute(replay: Replay) -> Array:
            def run(rows: Array, which: Array) -> Array:
                everywhere = np.ones(len(rows), dtype=bool)
                return replay({name: Override(everywhere, settings[which])}, rows)[target]

            return replay.for_all_pairs(len(settings), run)

        needed = self.model.ancestors([target], [name, *self.facts.do]) - {name} | {target}
        worlds, results = self.settle(compute, needed)
        return worlds.means(results)

    def simulate(
        self, *interventions: Assignment, only: Iterable[str] | None = None
    ) -> tuple["Worlds", list[Values]]:
        """The variables' values under each intervention, and the worlds that the rows stand for.

        Naming `only` the variables wanted saves work, and may keep the worlds exact.
        """
        names = list(self.model.variables if only is None else only)
        dos = [self.facts.do | self.model.settings(do) for do in interventions]
        needed = set[str]().union(*(self.model.ancestors(names, do) - do.keys() for do in dos))
        worlds, runs = self.settle(
            lambda replay: [replay(do=do, needed=self.model.ancestors(names, do)) for do in dos],
            needed,
        )
        return worlds, [{name: values[name] for name in names} for values in runs]

    def holds(self, event: Assignment, values: Values) -> Array:
        """In which worlds each variable in `event` has the value given there."""
        holds = np.ones(len(self.weights), dtype=bool)
        for name, value in event.items():
            holds &= self.model[name].same(values[name], self.model[name].setting(value))
        return holds

    def mean(self, quantity: Array) -> Estimate:
        """The mean of one number a world."""
        (estimate,) = self.means(quantity)
        return estimate

    def means(self, quantities: Array) -> list[Estimate]:
        """The mean of each component of an array with one row a world."""
        numbers = flat(np.asarray(quantities, dtype=float))
        if not np.isfinite(numbers).all():
            raise InputError("the model gives NaN or infinity for the quantity asked about")
        means = np.einsum("w,wq->q", self.weights, numbers)
        means = means.clip(numbers.min(axis=0), numbers.max(axis=0))
        exact = self.top is not None
        leverage = (not exact) * self.weights * (self.weights + self.inherited_variance)
        errors = np.sqrt(np.einsum("w,wq->q", leverage, (numbers - means) ** 2))
        return [
            Estimate(*pair, exact) for pair in zip(means.tolist(), errors.tolist(), strict=True)
        ]

    def where(self, kept: Array) -> "Worlds":
        """These worlds, given that it is one of those kept."""
        rows = kept.nonzero()[0]
        top = None if self.top is None else take_worlds(self.top, rows)
        share = self.weights[kept].sum()
        return replace(
            self,
            noise=take_worlds(self.noise, rows),
            weights=self.weights[kept] / share,
            top=top,
            inherited_variance=self.inherited_variance / share,
        )

    def draw(self, count: int) -> "Worlds":
        """At most `count` sampled worlds that stand for these."""
        if self.top is None and len(self.weights) <= count:
            return self
        random = np.random.default_rng([self.facts.seed, 1])
        rows = random.choice(len(self.weights), count, p=self.weights)
        noise = take_worlds(self.noise, rows)
        if self.top is not None:
            fresh = self.model.draw_noise(count, random)
            finite = self.model.columns(self.model.variables, "finite")
            noise = np.where(finite, noise + fresh * (take_worlds(self.top, rows) - noise), noise)
            noise[:, self.open_columns] = fresh[:, self.open_columns]
        weights = np.full(count, 1 / count)
        return Worlds(self.facts, noise, weights, inherited_variance=1 / self.effective_samples)

    def settle(
        self,
        compute: Callable[[Replay], Result],
        needed: Collection[str],
        *,
        max_cells: int | None = None,
        samples: int | None = None,
    ) -> tuple["Worlds", Result]:
        """Compute, and cut cells until each has one answer. Sample if they grow too many."""
        most = min(max_cells or self.facts.max_cells, self.facts.max_cells)
        worlds = self
        if self.open_columns is not None and self.facts.depends_on(self.open_columns, needed):
            most = 0
        with suppress(TooManyCellsError):
            while worlds.top is not None and len(worlds.weights) <= most:
                result = compute(
                    replay := Replay(self.facts, worlds.noise, worlds.top, needed, most)
                )
                if not replay.cuts:
                    return worlds, result
                cells = replay.cuts.apply(worlds.noise, worlds.top)
                weights = worlds.weights[cells.source] * cells.share
                worlds = replace(worlds, noise=cells.noise, top=cells.top, weights=weights)
        worlds = self.draw(samples or self.facts.samples)
        return worlds, compute(Replay(self.facts, worlds.noise, None, needed, most))
