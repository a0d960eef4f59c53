"""The `trials` commands that make a training table or a model."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.cli.progress_bar import progress_bar
from causal_robot_py.core.errors import InputError

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="What `trials learn` wrote.")]
NewModel = Annotated[Path, typer.Option(metavar="MODEL", help="The BIF file to write.")]
Trials = Annotated[Path, typer.Argument(metavar="CSV", help="A table with one row a trial.")]
Pair = tuple[float, float]


class Binning(str, Enum):
    """What all of a variable's bins have in common."""

    width = "width"
    number = "count"


def simulate(
    count: Annotated[int, typer.Option(metavar="N", help="Trials in the finished table.")],
    out: Annotated[Path, typer.Option(metavar="CSV", help="The table; a part of it is resumed.")],
    seed: Seed = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores; all by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    noise_sigma: Annotated[
        Pair | None, typer.Option(metavar="X Y", help="Spread of each release, in metres.")
    ] = None,
    noise_bias: Annotated[
        Pair | None, typer.Option(metavar="X Y", help="Mean error of each release, in metres.")
    ] = None,
    noise_from: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Take both from collected trials.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Drop two cubes on a third in PyBullet, at random offsets."""
    from causal_robot_py.core.noise import Gaussian
    from causal_robot_py.trials.simulate import Recipe, simulate

    noise = Gaussian(sigma=noise_sigma or (0, 0), bias=noise_bias or (0, 0))
    if noise_from:
        from causal_robot_py.trials.mitigation import measured_noise
        from causal_robot_py.trials.trial_table import TrialTable

        if noise_sigma or noise_bias:
            raise InputError("give either --noise-from or the noise itself")
        noise = measured_noise(TrialTable(noise_from))
    with progress_bar() as bar:
        task = bar.add_task("Trials", total=count)
        kept = simulate(
            out,
            count,
            Recipe(seed=seed, noise=noise),
            jobs=jobs or -1,
            scheduler=scheduler,
            progress=lambda done: bar.update(task, completed=done),
        )
    result = {"out": str(out), "trials": count, "resumed_from": kept, "noise": noise.model_dump()}
    resumed = f", of which {kept:,} were there" if kept else ""
    print_result(result, f"{out} holds {count:,} simulated trials{resumed}", as_json=as_json)


def learn(
    trials: Trials,
    out: NewModel,
    bins: Annotated[
        int | None, typer.Option(metavar="N", help="By default, chosen by cross-validation.")
    ] = None,
    binning: Annotated[Binning, typer.Option(help="What the bins share.")] = Binning.width,
    outcome: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A true-or-false result, earliest first."),
    ] = None,
    inputs: Annotated[
        list[str] | None, typer.Option("--input", metavar="NAME", help="Set at random: a root.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="CAUSE:EFFECT", help="A known edge.")
    ] = None,
    forbid: Annotated[
        list[str] | None, typer.Option(metavar="CAUSE:EFFECT", help="An edge that cannot be.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to leave out.")
    ] = None,
    smooth: Annotated[
        bool | None, typer.Option(help="Add a model with no bins; the default without --bins.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a causal Bayesian network from any table, and draw it in MODEL.svg."""
    from causal_robot_py.trials.graph_picture import graph_svg
    from causal_robot_py.trials.learn import learn
    from causal_robot_py.trials.structure import Knowledge
    from causal_robot_py.trials.trial_table import TrialTable

    knowledge = Knowledge(outcome or (), inputs or (), _edges(require), _edges(forbid))
    _require_apart(out, trials)
    table = TrialTable(trials, knowledge.outcomes)
    with progress_bar() as bar:
        task = bar.add_task("Learning", total=None)
        model, chosen, losses = learn(
            table,
            knowledge,
            bins=bins,
            binning=binning.value,
            ignored=ignore or (),
            smooth=bins is None if smooth is None else smooth,
            seed=seed,
            report=lambda step: bar.update(task, description=f"Learning with {step}"),
        )
    model.save(out)
    network, picture = model.network, out.with_name(f"{out.name}.svg")
    picture.write_text(graph_svg(model), "utf-8")
    unseen = {name: int((n.sum(axis=-1) == 0).sum()) for name, n in network.counts.items()}
    unseen = {name: count for name, count in unseen.items() if count}
    result = {
        "edges": network.edges,
        "weak_edges": model.weak_edges,
        "bins": chosen,
        "losses": losses,
        "outcomes": network.outcomes,
        "unknown_settings": unseen,
        "smooth": model.smooth is not None,
        "notes": table.notes,
    }
    lines = [
        *(f"{cause} -> {effect}" for cause, effect in network.edges),
        *(f"{a} -> {b} (found, but too weak to fit on these trials)" for a, b in model.weak_edges),
        *(f"{name} is unknown in {n:,} parent settings, never seen" for name, n in unseen.items()),
        *table.notes,
        f"wrote {out} ({chosen} bins{', and a smooth model' * bool(model.smooth)}) and {picture}",
    ]
    print_result(result, "\n".join(lines), as_json=as_json)


def update(
    model: ModelFile,
    trials: Trials,
    out: NewModel,
    trust: Annotated[
        float, typer.Option(metavar="N", help="What simulation is worth in a setting, in trials.")
    ] = 2.0,
    as_json: AsJson = False,
) -> None:
    """Adjust a model to a few of the robot's own trials."""
    from causal_robot_py.trials.mitigation import update
    from causal_robot_py.trials.model import Model
    from causal_robot_py.trials.trial_table import TrialTable

    _require_apart(out, trials)
    before = Model.load(model, predicting=True)
    table = TrialTable(trials, before.network.outcomes)
    update(before, table, trust).save(out)
    text = "\n".join([*table.notes, f"wrote {out}, updated with {len(table):,} trials"])
    print_result(
        {"out": str(out), "trials": len(table), "notes": table.notes}, text, as_json=as_json
    )


def _edges(written: list[str] | None) -> list[tuple[str, str]]:
    edges = [text.partition(":") for text in written or ()]
    for cause, colon, effect in edges:
        if not (cause and effect) or cause == effect:
            raise InputError(f"an edge is written CAUSE:EFFECT; got {cause + colon + effect!r}")
    return [(cause, effect) for cause, _, effect in edges]


def _require_apart(out: Path, trials: Path) -> None:
    if out.resolve() == trials.resolve():
        raise InputError(f"--out would overwrite the trials in {trials}")
