"""From a table of trials to a model (Liang et al., III-A and VI-B)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.trials import cubes
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.network import Edge, Network, successes
from causal_robot_py.trials.smooth import Smooth
from causal_robot_py.trials.structure import Knowledge, find_edges
from causal_robot_py.trials.trial_table import TrialTable
from causal_robot_py.trials.variable import Array, Binning, Column, Values

MAX_BINS = 20
MAX_VARIABLES = 100

_PATIENCE = 4
"""The search for a number of bins ends after this many in a row are no better."""
_THIN = 0.01
"""An outcome's table is thin if this share of the trials are alone in their parent setting."""
_FEWEST_FOR_SMOOTH = 200
_MOST_FOR_SMOOTH = 300_000


class Learned(NamedTuple):
    """The model, and how its bins were chosen."""

    model: Model
    bins: int
    losses: dict[int, float]
    """By number of bins, the leave-one-out loss; empty if there was no choice to make."""


def learn(
    table: TrialTable,
    knowledge: Knowledge = Knowledge(),  # noqa: B008
    *,
    bins: int | None = None,
    binning: Binning = "width",
    ignored: Sequence[str] = (),
    smooth: bool = False,
    seed: int = 0,
    report: Callable[[str], None] = lambda step: None,
) -> Learned:
    """Discretise, find the graph and count. Without `bins`, cross-validation chooses them.

        learn(TrialTable(path), Knowledge(outcomes=["held"]), bins=7).model.save(out)

    With `smooth`, a model with no bins is added if it predicts held-out trials better.
    """
    if bins is not None and not 2 <= bins <= MAX_BINS:
        raise InputError(f"the number of bins must be from 2 to {MAX_BINS}; got {bins}")
    if len(table.cells.names) - len(ignored) > MAX_VARIABLES:
        raise InputError(f"{table.path} has more columns than the limit of {MAX_VARIABLES}")
    knowledge = _in_the_tables_words(knowledge, table)
    knowledge.check()
    columns = table.columns(knowledge.outcomes, [*map(table.name, ignored)])
    values = {column.name: column.values for column in columns}
    _require_enough(table, values, knowledge)

    def with_bins(count: int) -> Model:
        report(f"{count} bins")
        variables = {column.name: column.variable(count, binning) for column in columns}
        edges = find_edges(variables, values, knowledge)
        return _thinned(Network.fit(variables, edges, knowledge.outcomes, values), knowledge)

    if bins or all(column.labels or column.levels(2) is not None for column in columns):
        model = with_bins(bins or 2)
        most = max(len(variable.labels) for variable in model.network.variables.values())
        learned = Learned(model, bins or most, {})
    else:
        learned = _cross_validated(with_bins, values)
    if smooth and knowledge.outcomes:
        report("the smooth model")
        return learned._replace(model=_with_smooth(learned.model, columns, seed))
    return learned


def _in_the_tables_words(knowledge: Knowledge, table: TrialTable) -> Knowledge:
    """With what the two-cube task adds, if the table is of that."""
    outcomes = list(dict.fromkeys(map(table.name, knowledge.outcomes)))
    inputs = [*map(table.name, knowledge.inputs)]
    if table.of_cubes:
        own = [name for name in cubes.COLUMNS if name in table]
        in_order = [name for name in own if name in cubes.OUTCOMES]
        outcomes = sorted(outcomes, key=lambda name: name == cubes.OUTCOMES[1]) or in_order
        inputs = inputs or [name for name in own if name not in in_order + outcomes]
    required, forbidden = (
        [(table.name(cause), table.name(effect)) for cause, effect in edges]
        for edges in (knowledge.required, knowledge.forbidden)
    )
    return Knowledge(outcomes, inputs, required, forbidden)


