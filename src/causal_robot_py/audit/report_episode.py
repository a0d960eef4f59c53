"""One episode in full: what the robot saw, chose and did, and what would otherwise have been."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from causal_robot_py.blackbox.reader import Log, Summary
from causal_robot_py.core.decision import Candidate, Decision
from causal_robot_py.core.episode import Episode, Step
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import OperatorNoted, QuestionAnswered
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.scene import Scene
from causal_robot_py.explanation import pictures, wording
from causal_robot_py.explanation.answers import answer
from causal_robot_py.explanation.evidence import aimed_offset
from causal_robot_py.explanation.hindsight import Hindsight, UnaccountedError
from causal_robot_py.explanation.timeline import Moment, timeline
from causal_robot_py.stacking.candidate_map import candidate_figure

_STEPS_DRAWN = 6


class Picture(NamedTuple):
    """An image, as the `src` that holds it."""

    caption: str
    source: str


class Passage(NamedTuple):
    """Words, and a row of pictures."""

    title: str
    text: str
    pictures: Sequence[Picture] = ()


@dataclass
class Account:
    """What the report shows of an episode."""

    summary: Summary
    timeline: list[Moment] = field(default_factory=list)
    why: str = ""
    responsibility: Picture | None = None
    passages: list[Passage] = field(default_factory=list)
    notes: list[OperatorNoted] = field(default_factory=list)
    questions: list[QuestionAnswered] = field(default_factory=list)
    trouble: str = ""
    """Why the rest of it is missing."""


def account_of(log: Log, summary: Summary, seed: int) -> Account:
    """As much as can be told. One unreadable episode must not cost the whole report."""
    account = Account(summary)
    try:
        events = log.events(summary.id)
        account.timeline = timeline(events, most=len(events))
        episode = log.episode(summary.id)
        account.notes = episode.every(OperatorNoted)
        account.questions = episode.every(QuestionAnswered)
        why = answer(episode, Question(seed=seed))
        account.why = why.text
        if why.responsibility:
            bars = pictures.responsibility_figure(why.responsibility)
            account.responsibility = _drawn("Responsibility, from 0 to 1", bars)
        account.passages += _counterfactual(episode, seed)
        account.passages += [_decision(log, episode, n) for n in range(1, len(episode.steps) + 1)]
    except InputError as error:
        account.trouble = str(error)
    return account


def _decision(log: Log, episode: Episode, number: int) -> Passage:
    steps = episode.steps
    step, shown = steps[number - 1], []
    if number > len(steps) - _STEPS_DRAWN:
        chances = candidate_figure(step.decision, step.before)
        shown = [_seen(log, step.before, "Before"), _drawn("The chance to stand, by aim", chances)]
        if after := step.after or step.released:
            shown.append(_seen(log, after, "After"))
    text = answer(episode, Question(kind="decision", step=number)).text
    return Passage(f"Decision {number}: block {step.decision.block}", text, shown)


def _counterfactual(episode: Episode, seed: int) -> list[Passage]:
    """The last placement, beside the nearest aim that would have reversed its outcome."""
    steps = episode.steps
    if not (steps and (step := steps[-1]).judgement and step.after):
        return []
    change = answer(episode, Question(kind="least-change", seed=seed))
    tower = {*step.decision.tower, step.decision.block}
    real, other = ("stood", "fall") if step.judgement.stood else ("fell", "stand")
    shown = [_drawn(f"What happened: it {real}", pictures.scene_figure(_only(step.after, tower)))]
    if change.figures.get("p_changed"):
        shift = (change.figures["shift_x"], change.figures["shift_y"])
        x, y = (aimed_offset(step) + shift).tolist()
        below = _only(step.before, set(step.decision.tower))
        caption = (
            f"Aimed {wording.relative_to(shift, 'its target')}: "
            f"{wording.percent(change.figures['p_changed'])} likely to {other}"
        )
        shown.append(
            _drawn(caption, pictures.scene_figure(below, pictures.aimed_block(step, (x, y))))
        )
        with suppress(UnaccountedError):
            chances = candidate_figure(in_hindsight(steps, seed), step.before, (x, y))
            shown.append(_drawn("The chance to stand, with the errors that occurred", chances))
    return [Passage("What would have happened otherwise", change.text, shown)]


def in_hindsight(steps: Sequence[Step], seed: int) -> Decision:
    """The last decision, with each candidate's chance in the worlds that fit what then happened."""
    hindsight, decision = Hindsight.of(steps, seed), steps[-1].decision
    aims = [candidate.position for candidate in decision.candidates]
    shifts = np.reshape(aims, (-1, 2)) - decision.pose.xy
    stands = hindsight.model.column.margins(hindsight.centres, shifts) > 0
    chances = (stands @ hindsight.worlds.weights).clip(0, 1).tolist()
    candidates = (Candidate(position=aim, p_stable=p) for aim, p in zip(aims, chances, strict=True))
    return decision.model_copy(update={"candidates": tuple(candidates)})


def _seen(log: Log, scene: Scene, when: str) -> Picture:
    if jpeg := log.image(scene):
        return Picture(f"{when}, from the camera", pictures.data_address(jpeg, "jpeg"))
    return _drawn(f"{when}, drawn from the log, which has no image", pictures.scene_figure(scene))


def _drawn(caption: str, figure: Figure) -> Picture:
    return Picture(caption, pictures.data_address(pictures.png(figure)))


def _only(scene: Scene, ids: set[int]) -> Scene:
    return scene.model_copy(update={"blocks": tuple(b for b in scene.blocks if b.id in ids)})
