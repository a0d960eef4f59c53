"""The interventions most likely to have changed an outcome (thesis 6.4.2 and 6.4.3)."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from causal_robot_py.causal import limits
from causal_robot_py.causal.candidates import Candidate, Candidates, read_candidates
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.replay import Replay
from causal_robot_py.causal.run import Override
from causal_robot_py.causal.variable import Array
from causal_robot_py.causal.worlds import Worlds
from causal_robot_py.core.errors import InputError


@dataclass(frozen=True)
class Change:
    """The best intervention on one set of variables."""

    variables: tuple[str, ...]
    alternatives: tuple[Any, ...]
    probability: Estimate
    """The chance that each of them really had another value, and that the outcome changes."""


def likeliest_changes(
    worlds: Worlds, outcome: str, candidates: Candidates, *, max_size: int | None = None
) -> list[Change]:
    """For each set of up to `max_size` candidates, the values likeliest to change `outcome`.

        likeliest_changes(worlds, "held", ["wet", "tired"], max_size=1)     # one at a time
        likeliest_changes(worlds, "held", ["wet", "tired"])[0]              # the best of all

    The likeliest come first, and among equals the smallest. Nothing is held as a witness.
    """
    given = read_candidates(worlds.model, outcome, candidates)
    largest = len(given) if max_size is None else max_size
    limits.require_within("max_size", largest, 1, limits.MAX_CANDIDATES)
    choices, groups = _interventions(given, largest)

    def compute(replay: Replay) -> Array:
        actual = replay()
        own = np.stack([candidate.place_of(actual[candidate.name]) for candidate in given], axis=1)

        def changes(rows: Array, which: Array) -> Array:
            overrides = {
                candidate.name: Override(choice >= 0, candidate.alternatives[choice])
                for candidate, choice in zip(given, choices[which].T, strict=True)
            }
            result = replay(overrides, rows)[outcome]
            unchanged = worlds.model[outcome].same(result, actual[outcome][rows])
            return np.asarray(~unchanged & (choices[which] != own[rows]).all(axis=1))

        return replay.for_all_pairs(len(choices), changes)

    needed = worlds.model.ancestors([outcome, *(each.name for each in given)], worlds.facts.do)
    affordable = limits.DEFAULT_BUDGET // len(choices)
    settled, changed = worlds.settle(
        compute, needed, max_cells=affordable, samples=min(affordable, worlds.facts.samples)
    )
    chances = settled.means(changed)
    best = [max(group, key=lambda row: chances[row].value) for group in groups]
    best.sort(key=lambda row: -round(chances[row].value, 12))
    return [_change(given, choices[row], chances[row]) for row in best]


def _interventions(given: list[Candidate], largest: int) -> tuple[Array, list[range]]:
    """Rows of each candidate's alternative, or -1; and the rows that belong to each set."""
    rows: list[tuple[int, ...]] = []
    groups = []
    for size in range(1, largest + 1):
        for members in itertools.combinations(range(len(given)), size):
            options = [
                range(len(candidate.alternatives)) if index in members else range(-1, 0)
                for index, candidate in enumerate(given)
            ]
            groups.append(range(len(rows), len(rows) + math.prod(map(len, options))))
            if groups[-1].stop > limits.MAX_INTERVENTIONS:
                raise InputError(
                    f"sets of up to {size} candidates have more than {limits.MAX_INTERVENTIONS:,} "
                    "settings; give fewer alternatives, or a smaller max_size"
                )
            rows += itertools.product(*options)
    return np.array(rows), groups


def _change(given: list[Candidate], choice: Array, chance: Estimate) -> Change:
    chosen = [(each, place) for each, place in zip(given, choice, strict=True) if place >= 0]
    return Change(
        tuple(candidate.name for candidate, _ in chosen),
        tuple(candidate.alternatives[place].tolist() for candidate, place in chosen),
        chance,
    )
