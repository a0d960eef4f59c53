"""One attempt at a tower, put together from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import (
    EpisodeEnded,
    Event,
    Payload,
    PlacementDecided,
    PlacementJudged,
    SceneLatched,
)
from causal_robot_py.core.scene import Scene

P = TypeVar("P", bound=Payload)


@dataclass(frozen=True)
class Step:
    """One decision. `after` and `judgement` are None unless it was carried out and seen."""

    before: Scene
    decision: Decision
    after: Scene | None = None
    judgement: PlacementJudged | None = None


@dataclass(frozen=True)
class Episode:
    """What was logged under one episode id, in order."""

    id: str
    payloads: tuple[Payload, ...]

    @classmethod
    def from_events(cls, episode_id: str, events: Iterable[Event]) -> "Episode":
        """Decode those of `events` that belong to the episode."""
        decoded = (event.decode() for event in events if event.episode == episode_id)
        return cls(episode_id, tuple(payload for payload in decoded if payload is not None))

    def every(self, kind: type[P]) -> list[P]:
        """The payloads of one kind."""
        return [payload for payload in self.payloads if isinstance(payload, kind)]

    @property
    def end(self) -> EpisodeEnded | None:
        """How it ended; None while it runs, or if its log was cut short."""
        return next(iter(self.every(EpisodeEnded)), None)

    @property
    def steps(self) -> list[Step]:
        """Each decision, with what the robot saw before and after it."""
        steps: list[Step] = []
        for payload in self.payloads:
            if isinstance(payload, PlacementDecided):
                steps.append(Step(self._scene(payload.decision.scene_id), payload.decision))
            elif isinstance(payload, PlacementJudged):
                if not steps or steps[-1].decision.block != payload.block:
                    raise InputError(f"the log lacks the decision for block {payload.block}")
                after = self._scene(payload.scene_id)
                steps[-1] = replace(steps[-1], after=after, judgement=payload)
        return steps

    def _scene(self, scene_id: str) -> Scene:
        for latched in self.every(SceneLatched):
            if latched.scene.id == scene_id:
                return latched.scene
        raise InputError(f"the log of episode {self.id} lacks the scene {scene_id}")


def choose_episode(known: Iterable[str], wanted: str | None) -> str:
    """The id `wanted` if it is among `known`, which runs oldest first; by default the newest."""
    ids = list(known)
    if not ids:
        raise InputError("no episode has been recorded")
    if wanted and wanted not in ids:
        raise InputError(f"there is no episode {wanted!r}; the latest are {', '.join(ids[-5:])}")
    return wanted or ids[-1]
