"""`causal-robot plan`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.cli.progress_bar import progress_bar

BUDGET = 0.01
DRAWN_STEPS = 6
PICTURES = (".png", ".pdf", ".svg")


def command(
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL",
            help="gridworld, rocksample, rocksample:SIZE,ROCKS, tag, a grid's YAML file, "
            "a .pomdp file, or file.py:function.",
        ),
    ],
    episodes: Annotated[
        int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many to run.")
    ] = 100,
    steps: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100_000,
            metavar="N",
            help="The most in an episode. By default the model's horizon, or until the discount "
            "leaves under 0.001.",
        ),
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help=f"For each step: {BUDGET}, unless --trials is given."),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(
            min=1, max=10**9, metavar="N", help="For each step. Alone, it makes a run repeatable."
        ),
    ] = None,
    transitions: Annotated[
        str, typer.Option(metavar="NAME", help="interventional, observational or counterfactual.")
    ] = "interventional",
    picture: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the policy and the returns, as PNG, PDF or SVG."),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run episodes of a model, planning each step, and report the discounted return."""
    import gc
    import time
    from dataclasses import replace

    import numpy as np

    from causal_robot_py.core.errors import InputError
    from causal_robot_py.pomdp.episodes import mean_and_error, run_episodes
    from causal_robot_py.pomdp.loading import load_problem
    from causal_robot_py.pomdp.planner import Planner, check_limits

    budget = BUDGET if budget is None and trials is None else budget
    check_limits(budget, trials)
    if picture and not (picture.suffix.lower() in PICTURES and picture.parent.is_dir()):
        raise InputError(
            f"{picture} must be in a folder that exists, and end in .png, .pdf or .svg"
        )
    began = time.monotonic()
    problem = load_problem(model, transitions, steps)
    planner = Planner(problem.model)
    set_up = time.monotonic() - began

    gc.freeze()
    running = run_episodes(planner, problem.world, episodes, steps, budget, trials, seed)
    done, seconds = [], []
    with progress_bar() as bar:
        for episode in bar.track(running, episodes, description="Planning"):
            gc.freeze()  # Or a collection would walk all that is kept, in the middle of a step.
            seconds.append(np.array([step.seconds for step in episode.steps]))
            done.append(replace(episode, steps=episode.steps[:DRAWN_STEPS]))
    mean, error = mean_and_error([episode.discounted_return for episode in done])
    times = np.concatenate(seconds)
    if picture:
        from causal_robot_py.pomdp.picture import draw_run

        title = model if transitions == "interventional" else f"{model}, {transitions}"
        draw_run(title, problem, planner, done, picture)
    result = {
        "mean_return": mean,
        "standard_error": error,
        "seconds_per_step": times.mean(),
        "longest_step_seconds": times.max(),
        "late_steps": int((times > max(1.1 * budget, budget + 0.001)).sum()) if budget else 0,
        "set_up_seconds": set_up,
        "episodes": episodes,
        "mean_steps": len(times) / episodes,
    }
    text = (
        f"return  {mean:.4g} +- {error:.2g} over {episodes:,} episodes "
        f"of {len(times) / episodes:.1f} steps\n"
        f"a step  {times.mean() * 1000:.2f} ms, at most {times.max() * 1000:.2f} ms\n"
        f"set-up  {set_up:.2f} s"
    )
    print_result(result, text, as_json=as_json)
