"""Reading a log, whole or cut short."""

import struct
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from mcap.exceptions import EndOfFile, InvalidMagic, McapError
from mcap.reader import NonSeekingReader
from rosbags.serde import SerdeError

from causal_robot_py.blackbox.message_types import EVENT_TYPE, message_types
from causal_robot_py.blackbox.writer import Topic
from causal_robot_py.core.episode import Episode, choose_episode
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import Event

_BLOCK = 65536
_EVENT_PADDING = 4
"""A whole event ends in up to this many zeros."""


class Record(NamedTuple):
    """One serialised message."""

    topic: Topic
    data: bytes
    nanoseconds: int


def read_episode(bag: Path | str, episode_id: str | None = None) -> Episode:
    """One episode of a log; by default the latest.

    episode = read_episode("logs/run/bag")
    """
    by_episode = _events_by_episode(bag)
    chosen = choose_episode(by_episode, episode_id)
    return Episode.from_events(chosen, by_episode[chosen])


def read_episodes(bag: Path | str) -> Iterator[Episode]:
    """Every episode of a log, in the order in which they began."""
    return starmap(Episode.from_events, _events_by_episode(bag).items())


def _events_by_episode(bag: Path | str) -> dict[str, list[Event]]:
    by_episode: dict[str, list[Event]] = {}
    for event in read_events(bag):
        if event.episode:
            by_episode.setdefault(event.episode, []).append(event)
    return by_episode


def read_events(bag: Path | str) -> Iterator[Event]:
    """Each event, in the order in which it was recorded."""
    for record in read_records(bag):
        if record.topic.type == EVENT_TYPE:
            try:
                message: Any = message_types().deserialize_cdr(record.data, EVENT_TYPE)
            except SerdeError as error:
                raise InputError(f"{bag} holds a damaged event") from error
            yield Event.from_message(message)


def read_records(bag: Path | str) -> Iterator[Record]:
    """Each whole message of a rosbag2 MCAP folder, or of one MCAP file."""
    bag = Path(bag)
    if not bag.exists():
        raise InputError(f"{bag} does not exist")
    # Shorter names first, so that bag_10 follows bag_9.
    files = sorted(bag.glob("*.mcap"), key=lambda path: (len(path.name), path.name))
    if bag.is_dir() and not files:
        inside = next(bag.glob("*/*.mcap"), None)
        hint = f"; try {inside.parent}" if inside else ""
        raise InputError(f"{bag} is not a bag: it holds no .mcap file{hint}")
    for path in files or [bag]:
        yield from _read_file(path)


def _read_file(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        stream: Any = _WholeReads(file, _written_length(path))
        messages = NonSeekingReader(stream).iter_messages(log_time_order=False)
        try:
            for schema, channel, message in messages:
                qos = channel.metadata.get("offered_qos_profiles", "")
                name, definition = (schema.name, schema.data) if schema else ("", b"")
                topic = Topic(channel.topic, name, definition, qos)
                yield Record(topic, message.data, message.log_time)
        except EndOfFile:
            if file.tell() < 8:
                raise InputError(f"{path} is not a bag: it holds nothing") from None
        except InvalidMagic as error:
            raise InputError(f"{path} is not a bag: it is not an MCAP file") from error
        except (McapError, UnicodeDecodeError, struct.error, MemoryError) as error:
            raise InputError(f"{path} is damaged at byte {file.tell()}") from error


def _written_length(path: Path) -> int:
    """The file's length, less the zeros with which a power cut can fill its unwritten end."""
    end = length = path.stat().st_size
    with path.open("rb") as file:
        tail = b""
        while end and not tail:
            start = file.seek(max(0, end - _BLOCK))
            tail = file.read(end - start).rstrip(b"\0")
            end = start + len(tail)
    return min(length, end + _EVENT_PADDING)


class _WholeReads:
    """A file whose short reads are errors; `mcap` would pass on half a message as a whole one."""

    def __init__(self, file: Any, length: int) -> None:
        self._file = file
        self._left = length

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self._left:
            raise EndOfFile
        self._left -= size
        data: bytes = self._file.read(size)
        return data
