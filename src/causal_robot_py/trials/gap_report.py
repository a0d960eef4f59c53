"""The report of `trials evaluate`: Tables II and III and Figs. 3 and 6 of Liang et al."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from causal_robot_py.trials import cubes
from causal_robot_py.trials.evaluate import Evaluation
from causal_robot_py.trials.graph_picture import graph_svg
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.network import Network
from causal_robot_py.trials.principles import check_principles, covered_settings
from causal_robot_py.trials.report import Report, Row
from causal_robot_py.trials.scores import METRICS
from causal_robot_py.trials.trial_table import TrialTable
from causal_robot_py.trials.variable import UNSEEN

_MOST_PANELS = 12
_MOST_GROUPS = 200


def write_gap_report(folder: Path, model: Model, evaluations: Sequence[Evaluation]) -> Path:
    """Write it, and return its page. The last evaluation is the one that it is about."""
    network, table = model.network, evaluations[-1].table
    report = Report(folder, f"A learned model, scored on {table.path.name}")
    for each in evaluations:
        report.text(". ".join([each.caption, *each.table.notes]) + ".")
    _scores(report, evaluations)
    edges = [(*edge, edge in model.weak_edges) for edge in (*network.edges, *model.weak_edges)]
    rows = [dict(zip(("cause", "effect", "weak"), edge, strict=True)) for edge in edges]
    report.picture("graph", "The graph; dashed edges are too weak to fit", graph_svg(model), rows)
    findings = [finding._asdict() for finding in check_principles(network, table)]
    report.table("principles", "The five principles", findings)
    report.table("coverage", "Parent settings in the trials", [], covered_settings(network, table))
    _groups(report, table)
    _distributions(report, network, table)
    return report.save()


def _scores(report: Report, evaluations: Sequence[Evaluation]) -> None:
    scored = [
        ({"trials": each.table.path.name, "source": each.source, "model": name}, scores)
        for each in evaluations
        for name, scores in each.scores.items()
    ]
    numbers = [
        {**about, "metric": metric, **getattr(scores, metric)._asdict()}
        for about, scores in scored
        for metric in METRICS
    ]
    shown = [{**about, **scores._asdict()} for about, scores in scored]
    report.table("scores", "Prediction of success, with 95% intervals", shown, numbers)


def _groups(report: Report, table: TrialTable) -> None:
    """Trials with the same commands are a group."""
    names = [name for name in cubes.LENGTHS if name in table and cubes.commanded(name) in table]
    if not (table.of_cubes and names):
        return
    told = 100 * np.transpose([table.numbers(cubes.commanded(name))[0] for name in names])
    groups = dict.fromkeys(map(tuple, told.tolist()))
    shown: list[Row] = []
    numbers: list[Row] = []
    for number, group in enumerate(list(groups)[:_MOST_GROUPS], start=1):
        rows = (told == group).all(axis=1)
        about = {"group": number, "trials": int(rows.sum())}
        cells = {"commanded": ", ".join(f"{length:g}" for length in group)}
        for name, command in zip(names, group, strict=True):
            measured = 100 * table.lengths(name)[rows]
            measured = measured[~np.isnan(measured)]
            mean = float(measured.mean()) if len(measured) else None
            spread = float(measured.std(ddof=1)) if len(measured) > 1 else None
            cells[name] = " ± ".join(f"{part:.2f}" for part in (mean, spread) if part is not None)
            summary = {"commanded_cm": command, "mean_cm": mean, "sd_cm": spread}
            numbers.append({**about, "variable": name, "measured": len(measured), **summary})
        shown.append({**about, **cells})
    report.table("groups", "Measured offsets by group, in cm (mean ± SD)", shown, numbers)


def _distributions(report: Report, network: Network, table: TrialTable) -> None:
    variables = [v for v in network.variables.values() if v.edges and v.name in table]
    variables = sorted(variables, key=lambda v: v.name not in network.causes)[:_MOST_PANELS]
    if not variables:
        return
    states = network.states(table.values(variables))
    shares = {
        v.name: np.bincount(states[v.name][states[v.name] != UNSEEN], minlength=len(v.labels))
        / len(table)
        for v in variables
    }
    numbers = [
        {"variable": v.name, "from": low, "to": high, "training": training, "trials": trials}
        for v in variables
        for low, high, training, trials in zip(
            v.edges, v.edges[1:], network.shares(v.name), shares[v.name], strict=False
        )
    ]
    with report.plot("distributions", "Trials in each bin", numbers, len(variables)) as panels:
        for v, axes in zip(variables, panels, strict=True):
            scale, unit = (100, "cm") if v.unit == "m" else (1, v.unit)
            centres, widths = scale * v.centres, 0.9 * scale * np.diff(v.edges)
            axes.bar(centres, shares[v.name], widths, color="#e8a25c", label="these trials")
            axes.plot(centres, network.shares(v.name), "o-", label="training")
            axes.set(xlabel=f"{v.name} ({unit})" if unit else v.name, ylabel="share")
        panels[0].figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2
        )
