"""Events as lines that a person can follow."""

import json
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from causal_robot_py.core import events
from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import Event
from causal_robot_py.core.explanation import Question
from causal_robot_py.explanation.wording import aimed_at, count, listing, percent

_QUESTIONS = {
    "decision": "Why this placement?",
    "contrast": "Why not aim {}?",
    "describe": "What happened?",
    "outcome": "Why this outcome?",
    "what-if": "What if it had been aimed {}?",
    "least-change": "What is the least change that would reverse it?",
}
_WIDTH = 160


class Moment(NamedTuple):
    """One line of a timeline."""

    seconds: float
    """Since the first event."""
    source: str
    text: str


def timeline(logged: Sequence[Event], most: int) -> list[Moment]:
    """A line for each of the last `most` events, in the order of their stamps."""
    ordered = sorted(logged, key=lambda event: event.stamp)
    return [
        Moment(event.stamp - ordered[0].stamp, event.source, in_words(event))
        for event in ordered[-most:]
    ]


def in_words(event: Event) -> str:
    """Any event, even a damaged one or one of another package's kind."""
    try:
        return _known(event.decode()) or _generic(event)
    except InputError as error:
        return f"Unreadable: {error}"


def decision_in_words(decision: Decision) -> str:
    """Such as "Chose a place for block 1: 96% likely to stand"."""
    if decision.look_again:
        choice = "Chose to look again before placing"
    else:
        choice = "Chose a place for" if decision.accepted else "Declined to place"
    return f"{choice} block {decision.block}: {percent(decision.p_stable)} likely to stand"


def question_in_words(question: Question) -> str:
    """Such as "Why this outcome?"."""
    aim = aimed_at(question.alternative or (0, 0), "the middle")
    words = _QUESTIONS.get(question.kind, question.kind).format(aim)
    return f"{words} (placement {question.step})" if question.step else words


def _known(payload: events.Payload | None) -> str | None:  # noqa: C901
    text = None
    match payload:
        case events.NodeStarted(version=version):
            text = f"Started, with version {version}"
        case events.EpisodeStarted(base=base, queue=queue) if queue:
            text = f"Set out to put block{'s' * (len(queue) > 1)} {listing(queue)} on block {base}"
        case events.SceneLatched(scene=scene):
            text = f"Saw {count(len(scene.blocks), 'block')}"
        case events.PlacementDecided(decision=decision):
            text = decision_in_words(decision)
        case events.StageStarted(block=block, stage=stage):
            text = f"Block {block}: {stage}"
        case events.LookedBeforeRelease(block=block, p_stable=chance, verdict=verdict):
            text = (
                f"Looked at block {block} in hand: {percent(chance)} likely to stand, so {verdict}"
            )
        case events.LookedAfterRelease(block=block):
            text = f"Looked again after letting go of block {block}"
        case events.PlacementJudged(stood=stood, height=height):
            text = f"The tower {'stood' if stood else 'fell'}, with {height} standing"
        case events.EpisodeEnded(outcome=outcome, reason=reason):
            text = f"Ended: {outcome}{reason and f' ({reason})'}"
        case events.QuestionAnswered(question=question):
            text = f"Answered: {question_in_words(question)}"
        case events.OperatorNoted(operator=operator, text=note):
            text = f"Note by {operator}: {note}"
    return text


def _generic(event: Event) -> str:
    """The kind, and its plain fields."""
    try:
        fields = dict(json.loads(event.payload))
    except (ValueError, TypeError):
        fields = {"payload": event.payload}
    plain = ", ".join(
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in fields.items()
        if isinstance(value, str | int | float) and value != "" and not name.endswith("_id")
    )
    title = event.kind.replace("_", " ").capitalize()
    return textwrap.shorten(f"{title}: {plain}" if plain else title, _WIDTH, placeholder="...")
