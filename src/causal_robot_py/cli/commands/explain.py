"""`causal-robot explain`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, BlockSize, Namespace, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.names import DEFAULT_NAMESPACE

Pair = tuple[float, float] | None


def command(
    bag: Annotated[Path | None, typer.Argument(metavar="BAG", help="A recorded log.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Ask the running explainer.")] = False,
    offset: Annotated[
        Pair, typer.Option(metavar="X Y", help="Explain one noise-free block on another.")
    ] = None,
    episode: Annotated[
        str | None, typer.Option(metavar="ID", help="By default the latest.")
    ] = None,
    question: Annotated[
        str,
        typer.Option(
            metavar="KIND", help="outcome, describe, decision, contrast, what-if or least-change."
        ),
    ] = "outcome",
    step: Annotated[
        int | None, typer.Option(metavar="N", help="Which placement, from 1; by default the last.")
    ] = None,
    alternative: Annotated[
        Pair,
        typer.Option(metavar="X Y", help="For contrast and what-if: metres from the block below."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your own model, as file.py:function.")
    ] = None,
    block_size: BlockSize = 0.075,
    namespace: Namespace = DEFAULT_NAMESPACE,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Answer a question about an episode."""
    from causal_robot_py.core.explanation import Question

    if [bag is not None, live, offset is not None].count(True) != 1:
        raise InputError("give exactly one of BAG, --live and --offset X Y")
    asked = Question(kind=question, step=step, alternative=alternative, seed=seed)
    if model and not bag:
        raise InputError("--model goes with a BAG; a running explainer has the setting 'model'")
    if offset:
        if episode or asked != Question(seed=seed):
            raise InputError("--offset explains an outcome; it takes no episode, step or question")
        from causal_robot_py.explanation.offset import explain_offset

        explanation = explain_offset(offset, block_size)
    elif bag:
        from causal_robot_py.blackbox.reader import read_episode

        recorded = read_episode(bag, episode)
        from causal_robot_py.causal.loading import load_model
        from causal_robot_py.explanation.answers import answer

        explanation = answer(recorded, asked, load_model(model) if model else None)
    else:
        from causal_robot_py.ros.client import explain_live

        explanation = explain_live(asked, episode, namespace)
    print_result(explanation.model_dump(), explanation.text, as_json=as_json)
