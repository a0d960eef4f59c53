"""Finding the graph: PC-stable, on pyAgrum, within what is known beforehand."""

import graphlib
import itertools
import math
import string
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.trials.extra import needing_extra
from causal_robot_py.trials.network import Edge, settings
from causal_robot_py.trials.variable import Array, Values, Variable

ALPHA = 0.05
"""The level of each test of independence."""

_LETTERS = np.frombuffer(string.ascii_letters.encode(), np.uint8)


class Knowledge(NamedTuple):
    """What is known of the graph before any data."""

    outcomes: Sequence[str] = ()
    """True or false, in the order in which they happen. They cause only later outcomes."""
    inputs: Sequence[str] = ()
    """Set at random, so nothing causes them."""
    required: Sequence[Edge] = ()
    forbidden: Sequence[Edge] = ()

    def allows(self, cause: str, effect: str) -> bool:
        """Whether there may be this edge."""
        outcomes = list(self.outcomes)
        too_late = cause in outcomes and effect not in outcomes[outcomes.index(cause) + 1 :]
        return not (too_late or effect in self.inputs or (cause, effect) in self.forbidden)

    def check(self) -> None:
        """Refuse knowledge that contradicts itself."""
        for name in set(self.inputs) & set(self.outcomes):
            raise InputError(f"{name} cannot be both an input and an outcome")
        for cause, effect in self.required:
            if not self.allows(cause, effect):
                raise InputError(f"the edge {cause} -> {effect} is both required and ruled out")
        try:
            causes_first([], self.required)
        except graphlib.CycleError as error:
            raise InputError(f"the required edges form a cycle: {error.args[1]}") from error


def find_edges(
    variables: Mapping[str, Variable], values: Values, knowledge: Knowledge
) -> list[Edge]:
    """The edges. One whose direction the data leave open gets a direction that makes no cycle."""
    with needing_extra():
        import pyagrum as gum

    # Users' names and labels never reach pyAgrum, which reads meanings into some characters.
    names, template = list(variables), gum.BayesNet()
    for place, variable in enumerate(variables.values()):
        states = list(string.ascii_letters[: len(variable.labels)])
        template.add(gum.LabelizedVariable(f"v{place}", "", states))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "states.csv")
        rows, repeats = _different_rows(variables, values)
        path.write_bytes(_as_csv(rows))
        learner = gum.BNLearner(str(path), template, ["?"])
    for row in np.flatnonzero(repeats > 1).tolist():
        learner.setRecordWeight(row, float(repeats[row]))
    learner.usePC().setPCStable(True).setPCAlpha(ALPHA)
    for (a, cause), (b, effect) in itertools.permutations(enumerate(names), 2):
        if (cause, effect) in knowledge.required:
            learner.addMandatoryArc(f"v{a}", f"v{b}")
        elif not knowledge.allows(cause, effect):
            learner.addForbiddenArc(f"v{a}", f"v{b}")
    arcs = ([learner.nameFromId(end) for end in arc] for arc in learner.learnDAG().arcs())
    return sorted((names[int(a[1:])], names[int(b[1:])]) for a, b in arcs)


def causes_first(names: Iterable[str], edges: Iterable[Edge]) -> list[str]:
    """The names, each after all its causes."""
    sorter = graphlib.TopologicalSorter[str](dict.fromkeys(names, ()))
    for cause, effect in edges:
        sorter.add(effect, cause)
    return list(sorter.static_order())


def _different_rows(variables: Mapping[str, Variable], values: Values) -> tuple[Array, Array]:
    """Rows of states, and how many trials each stands for. Every test is a pass over them."""
    states = {name: variable.states(values[name]) for name, variable in variables.items()}
    rows = np.column_stack([*states.values()])
    if math.prod(len(variable.labels) for variable in variables.values()) >= 2**63:
        return rows, np.ones(len(rows))
    _, first, repeats = np.unique(
        settings([*variables.values()], states, len(rows)), return_index=True, return_counts=True
    )
    return rows[first], repeats


def _as_csv(rows: Array) -> bytes:
    """One letter a cell, so that the whole text is one array."""
    count, width = rows.shape
    text = np.full((count, 2 * width), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = _LETTERS[rows], ord("\n")
    return ",".join(f"v{place}" for place in range(width)).encode() + b"\n" + text.tobytes()
