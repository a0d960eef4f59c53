"""One attempt at a tower, put together from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import (
    EpisodeEnded,
    Event,
    LookedAfterRelease,
    LookedBeforeRelease,
    Payload,
    PlacementDecided,
    PlacementJudged,
    SceneLatched,
)
from causal_robot_py.core.scene import Scene

P = TypeVar("P", bound=Payload)


class Look(NamedTuple):
    """A look at the held block, and the scene that it gave."""

    report: LookedBeforeRelease
    scene: Scene


@dataclass(frozen=True)
class Step:
    """One decision. `after` and `judgement` are None unless it was carried out and seen."""

    before: Scene
    decision: Decision
    after: Scene | None = None
    judgement: PlacementJudged | None = None
    earlier: tuple[Scene, ...] = ()
    """The scenes before `before` that the decision drew on."""
    looks: tuple[Look, ...] = ()
    """Those taken with the block over the tower, in order."""
    released: Scene | None = None
    """What was seen as soon as the hand had drawn back."""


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
                decision = payload.decision
                earlier = tuple(map(self.scene, decision.earlier))
                steps.append(Step(self.scene(decision.scene_id), decision, earlier=earlier))
            elif isinstance(payload, LookedBeforeRelease | LookedAfterRelease | PlacementJudged):
                if not steps or steps[-1].decision.block != payload.block:
                    raise InputError(f"the log lacks the decision for block {payload.block}")
                step, scene = steps[-1], self.scene(payload.scene_id)
                if isinstance(payload, LookedBeforeRelease):
                    steps[-1] = replace(step, looks=(*step.looks, Look(payload, scene)))
                elif isinstance(payload, LookedAfterRelease):
                    steps[-1] = replace(step, released=scene)
                else:
                    steps[-1] = replace(step, after=scene, judgement=payload)
        return steps

    def scene(self, scene_id: str) -> Scene:
        """The scene that was latched under this id."""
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
