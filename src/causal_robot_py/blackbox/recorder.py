"""The black box itself: what is written, when it is sealed, and when a file or a bag ends."""

import getpass
import shutil
import socket
import time
import uuid
from collections.abc import Hashable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from causal_robot_py import __version__
from causal_robot_py.blackbox import shelf
from causal_robot_py.blackbox.envelopes import Heading, from_event, heading_of
from causal_robot_py.blackbox.keys import key_path, own_key
from causal_robot_py.blackbox.own_events import SETUP_KINDS, LogDeleted, OwnEvent, Recording
from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE, Record, Topic
from causal_robot_py.blackbox.seals import Chain, Digests
from causal_robot_py.core.events import (
    EpisodeEnded,
    EpisodeStarted,
    Event,
    NodeStarted,
    Payload,
    SceneLatched,
    StageStarted,
)
from causal_robot_py.core.names import DEFAULT_NAMESPACE
from causal_robot_py.files.blackbox_settings import BlackboxSettings
from causal_robot_py.files.runs import new_run_name

_RUNS_REMEMBERED = 200
_BAGS_WITHIN_LIMIT = 4
_UNDER_WAY = (SceneLatched.kind, EpisodeStarted.kind, StageStarted.kind)


class Recorder:
    """Writes a signed log. Call it from one thread, and `tick` about once a second.

    recorder = Recorder(BlackboxSettings(folder="logs"))
    recorder.log("episode-1", EpisodeStarted(base=0, queue=(1,)))
    recorder.close()
    """

    def __init__(
        self,
        settings: BlackboxSettings,
        all_settings: dict[str, Any] | None = None,
        namespace: str = DEFAULT_NAMESPACE,
    ) -> None:
        self.missed = 0
        """Events that a node sent, and that neither this log nor the one before holds."""
        self.episode = ""
        """The one that is under way."""
        self._actor = ""
        self._settings, self._all_settings = settings, all_settings or {}
        self._key = own_key(key_path(settings.key))
        self._shelf = Path(settings.folder).expanduser().resolve()
        self._events = Topic.of(f"{namespace.rstrip('/')}/events", EVENT_TYPE, latched=True)
        self._seals = Topic.of(f"{namespace.rstrip('/')}/seals", SEAL_TYPE)
        self._run, self._sequence = uuid.uuid4().hex[:8], 0
        self._latched: dict[Hashable, tuple[Topic, bytes]] = {}
        self._setup: dict[str, list[bytes]] = {}
        self._pending = Digests()
        self._is_torn = False
        self._begin_bag()

    @property
    def folder(self) -> Path:
        """The bag that is being written."""
        return self._writer.folder

    @property
    def free_bytes(self) -> int:
        """On its disk."""
        return shutil.disk_usage(self._shelf).free

    @property
    def refusal(self) -> str:
        """Why no placement may start, or ""."""
        if not self.folder.is_dir():
            return f"the black box's bag {self.folder} has been removed"
        free, reserve = self.free_bytes / 1e9, self._settings.reserve_gigabytes
        if free < reserve:
            return (
                f"the black box's disk has {free:.2f} GB free, and blackbox.reserve_gigabytes is "
                f"{reserve:g}"
            )
        return ""

    def event(self, data: bytes) -> None:
        """Record a serialised event. When this returns, it is signed and on the disk."""
        heading = heading_of(data)
        self._split_if_full()
        self._write_event(data, heading)
        if heading.kind == NodeStarted.kind:
            self._setup[heading.source] = [data]
            if heading.source == self._actor:  # It died, so its episode will never be ended.
                self.episode = ""
        elif heading.kind in SETUP_KINDS:
            self._setup.setdefault(heading.source, []).append(data)
        elif heading.kind in _UNDER_WAY:
            self.episode, self._actor = heading.episode, heading.source
        elif heading.kind == EpisodeEnded.kind and heading.episode == self.episode:
            self.episode = ""

    def log(self, episode: str, payload: Payload | OwnEvent) -> None:
        """Record an event that did not come over ROS."""
        self._split_if_full()  # First, so that the next file's own event takes the earlier number.
        self.event(self._serialised(episode, payload))

    def stream(self, topic: Topic, data: bytes, *, repeat: bool = False) -> None:
        """Record a message. It is in the file at once, and sealed by the next event or `tick`.

        With `repeat`, each later file begins with the topic's latest message.
        """
        self._split_if_full()
        if repeat:
            self._latched[topic, None] = (topic, data)
        self._write(topic, data)

    def latch(self, topic: Topic, data: bytes, part: Hashable = None) -> None:
        """Record a message that holds until the next for the same topic and `part`.

        It is repeated in each later file, and sealed alone so that any export may take it.
        """
        self._split_if_full()
        self._latched[topic, part] = (topic, data)
        self._write_alone(topic, data, "")

    def tick(self) -> None:
        """Seal and sync what has come since the last time, and keep to the retention limit."""
        self._seal_pending()
        if self.head != self._chain.head:
            self._sync()
        share = self._settings.keep_gigabytes * 1e9 / _BAGS_WITHIN_LIMIT
        # Only whole logs are deleted, since part of one would not verify.
        if share and self._writer.size > max(share, 2 * self._opening_size) and not self.episode:
            self.close()
            self._begin_bag()

    def close(self) -> None:
        """Say under signature that nothing follows, for each episode and for the log."""
        if self._is_torn:  # After a write that failed, the log is cut, and must look it.
            self._held.close()
            return
        self._seal_pending()
        for episode in list(self._chain.episodes):
            self._seal(episode, closes="episode")
        self._seal("", closes="log")
        with self._held:
            self._writer.close()

    def _begin_bag(self) -> None:
        self._previous, self._heard = shelf.last_log(self._shelf)
        self._writer = shelf.new_bag(self._shelf, self._settings.name or new_run_name())
        self._held = ExitStack()
        self._held.enter_context(shelf.holding(self.folder))
        self._chain, self._events_written = Chain(self._key), 0
        self.events, self.head = 0, ""  # What is on the disk: how many, and the last seal's hash.
        self._begin_file()
        for data in (data for of_node in self._setup.values() for data in of_node):
            self._write_event(data, heading_of(data))
        if limit := self._settings.keep_gigabytes * 1e9:
            for bag in shelf.beyond_limit(self._shelf, limit * (1 - 1 / _BAGS_WITHIN_LIMIT)):
                self.log("", LogDeleted(bag=bag.name))
                shelf.delete(bag)
        self._opening_size = self._writer.size

    def _begin_file(self) -> None:
        computer = socket.gethostname()
        recording = Recording(
            bag=self.folder.name,
            robot=self._settings.robot_name or computer,
            operator=self._settings.operator or login_name(),
            computer=computer,
            version=__version__,
            settings=self._all_settings,
            previous=self._previous,
            heard=dict(list(self._heard.items())[-_RUNS_REMEMBERED:]),
        )
        data = self._serialised("", recording)
        self._write_event(data, heading_of(data))
        for topic, data in self._latched.values():
            self._write_alone(topic, data, "")
        # However small the limit, a file takes more than what it repeats.
        self._full_at = max(self._settings.split_megabytes * 1e6, 2 * self._writer.file_size)

    def _split_if_full(self) -> None:
        if self._writer.file_size >= self._full_at:
            self._seal_pending()
            self._writer.split()
            self._begin_file()

    def _serialised(self, episode: str, payload: Payload | OwnEvent) -> bytes:
        event = Event(
            stamp=time.time(),
            source="blackbox",
            run=self._run,
            sequence=self._sequence,
            episode=episode,
            kind=payload.kind,
            payload=payload.model_dump_json(),
        )
        self._sequence += 1
        return from_event(event)

    def _write_event(self, data: bytes, heading: Heading) -> None:
        expected = self._heard.pop(heading.run, 0)
        self._heard[heading.run] = max(expected, heading.sequence + 1)
        missed = 0 if heading.run == self._run else max(heading.sequence - expected, 0)
        # What happens during an episode, such as a stop of the arm, is sealed as part of it.
        is_apart = heading.kind in (*SETUP_KINDS, LogDeleted.kind)
        episode = heading.episode or ("" if is_apart else self.episode)
        name = f"event {heading.sequence} of {heading.source} ({heading.kind})"
        self._write_alone(self._events, data, episode, event=name, missed=missed)
        self._events_written += 1
        self.missed += missed
        if heading.sequence >= expected:  # Catching up need not wait on what an older log holds.
            self._sync()

    def _write_alone(self, topic: Topic, data: bytes, episode: str, **more: object) -> None:
        self._seal_pending()
        self._write(topic, data)
        self._seal(episode, **more)

    def _write(self, topic: Topic, data: bytes) -> None:
        record = Record(topic, data, time.time_ns())
        self._append(record)
        self._pending.add(record)

    def _seal_pending(self) -> None:
        if self._pending:
            self._seal(self.episode)

    def _seal(self, episode: str, **more: object) -> None:
        now = time.time_ns()
        seal = self._chain.seal(self._pending.take(), now, episode, **more)
        self._append(Record(self._seals, seal.to_bytes(), now))

    def _append(self, record: Record) -> None:
        self._is_torn = True
        self._writer.write(record.topic, record.data, record.nanoseconds)
        self._is_torn = False

    def _sync(self) -> None:
        self._writer.sync()
        self.events, self.head = self._events_written, self._chain.head


def login_name() -> str:
    """Of the user who runs this process."""
    with suppress(KeyError, OSError):  # A container's user may have none.
        return getpass.getuser()
    return ""
