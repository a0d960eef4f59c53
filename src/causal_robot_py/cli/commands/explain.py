"""`causal-robot explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from causal_robot_py.cli.options import AsJson, BlockSize, Namespace, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.names import DEFAULT_NAMESPACE

if TYPE_CHECKING:
    from causal_robot_py.core.explanation import Explanation, Question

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
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the step's map of candidates.")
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
    asked = Question.model_validate(
        {"kind": question, "step": step, "alternative": alternative, "seed": seed}
    )
    if (model or picture) and not bag:
        raise InputError("--model and --picture go with a BAG")
    if offset:
        if episode or asked != Question(seed=seed):
            raise InputError("--offset explains an outcome; it takes no episode, step or question")
        from causal_robot_py.explanation.offset import explain_offset

        explanation = explain_offset(offset, block_size)
    elif bag:
        explanation = _from_bag(bag, episode, asked, model, picture)
    else:
        from causal_robot_py.ros.client import explain_live

        explanation = explain_live(asked, episode, namespace)
    print_result(explanation.model_dump(), explanation.text, as_json=as_json)


def _from_bag(
    bag: Path, episode_id: str | None, question: "Question", model: str | None, picture: Path | None
) -> "Explanation":
    from causal_robot_py.blackbox.reader import read_episode

    episode = read_episode(bag, episode_id)
    from causal_robot_py.causal.loading import load_model  # Slow, so after the checks.
    from causal_robot_py.explanation.answers import answer

    explanation = answer(episode, question, load_model(model) if model else None)
    if picture:
        from causal_robot_py.stacking.candidate_map import draw_candidates

        if not (steps := episode.steps[: question.step]):
            raise InputError("the episode has no decision to draw")
        draw_candidates(steps[-1].decision, steps[-1].before, picture)
    return explanation
