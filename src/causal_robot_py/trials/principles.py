"""Whether a table is fit to judge a network by (Liang et al., IV-A), as far as data can show."""

import itertools
from typing import Literal, NamedTuple

import numpy as np

from causal_robot_py.trials.cubes import commanded
from causal_robot_py.trials.network import Network
from causal_robot_py.trials.trial_table import TrialTable
from causal_robot_py.trials.variable import UNSEEN, Values

_ENOUGH_COVERED = 0.8
_ENTANGLED = 0.95
_STRAYS = 0.05

Verdict = Literal["met", "not met", "cannot tell"]


class Finding(NamedTuple):
    """One principle."""

    principle: str
    verdict: Verdict
    detail: str


def check_principles(network: Network, table: TrialTable) -> list[Finding]:
    """The five, in the paper's order. Each is judged on the columns that are there."""
    needed = _needed(network)
    values = table.values(network.variables[name] for name in needed if name in table)
    causes = {name: values[name] for name in network.causes if name in values}
    return [
        Finding("P1 ancestors", *_ancestors(needed, values)),
        Finding("P2 coverage", *_coverage(network, values)),
        Finding("P3 interventions", *_interventions(table, causes)),
        Finding("P4 consistency", *_consistency(network, values)),
        Finding("P5 noise", *_noise(network, table, causes)),
    ]


def covered_settings(network: Network, table: TrialTable) -> list[dict[str, object]]:
    """Each parent setting of an outcome that the table holds, and both sides' counts in it."""
    present = (network.variables[name] for name in _needed(network) if name in table)
    states, rows = network.states(table.values(present)), []
    for outcome in network.outcomes:
        parents = [network.variables[name] for name in network.parents[outcome]]
        if all(name in states for name in (outcome, *network.parents[outcome])):
            here, learned = network.count(outcome, states), network.counts[outcome]
            for cell in map(tuple, np.argwhere(here.sum(axis=-1))):
                setting = (f"{v.name}={v.labels[at]}" for v, at in zip(parents, cell, strict=True))
                row: dict[str, object] = {"outcome": outcome, "setting": " ".join(setting)}
                for prefix, counts in (("", here[cell]), ("training_", learned[cell])):
                    row |= {
                        f"{prefix}trials": counts.sum().item(),
                        f"{prefix}true": counts[1].item(),
                    }
                rows.append(row)
    return rows


def _needed(network: Network) -> list[str]:
    needed = {*network.outcomes, *network.ancestors(network.outcomes)}
    return [name for name in network.variables if name in needed]


def _ancestors(needed: list[str], values: Values) -> tuple[Verdict, str]:
    if missing := [name for name in needed if name not in values]:
        return "not met", f"the table lacks {', '.join(missing)}"
    return "met", f"the outcomes and their ancestors are there: {', '.join(needed)}"


def _coverage(network: Network, values: Values) -> tuple[Verdict, str]:
    states, shares, parts = network.states(values), [], []
    for outcome in network.outcomes:
        if not all(name in states for name in (outcome, *network.parents[outcome])):
            return "cannot tell", f"{outcome} or one of its parents is missing"
        here = network.count(outcome, states).sum(axis=-1) > 0
        learned = network.counts[outcome].sum(axis=-1)
        shares.append((learned * here).sum() / learned.sum())
        parts.append(
            f"{outcome} has {here.sum():,} of {here.size:,} parent settings, which held "
            f"{shares[-1]:.0%} of the training trials"
        )
    return "met" if min(shares) >= _ENOUGH_COVERED else "not met", "; ".join(parts)


def _interventions(table: TrialTable, causes: Values) -> tuple[Verdict, str]:
    told = _commands(table, causes)
    settings = {**causes, **told}
    if fixed := [name for name, column in settings.items() if not np.ptp(column)]:
        return "not met", f"no trial varies {', '.join(fixed)}"
    for a, b in itertools.combinations(settings, 2):
        if abs(np.corrcoef(settings[a], settings[b])[0, 1]) > _ENTANGLED:
            return "not met", f"{a} and {b} move together, so their effects cannot be told apart"
    if not told or len(told) < len(causes):
        return "cannot tell", "the causes vary, but no column says that each was commanded"
    return "met", "each cause was commanded, and varied apart from the others"


def _consistency(network: Network, values: Values) -> tuple[Verdict, str]:
    strays = {name: (each == UNSEEN).mean() for name, each in network.states(values).items()}
    if found := [f"{name} in {part:.0%}" for name, part in strays.items() if part > _STRAYS]:
        return "not met", f"values lie outside what was learned: {', '.join(found)} of the trials"
    return "cannot tell", "the values fit the learned ranges; when each was measured is not shown"


def _noise(network: Network, table: TrialTable, causes: Values) -> tuple[Verdict, str]:
    misses = {name: causes[name] - told for name, told in _commands(table, causes).items()}
    if not misses:
        return "cannot tell", "no commanded values stand beside the measured ones"
    if exact := [name for name, miss in misses.items() if not miss.any()]:
        return "not met", f"{', '.join(exact)} only repeats what was commanded"
    sizes = (network.variables[n].spoken(np.sqrt((m**2).mean())) for n, m in misses.items())
    listed = ", ".join(f"{name} {size}" for name, size in zip(misses, sizes, strict=True))
    return "met", f"measured less commanded, as a root mean square: {listed}"


def _commands(table: TrialTable, causes: Values) -> Values:
    return {
        name: table.numbers(commanded(name))[0]
        for name, column in causes.items()
        if commanded(name) in table and column.dtype.kind == "f"
    }
