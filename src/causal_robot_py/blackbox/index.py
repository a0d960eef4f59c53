"""Where one file keeps each episode's events and each scene's image.

A finished file stores its index, so that one episode of a long log is read in a few seeks. For
any other file, the same index is made by reading it through.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from causal_robot_py.blackbox.bag import BagFile
from causal_robot_py.blackbox.envelopes import heading_of, stamp_of, to_event
from causal_robot_py.blackbox.records import EVENT_TYPE, DamagedError, Record, Topic
from causal_robot_py.core.events import (
    EpisodeEnded,
    OperatorNoted,
    PlacementDecided,
    QuestionAnswered,
)
from causal_robot_py.core.plan_events import PlanEnded

NAME = "causal_robot/index/1"
"""Of the MCAP metadata record. An index of another form would take another name."""
AFTERTHOUGHTS = (QuestionAnswered.kind, OperatorNoted.kind)
"""These may be about an episode of an earlier log, so they begin none."""


@dataclass
class Entry:
    """One episode, or under "" the events of none."""

    places: list[int] = field(default_factory=list)
    started: int | None = None
    """In nanoseconds; None if it was only talked about."""
    steps: int = 0
    outcome: str = ""


@dataclass
class Index:
    """Of one file."""

    messages: int = 0
    format_version: int = 0
    """The highest among its events."""
    episodes: dict[str, Entry] = field(default_factory=dict)
    images: list[tuple[float, int]] = field(default_factory=list)
    """The stamp and the place of each scene's image."""

    def add(self, record: Record) -> None:
        """Take in an event or a scene's image."""
        if record.topic.type != EVENT_TYPE:
            self.images.append((stamp_of(record.data), record.place))
            return
        _, _, _, episode, kind, version, _ = heading_of(record.data)
        entry = self.episodes.get(episode) or self.episodes.setdefault(episode, Entry())
        entry.places.append(record.place)
        if version > self.format_version:
            self.format_version = version
        if entry.started is None and kind not in AFTERTHOUGHTS:
            entry.started = record.nanoseconds
        if kind == PlacementDecided.kind:
            entry.steps += 1
        elif kind == PlanEnded.kind:
            entry.outcome = "ended"
        elif kind == EpisodeEnded.kind:
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                entry.outcome = str(json.loads(to_event(record.data).payload)["outcome"])

    def to_metadata(self, place: int) -> dict[str, str]:
        """The record to store at `place`."""
        return {"place": str(place), "index": _JSON.dump_json(self).decode()}


_JSON = TypeAdapter(Index)


def is_indexed(topic: Topic) -> bool:
    """Whether `Index.add` takes this topic's messages."""
    return topic.type == EVENT_TYPE or topic.has_scene_images


def stored_index(file: BagFile) -> Index | None:
    """The file's own index, unless a tool has copied it into a file of another layout."""
    place, metadata = file.stored(NAME) or (None, {})
    if metadata.get("place") == str(place):
        with suppress(ValidationError):
            return _JSON.validate_json(metadata.get("index", ""))
    return None


def index_of(file: BagFile) -> Index:
    """The stored index, or a new one."""
    if stored := stored_index(file):
        return stored
    index = Index()
    for record in file.scan(is_indexed):
        try:
            index.add(record)
        except DamagedError as error:
            raise DamagedError(f"{file.path}: {error}") from error
    index.messages = file.messages
    return index
