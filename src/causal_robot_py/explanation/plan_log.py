"""An episode of the `plan` action, move by move, and what can be said of it without a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.plan_events import ActionObserved, ActionPlanned, PlanStarted
from causal_robot_py.explanation import wording

Item = TypeVar("Item")

_MOST_LISTED = 20


@dataclass(frozen=True)
class Move:
    """One action, with what the robot saw before and after it. Numbers count from 1."""

    number: int
    before: str
    reflex: str
    advice: ActionPlanned | None
    action: str
    after: str


def last_run(episode: Episode) -> tuple[PlanStarted, Episode]:
    """The last start under the episode's name, which a robot may reuse, and what followed it."""
    starts = [
        (at, each) for at, each in enumerate(episode.payloads) if isinstance(each, PlanStarted)
    ]
    place, started = starts[-1]
    return started, Episode(episode.id, episode.payloads[place:])


def moves_of(episode: Episode) -> list[Move]:
    """The actions whose results were observed."""
    moves: list[Move] = []
    last, advice = ActionObserved(action="", observation=""), None
    for event in episode.payloads:
        if isinstance(event, ActionPlanned):
            advice = event
        elif isinstance(event, ActionObserved):
            if event.action:
                known = last.observation, last.reflex, advice
                moves.append(Move(len(moves) + 1, *known, event.action, event.observation))
            last, advice = event, None
    return moves


def up_to(items: Sequence[Item], step: int | None) -> Sequence[Item]:
    """The steps as far as the one asked about; by default all."""
    if step and step > len(items):
        raise InputError(
            f"there is no step {step}; the episode has {wording.count(len(items), 'step')}"
        )
    return items[:step]


def list_moves(moves: list[Move]) -> str:
    """Such as "It took UP (saw 0,1) and UP (saw 0,2)."; of many moves, only the last."""
    if not moves:
        return "It took no action."
    shown = moves[-_MOST_LISTED:]
    opening = "It took" if shown == moves else f"In its last {len(shown)} steps it took"
    return f"{opening} {wording.listing(f'{move.action} (saw {move.after})' for move in shown)}."


def advice_for(move: Move) -> str:
    """What the planner said before the move."""
    if not move.advice:
        return f"The log holds no plan for step {move.number}."
    low, high = (f"{bound:.1f}" for bound in (move.advice.lower_bound, move.advice.upper_bound))
    instead = "" if move.advice.action == move.action else f", but the robot took {move.action}"
    return (
        f"At step {move.number} the planner advised {move.advice.action} and expected a return of "
        f"{low if low == high else f'{low} to {high}'}{instead}."
    )
