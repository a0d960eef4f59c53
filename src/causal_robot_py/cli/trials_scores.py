"""The `trials` commands that put a model to use."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson
from causal_robot_py.cli.output import print_result
from causal_robot_py.cli.trials_models import ModelFile, Trials
from causal_robot_py.core.errors import InputError


def check(model: ModelFile, trials: Trials, as_json: AsJson = False) -> None:
    """Check a table against the five principles for judging a causal network."""
    from causal_robot_py.trials.model import Model
    from causal_robot_py.trials.principles import check_principles, covered_settings
    from causal_robot_py.trials.trial_table import TrialTable

    network = Model.load(model, predicting=True).network
    table = TrialTable(trials, network.outcomes)
    findings = check_principles(network, table)
    result = {
        "principles": [finding._asdict() for finding in findings],
        "covered": covered_settings(network, table),
        "notes": table.notes,
    }
    lines = [f"{f.principle:17} {f.verdict:12} {f.detail}" for f in findings]
    print_result(result, "\n".join(lines + table.notes), as_json=as_json)


def evaluate(
    model: ModelFile,
    trials: Trials,
    simulation: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Held-out simulated trials to show beside.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page with tables and plots here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score the prediction that all outcomes are true, made from the other columns alone."""
    from causal_robot_py.trials.evaluate import evaluate
    from causal_robot_py.trials.model import Model
    from causal_robot_py.trials.scores import METRICS
    from causal_robot_py.trials.trial_table import TrialTable

    loaded = Model.load(model, predicting=True)
    tables = [TrialTable(path, loaded.network.outcomes) for path in (simulation, trials) if path]
    evaluations = [evaluate(loaded, table) for table in tables]
    result, lines = evaluations[-1].as_json(), []
    if simulation:
        result["simulation"] = evaluations[0].as_json()
    for each in evaluations:
        rows = [("", *each.scores)]
        rows += zip((*METRICS, "unknown"), *each.scores.values(), strict=True)
        lines += [each.caption, *("".join(f"{c!s:22}" for c in row).rstrip() for row in rows)]
        lines += each.table.notes
    if report:
        from causal_robot_py.trials.gap_report import write_gap_report

        result["report"] = str(write_gap_report(report, loaded, evaluations))
        lines.append(f"wrote {result['report']}")
    print_result(result, "\n".join(lines), as_json=as_json)


def advise(
    model: ModelFile,
    action: Annotated[
        list[str], typer.Argument(metavar="NAME=VALUE...", help="As in xOff1=2.8cm.")
    ],
    wanted: Annotated[
        float, typer.Option(min=0.5, max=0.999, metavar="P", help="The chance that is enough.")
    ] = 0.8,
    fixed: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A variable that cannot be changed.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """For an action that is likely to fail, give the nearest that is likely to succeed."""
    from causal_robot_py.trials.advice import advise
    from causal_robot_py.trials.model import Model

    for text in action:
        if "=" not in text:
            raise InputError(f"a value is written NAME=VALUE; got {text!r}")
    values = dict(text.split("=", 1) for text in action)
    advice = advise(Model.load(model, predicting=True), values, wanted=wanted, fixed=fixed or ())
    print_result(advice._asdict(), advice.text, as_json=as_json)
