"""Making each logged decision again, from its scene, settings and seed."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from causal_robot_py.blackbox.reader import Log
from causal_robot_py.core.decision import Decision
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.events import PlacementDecided
from causal_robot_py.stacking.decide import decide

_ROUNDING = 1e-9
"""A pose changes in its last digits on its way through a ROS message."""


class Replayed(NamedTuple):
    """One decision, made again."""

    episode: str
    step: int
    """Counted from 1."""
    difference: str
    """Empty if the decision came out the same."""


def replay(bag: Path | str, episode_id: str | None = None) -> Iterator[Replayed]:
    """Each decision of a log, or of one of its episodes.

    differing = [each for each in replay("logs/run/bag") if each.difference]
    """
    log = Log(bag)
    for name in [log.choose(episode_id)] if episode_id else [each.id for each in log.episodes]:
        episode = Episode.from_events(name, log.events(name))
        for step, decided in enumerate(episode.every(PlacementDecided), start=1):
            yield Replayed(name, step, _difference(episode, decided.decision))


def _difference(episode: Episode, logged: Decision) -> str:
    try:
        again = decide(logged.request(episode.scene))
    except CausalRobotError as error:
        return f"it cannot be made again: {error}"
    if again == logged:
        return ""
    then, now = logged.model_dump(), again.model_dump()
    fields = (next(_differences(name, then[name], now[name]), "") for name in then)
    return "; ".join(filter(None, fields))


def _differences(name: str, then: Any, now: Any) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then:
            yield from _differences(f"{name}.{key}", then[key], now[key])
    elif isinstance(then, tuple) and isinstance(now, tuple):
        if len(then) != len(now):
            yield f"{name} had {len(then)} entries and has {len(now)}"
        for number, pair in enumerate(zip(then, now, strict=False)):
            yield from _differences(f"{name}[{number}]", *pair)
    elif then != now and not _is_rounding(then, now):
        yield f"{name} was {then} and is {now}"


def _is_rounding(then: object, now: object) -> bool:
    both = isinstance(then, float) and isinstance(now, float)
    return both and math.isclose(then, now, rel_tol=0, abs_tol=_ROUNDING)  # type: ignore[arg-type]
