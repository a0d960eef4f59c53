"""Reading a log, whole or cut short, whether the black box or `ros2 bag record` made it."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from causal_robot_py.blackbox.bag import Bag, BagFile
from causal_robot_py.blackbox.envelopes import heading_of, picture_of, stamp_of, to_event
from causal_robot_py.blackbox.index import Index, index_of
from causal_robot_py.blackbox.own_events import Recording, decode_as
from causal_robot_py.blackbox.records import EVENT_TYPE, DamagedError, Record
from causal_robot_py.core.episode import Episode, choose_episode
from causal_robot_py.core.errors import InputError, later_format
from causal_robot_py.core.events import FORMAT_VERSION, Event
from causal_robot_py.core.scene import Scene

SAME_FRAME = 0.001
"""A scene and its image have stamps this close, in seconds."""


class Summary(NamedTuple):
    """One episode in a line."""

    id: str
    outcome: str
    steps: int
    started: float
    """When its first event was recorded, in Unix seconds."""


class Log:
    """What a bag held when this was made.

    log = Log("logs/run/bag")
    episode = log.episode(log.episodes[0].id)
    jpeg = log.image(episode.steps[0].before)
    """

    def __init__(self, path: Path | str) -> None:
        self.bag = Bag(path)
        # The events of an episode are often in one chunk, which is expanded once.
        self._at = lru_cache(maxsize=4)(lambda file, place: file.at(place))

    @property
    def messages(self) -> int:
        """How many whole messages it holds, of all topics."""
        return sum(index.messages for _, index in self._indexes)

    @cached_property
    def episodes(self) -> list[Summary]:
        """In the order in which they began."""
        found: dict[str, Summary] = {}
        for _, index in self._indexes:
            for name, entry in index.episodes.items():
                if name and entry.started is not None:
                    known = found.get(name) or Summary(name, "unfinished", 0, entry.started / 1e9)
                    outcome = entry.outcome or known.outcome
                    found[name] = Summary(name, outcome, known.steps + entry.steps, known.started)
        return list(found.values())

    def episode(self, episode_id: str | None = None) -> Episode:
        """One episode; by default the latest."""
        chosen = self.choose(episode_id)
        return Episode.from_events(chosen, self.events(chosen))

    def choose(self, episode_id: str | None) -> str:
        """The id, if the log has that episode; by default the latest's."""
        return choose_episode((summary.id for summary in self.episodes), episode_id)

    def events(self, episode_id: str) -> list[Event]:
        """An episode's events, as they were recorded; for "", those that belong to none."""
        # A recorder of `ros2 bag` may hear a latched event twice.
        found = dict.fromkeys(record.data for record in self.event_records(episode_id))
        return [to_event(data) for data in found]

    def event_records(self, episode_id: str) -> Iterator[Record]:
        """The same, still serialised, with the times at which they were recorded."""
        for file, index in self._indexes:
            entry = index.episodes.get(episode_id)
            for place in dict.fromkeys(entry.places) if entry else ():
                for record in self._at(file, place):
                    is_event = record.topic.type == EVENT_TYPE
                    if is_event and heading_of(record.data).episode == episode_id:
                        yield record

    def image(self, scene: Scene) -> bytes | None:
        """The JPEG from which a scene was latched, if the log has it."""
        for file, index in self._indexes:
            for stamp, place in index.images:
                for record in (
                    self._at(file, place) if abs(stamp - scene.stamp) < SAME_FRAME else ()
                ):
                    if record.topic.has_scene_images and stamp_of(record.data) == stamp:
                        return picture_of(record.data)
        return None

    @cached_property
    def recording(self) -> Recording | None:
        """Who and what made the log, if the black box did."""
        found = (decode_as(Recording, to_event(each.data)) for each in self.event_records(""))
        return next(filter(None, found), None)

    @cached_property
    def _indexes(self) -> list[tuple[BagFile, Index]]:
        try:
            indexes = [(file, index_of(file)) for file in self.bag.files]
        except DamagedError as error:
            raise DamagedError(f"{error}; `blackbox repair` saves what can be read") from error
        if (version := max(index.format_version for _, index in indexes)) > FORMAT_VERSION:
            raise later_format(self.bag.path, version, FORMAT_VERSION)
        return indexes


def read_episode(bag: Path | str, episode_id: str | None = None) -> Episode:
    """One episode of a log; by default the latest.

    episode = read_episode("logs/run/bag")
    """
    return Log(bag).episode(episode_id)


def read_episodes(bag: Path | str) -> Iterator[Episode]:
    """Every episode of a log, in the order in which they began.

    A recorder that restarted may have caught only the end of its first, which is left out.
    """
    log = Log(bag)
    for number, summary in enumerate(log.episodes):
        episode = Episode.from_events(summary.id, log.events(summary.id))
        if number or not (log.recording and log.recording.previous) or _has_its_scenes(episode):
            yield episode


def read_events(bag: Path | str) -> Iterator[Event]:
    """Each event, in the order in which it was recorded."""
    for record in Bag(bag).records(lambda topic: topic.type == EVENT_TYPE):
        yield to_event(record.data)


def read_records(bag: Path | str) -> Iterator[Record]:
    """Each whole message, in the order in which it was recorded."""
    return Bag(bag).records()


def _has_its_scenes(episode: Episode) -> bool:
    try:
        return episode.steps is not None
    except InputError:
        return False
