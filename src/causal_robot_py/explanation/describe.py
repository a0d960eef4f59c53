"""What happened? Read straight from the log, with no inference."""

import numpy as np

from causal_robot_py.core.episode import Episode, Look, Step
from causal_robot_py.core.events import EpisodeStarted, PlacementDecided, StageStarted
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.wording import Reply, place_of

_VERDICTS = {"release": "let go", "correct": "corrected it", "put back": "put it back"}


def describe(episode: Episode) -> Reply:
    """The whole episode, step by step."""
    sentences, steps = [], episode.steps
    for start in episode.every(EpisodeStarted):
        if start.queue:
            blocks = f"block{'s' * (len(start.queue) > 1)} {wording.listing(start.queue)}"
            sentences.append(f"The robot set out to put {blocks} on block {start.base}.")
    for step in steps:
        sentences += describe_step(step)
    figures = {"steps": float(len(steps))} | ({"height": episode.end.height} if episode.end else {})
    return Reply([*sentences, ending(episode)], figures)


def describe_step(step: Step) -> list[str]:
    """One decision, and what came of it."""
    decision, judgement = step.decision, step.judgement
    block, chance = decision.block, wording.percent(decision.p_stable)
    if decision.look_again:
        return [f"With block {block} {chance} likely to stand, it looked again."]
    if decision.alternatives and not decision.accepted:
        return [f"It stopped short of block {block}, which was {chance} likely to stand."]
    if not decision.accepted and not judgement:
        return [f"It declined to place block {block}, which was only {chance} likely to stand."]
    aim = f"It aimed block {block} {place_of(step, decision.pose.xy)}, {chance} likely to stand."
    told = [aim, *(_describe_look(step, look) for look in step.looks)]
    if not judgement:
        return told
    if not judgement.stood:
        return [*told, "The tower fell."]
    seen = step.after.find(block) if step.after else None
    if not seen or seen.remembered:
        return [*told, "The tower stood."]
    miss = wording.relative_to(np.subtract(seen.pose.xy, decision.pose.xy), "its target")
    return [*told, f"The block was then seen {miss}, and the tower stood."]


def _describe_look(step: Step, look: Look) -> str:
    report = look.report
    done = _VERDICTS[report.verdict]
    if not report.measured:
        return f"The held block was hidden, and it {done}."
    miss = wording.relative_to(np.subtract(report.measured.xy, step.decision.pose.xy), "its target")
    return f"It saw the held block {miss}, and {done}."


def ending(episode: Episode) -> str:
    """How the episode ended, or where its log stops."""
    end = episode.end
    if end is None:
        return f"The episode is unfinished: its log stops{_moment(episode)}."
    if end.outcome == "aborted":
        return wording.sentence(f"The episode was aborted{_moment(episode)}{_reason(end.reason)}")
    standing = wording.count(end.height, "block")
    return wording.sentence(f"The episode ended with {standing} standing{_reason(end.reason)}")


def _reason(reason: str) -> str:
    return f": {reason}" if reason else ""


def _moment(episode: Episode) -> str:
    steps = episode.steps
    if not steps:
        return " before any placement was chosen"
    if steps[-1].judgement:
        return f" after block {steps[-1].decision.block} was placed"
    last = [p for p in episode.payloads if isinstance(p, StageStarted | PlacementDecided)][-1]
    if isinstance(last, StageStarted):
        return f" after the stage {last.stage!r} began for block {last.block}"
    return f" before the arm moved for block {steps[-1].decision.block}"
