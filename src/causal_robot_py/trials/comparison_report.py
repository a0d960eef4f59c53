"""The report of `trials compare`: the thesis's Tables 5.1 to 5.3 and Figs. 5.9 to 5.12."""

from pathlib import Path

import numpy as np

from causal_robot_py.core.episode import Step
from causal_robot_py.core.noise import Noise
from causal_robot_py.stacking.placement import select_placement
from causal_robot_py.trials.comparison import Comparison
from causal_robot_py.trials.report import Report
from causal_robot_py.trials.variable import Array

_HEADINGS = {
    "errors": "Errors of measurement and of placement",
    "prediction": "Prediction of stability, at the threshold with the best Youden index",
    "policies": "Success of each policy, with 95% intervals",
}
_NOISES = {"low": Noise.isotropic(0.001, 0.002), "high": Noise.isotropic(0.002, 0.008)}
_BARS = 25
_SHADES = np.linspace(-1e-6, 1 + 1e-6, 11)


def write_comparison_report(folder: Path, comparison: Comparison) -> Path:
    """Write it, and return its page."""
    report = Report(folder, "A campaign of trials")
    for name, rows in comparison.tables.items():
        if rows:
            report.table(name, _HEADINGS[name], rows)
    report.text(
        "Measurement error is that between two looks at a still block, so a constant bias does not "
        "show. Placement error is of the blocks that stood. A resting block's height is not "
        "measured, but taken from what it rests on."
    )
    for kind, errors in comparison.errors.items():
        if len(errors) > 1 and errors.std(axis=0).any():
            _histograms(report, kind, 100 * errors)
    if comparison.tables["prediction"]:
        _curves(report, comparison.chances, comparison.stood)
    if comparison.example:
        _maps(report, comparison.example)
    return report.save()


def _histograms(report: Report, kind: str, errors: Array) -> None:
    sigma = errors.std(axis=0, ddof=1).mean()
    edges = np.linspace(-1, 1, _BARS + 1) * max(abs(errors).max(), 3 * sigma)
    middles = (edges[:-1] + edges[1:]) / 2
    model = np.exp(-((middles / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))
    densities = [np.histogram(axis, edges, density=True)[0] for axis in errors.T]
    names = ("from_cm", "to_cm", "x", "y", "z", "gaussian")
    rows = np.transpose([edges[:-1], edges[1:], *densities, model]).tolist()
    heading = f"{kind.capitalize()} error, and the one zero-mean Gaussian for all axes"
    numbers = [dict(zip(names, row, strict=True)) for row in rows]
    with report.plot(f"{kind}_error", heading, numbers, 3) as panels:
        for axis, density, axes in zip("xyz", densities, panels, strict=True):
            axes.stairs(density, edges, fill=True, color="#e8a25c")
            axes.plot(middles, model)
            axes.locator_params(nbins=4)
            axes.set(xlabel=f"error in {axis} (cm)", ylabel="density")


def _curves(report: Report, chances: Array, stood: Array) -> None:
    thresholds = np.unique(chances)[::-1]
    hits, alarms = (
        len(kind) - np.searchsorted(np.sort(kind), thresholds)
        for kind in (chances[stood], chances[~stood])
    )
    recall, false_rate, precision = hits / hits[-1], alarms / alarms[-1], hits / (hits + alarms)
    names = ("threshold", "recall", "false_positive_rate", "precision")
    rows = np.transpose([thresholds, recall, false_rate, precision]).tolist()
    numbers = [dict(zip(names, row, strict=True)) for row in rows]
    best, limits = (recall - false_rate).argmax(), {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}
    with report.plot("curves", "ROC, and precision against recall", numbers, 2) as (roc, other):
        roc.plot([0, 1], [0, 1], ":", color="grey")
        roc.plot([0, *false_rate], [0, *recall])
        roc.plot(false_rate[best], recall[best], "o", color="crimson", label="best Youden index")
        roc.set(xlabel="false positive rate", ylabel="recall", **limits)
        roc.legend(loc="lower right")
        other.step([0, *recall], [precision[0], *precision])
        other.plot(recall[best], precision[best], "o", color="crimson")
        other.set(xlabel="recall", ylabel="precision", **limits)


def _maps(report: Report, step: Step) -> None:
    """One logged tower, decided again with no noise, with little and with much."""
    scene, logged = step.before, step.decision
    middle = scene.block(logged.tower[-1]).pose.xy
    exact = [block.model_copy(update={"covariance": (0.0,) * 36}) for block in scene.blocks]
    scene = scene.model_copy(update={"blocks": tuple(exact)})
    decisions = {
        name: select_placement(
            scene, scene.block(logged.block), noise, base=logged.tower[0], rule=logged.rule
        )
        for name, noise in {"no": Noise.isotropic(0, 0), **_NOISES}.items()
    }
    points = 100 * np.subtract([each.position for each in decisions["no"].candidates], middle)
    chances = {name: [each.p_stable for each in d.candidates] for name, d in decisions.items()}
    names = ("x_cm", "y_cm", *(f"p_{name}_noise" for name in chances))
    rows = np.column_stack([points, *chances.values()]).tolist()
    numbers = [dict(zip(names, row, strict=True)) for row in rows]
    heading = "The chance to stand: likely enough (red), and stable with no noise (green)"
    with report.plot("candidates", heading, numbers, len(_NOISES)) as panels:
        for (name, noise), axes in zip(_NOISES.items(), panels, strict=True):
            shading = axes.tricontourf(*points.T, chances[name], _SHADES, cmap="Blues")
            for shown, level, colour in (("no", 0.5, "lime"), (name, logged.rule.threshold, "red")):
                if min(chances[shown]) < level < max(chances[shown]):
                    axes.tricontour(*points.T, chances[shown], [level], colors=colour)
                axes.plot(*100 * np.subtract(decisions[shown].pose.xy, middle), "x", color=colour)
            sigmas = 1000 * noise.perception.sigma[0], 1000 * noise.placement.sigma[0]
            title = "sight {:g} mm, aim {:g} mm".format(*sigmas)
            axes.set(xlabel="x (cm)", ylabel="y (cm)", title=title, aspect="equal")
        axes.figure.colorbar(shading, ax=panels, label="P(stable)", ticks=[0, 0.5, 1])
