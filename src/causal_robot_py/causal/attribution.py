"""Actual causes and degrees of responsibility, by the modified Halpern-Pearl definition."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from causal_robot_py.causal import limits
from causal_robot_py.causal.candidates import Candidate, Candidates, read_candidates
from causal_robot_py.causal.cause_search import CauseSearch, Trials
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.replay import Replay
from causal_robot_py.causal.worlds import Worlds


@dataclass(frozen=True)
class Responsibility:
    """Each candidate's expected degree of responsibility."""

    degrees: dict[str, Estimate]
    """Lower bounds, if the search is not complete."""
    upper_bounds: dict[str, Estimate]
    """The same as `degrees`, if the search is complete."""
    complete: bool
    """False if the budget ran out first."""


@dataclass(frozen=True, slots=True)
class Cause:
    """A smallest set of variables whose change would have changed the outcome."""

    variables: tuple[str, ...]
    alternatives: tuple[Any, ...]
    """Values for them that change it, in the likeliest world where they are a cause."""
    witnesses: tuple[str, ...]
    """The variables to hold at their real values meanwhile."""
    probability: Estimate
    """The share of the worlds in which the set is a cause; a lower bound if some were missed."""


@dataclass(frozen=True)
class ActualCauses:
    """The causes of an outcome: likeliest first, and then smallest."""

    causes: list[Cause]
    complete: bool
    """False if the budget ran out first, so that larger causes may be missing."""


def responsibility(
    worlds: Worlds,
    outcome: str,
    candidates: Candidates,
    *,
    witnesses: Iterable[str] | None = None,
    max_worlds: int = limits.DEFAULT_SEARCH_WORLDS,
    budget: int = limits.DEFAULT_BUDGET,
) -> Responsibility:
    """How responsible each candidate is for the value that `outcome` took.

        worlds = abduct(model, {"held": False})
        responsibility(worlds, "held", {"wet": None, "grip": [5.0]}).degrees["wet"].value

    In one world the degree is 1 / (N + 1), where N others change with the candidate in the smallest
    cause that it is part of, and 0 if there is none. Witnesses do not change, and are not counted.
    The result is the mean over the worlds, of which at most `max_worlds` are sampled.

    By default any variable may be a witness. `budget` caps the interventions tried.
    """
    given = read_candidates(worlds.model, outcome, candidates)
    found = _search(worlds, outcome, given, witnesses, max_worlds, budget, exhaustive=False)
    search, names = found.search, [candidate.name for candidate in found.candidates]
    blameless = {candidate.name: Estimate(0.0, 0.0, exact=True) for candidate in given}
    lower, upper = (
        blameless | dict(zip(names, found.worlds.means(1 / size), strict=True))
        for size in (search.smallest, np.minimum(search.smallest, search.least_possible))
    )
    undecided = [name for name in names if lower[name] != upper[name]]
    for name, bound in itertools.product(undecided, (lower, upper)):
        bound[name] = replace(bound[name], exact=False)
    return Responsibility(lower, upper, complete=not undecided)


def actual_causes(
    worlds: Worlds,
    outcome: str,
    candidates: Candidates,
    *,
    witnesses: Iterable[str] | None = None,
    max_worlds: int = limits.DEFAULT_SEARCH_WORLDS,
    budget: int = limits.DEFAULT_BUDGET,
) -> ActualCauses:
    """Every set of candidates that is a cause of the value that `outcome` took.

        for cause in actual_causes(worlds, "shattered", ["suzy", "billy"]).causes:
            print(cause.variables, "while holding", cause.witnesses)

    The arguments are those of `responsibility`.
    """
    given = read_candidates(worlds.model, outcome, candidates)
    found = _search(worlds, outcome, given, witnesses, max_worlds, budget, exhaustive=True)
    causes = _describe(found) if found.search.causes else []
    causes.sort(key=lambda cause: (-round(cause.probability.value, 12), len(cause.variables)))
    return ActualCauses(causes, found.search.complete)


class _Found(NamedTuple):
    worlds: Worlds
    search: CauseSearch
    candidates: list[Candidate]
    witnesses: list[str]


def _search(
    worlds: Worlds,
    outcome: str,
    given: list[Candidate],
    witnesses: Iterable[str] | None,
    max_worlds: int,
    budget: int,
    *,
    exhaustive: bool,
) -> _Found:
    model, do = worlds.model, worlds.facts.do
    most = min(limits.MAX_ENUMERATED_WORLDS, model.max_worlds)
    limits.require_within("max_worlds", max_worlds, limits.MIN_EFFECTIVE_SAMPLES, most)
    limits.require_within("budget", budget, 1, limits.MAX_BUDGET)
    needed = model.ancestors([outcome], do)
    candidates = [candidate for candidate in given if candidate.name in needed]
    names = {candidate.name for candidate in candidates}
    allowed = needed if witnesses is None else needed & {model[name].name for name in witnesses}
    holdable = [
        name
        for name in model.variables
        if name in allowed and name != outcome and names & (model.ancestors([name], do) - {name})
    ]

    def search(replay: Replay) -> CauseSearch:
        return CauseSearch(replay, outcome, candidates, holdable, budget, exhaustive=exhaustive)

    cells = max(max_worlds, limits.MAX_SEARCH_CELLS)
    settled, result = worlds.settle(search, needed, max_cells=cells, samples=max_worlds)
    if not result.complete and len(settled.weights) > max_worlds:
        settled, result = worlds.draw(max_worlds).settle(search, needed)
    return _Found(settled, result, candidates, holdable)


def _describe(found: _Found) -> list[Cause]:
    shown = Trials(*map(np.concatenate, zip(*found.search.causes, strict=True)))
    world = found.search.world_of(shown.key)
    members = shown.key - (world << len(found.candidates))
    order = np.lexsort((-found.worlds.weights[world], members))
    starts = np.unique(members[order], return_index=True)[1]
    values = [candidate.alternatives.tolist() for candidate in found.candidates]
    names = [candidate.name for candidate in found.candidates]
    chances: dict[bytes, Estimate] = {}
    causes = []
    for rows in np.split(order, starts)[1:]:
        where = world[rows].tobytes()
        if where not in chances:
            share = np.bincount(world[rows], minlength=len(found.worlds.weights))
            chances[where] = found.worlds.mean(share)
        chosen = [
            (i, place) for i, place in enumerate(shown.choice[rows[0]].tolist()) if place >= 0
        ]
        causes.append(
            Cause(
                tuple(names[i] for i, _ in chosen),
                tuple(values[i][place] for i, place in chosen),
                tuple(found.witnesses[i] for i in shown.held[rows[0]].nonzero()[0]),
                chances[where],
            )
        )
    return causes