def _require_enough(table: TrialTable, values: Values, knowledge: Knowledge) -> None:
    for name in (*knowledge.outcomes, *(end for edge in knowledge.required for end in edge)):
        if name not in values:
            raise InputError(f"{name} is needed, but is ignored or cannot be learned from")
        if not np.ptp(values[name]):
            raise InputError(f"{table.path}: {name} is the same in all {len(table):,} trials")
    if len(values) < 2:
        notes = "".join(f"; {note}" for note in table.notes[:3])
        raise InputError(f"{table.path} needs two columns that vary, and has {len(values)}{notes}")


def _cross_validated(with_bins: Callable[[int], Model], values: Values) -> Learned:
    losses: dict[int, float] = {}
    for bins in range(2, MAX_BINS + 1):
        model = with_bins(bins)
        losses[bins] = _left_out_loss(model.network, values)
        if min(losses, key=losses.__getitem__) == bins:
            best = Learned(model, bins, losses)
        elif bins - best.bins == _PATIENCE:
            break
    return best


def _left_out_loss(network: Network, values: Values) -> float:
    """The Brier score of success; with no outcomes, the negative log density of the whole row."""
    if network.outcomes:
        chances = network.chances(values, leave_out=True)
        return _brier(chances, successes(network.outcomes, values))
    loss = 0.0
    for name, counts in network.counts.items():
        others = counts.sum(axis=-1, keepdims=True) - 1
        widths = np.diff(network.variables[name].edges) if network.variables[name].edges else 1.0
        density = (
            (counts - 0.5).clip(min=0.5) / (others + counts.shape[-1] / 2).clip(min=1) / widths
        )
        loss -= float((counts * np.log(density)).sum() / counts.sum())
    return loss


def _brier(chances: Array, succeeded: Array) -> float:
    """An unknown counts as wholly wrong."""
    return float(np.nan_to_num((chances - succeeded) ** 2, nan=1.0).mean())


def _thinned(network: Network, knowledge: Knowledge) -> Model:
    """Without those edges into an outcome that cost more in unknowns than they tell."""
    weak: list[Edge] = []
    for outcome in network.outcomes:
        while _alone(network.counts[outcome]) > _THIN:
            edges = [
                (cause, outcome) for cause in network.parents[outcome] if cause in network.causes
            ]
            losses = {
                edge: _left_out_brier((network.without(edge) if edge else network).counts[outcome])
                for edge in (None, *edges)
                if edge not in knowledge.required
            }
            if not (edge := min(losses, key=losses.__getitem__)):
                break
            network, weak = network.without(edge), [*weak, edge]
    return Model(network, tuple(sorted(weak)))


def _alone(counts: Array) -> float:
    return float((counts.sum(axis=-1) == 1).sum() / counts.sum())


def _left_out_brier(counts: Array) -> float:
    false, true = counts.reshape(-1, 2).T
    squares = true * false * (true + false) / (true + false - 1).clip(min=1) ** 2
    return float(squares.sum() / counts.sum()) + _alone(counts)


def _with_smooth(model: Model, columns: Sequence[Column], seed: int) -> Model:
    """It reads every number, since a cause that is too slight for bins may still help."""
    network, values = model.network, {column.name: column.values for column in columns}
    causes = {*network.causes, *(cause for cause, _ in model.weak_edges)} - {*network.outcomes}
    inputs = [column for column in columns if not column.labels or column.name in causes]
    succeeded = successes(network.outcomes, values)
    rows = np.random.default_rng(seed).permutation(len(succeeded))[:_MOST_FOR_SMOOTH]
    held, used = np.split(rows, [len(rows) // 10])
    fitted = [c._replace(values=c.values[used]) for c in inputs if np.ptp(c.values[used])]
    continuous = any(not column.labels and column.levels(2) is None for column in fitted)
    if len(rows) < _FEWEST_FOR_SMOOTH or not continuous or succeeded[used].var() == 0:
        return model
    smooth = Smooth.fit(fitted, succeeded[used], seed)
    unseen = {name: column[held] for name, column in values.items()}
    binned = _brier(network.chances(unseen, leave_out=True), succeeded[held])
    better = _brier(smooth.chances(unseen), succeeded[held]) < binned
    return model._replace(smooth=smooth) if better else model
