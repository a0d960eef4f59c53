"""Writing a rosbag2 folder that survives the death of its writer."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from causal_robot_py.blackbox import index
from causal_robot_py.blackbox.bag import METADATA
from causal_robot_py.blackbox.records import Record, Topic

__all__ = ["BagWriter", "Topic"]

_MESSAGE_HEADER = 31


class BagWriter:
    """Writes MCAP files into a folder that must be new.

    Records are not gathered into chunks, so each is in the file as soon as `write` returns, and on
    the disk as soon as `sync` does.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self._files: list[_File] = []
        self._begin_file()
        _sync_folder(folder.parent)

    @property
    def file_size(self) -> int:
        """Of the file that is being written."""
        return self._files[-1].size

    @property
    def size(self) -> int:
        """Of all the files."""
        return sum(file.size for file in self._files)

    def write(self, topic: Topic, data: bytes, nanoseconds: int) -> None:
        """Append one serialised message."""
        self._files[-1].write(topic, data, nanoseconds)

    def sync(self) -> None:
        """Return once all that was written would outlast a power cut."""
        self._files[-1].sync()

    def split(self) -> None:
        """Finish the file, and begin the next."""
        self._files[-1].finish()
        self._begin_file()

    def close(self) -> None:
        """Add the summary and the metadata, which `ros2 bag` needs."""
        self._files[-1].finish()
        with (self.folder / METADATA).open("x") as file:
            yaml.safe_dump({"rosbag2_bagfile_information": _metadata(self._files)}, file)
            file.flush()
            os.fsync(file.fileno())
        _sync_folder(self.folder)

    def _begin_file(self) -> None:
        self._files.append(_File(self.folder / f"{self.folder.name}_{len(self._files)}.mcap"))
        _sync_folder(self.folder)


class _File:
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.counts: Counter[Topic] = Counter()
        self.span: tuple[int, ...] = ()
        self.size = 0
        self._file = path.open("xb")
        self._mcap = Writer(self._file, use_chunking=False, enable_data_crcs=True)
        self._mcap.start(profile="ros2", library="causal_robot")
        self._file.flush()
        self._channels: dict[Topic, int] = {}
        self._index = index.Index()

    def write(self, topic: Topic, data: bytes, nanoseconds: int) -> None:
        if topic not in self._channels:
            schema = self._mcap.register_schema(topic.type, topic.language, topic.definition)
            self._channels[topic] = self._mcap.register_channel(
                topic.name, topic.serialization, schema, {"offered_qos_profiles": topic.qos}
            )
        self._mcap.add_message(self._channels[topic], nanoseconds, data, nanoseconds)
        self._file.flush()
        self.size = self._file.tell()
        self.counts[topic] += 1
        self.span = (min((*self.span, nanoseconds)), max((*self.span, nanoseconds)))
        if index.is_indexed(topic):
            place = self.size - len(data) - _MESSAGE_HEADER
            self._index.add(Record(topic, data, nanoseconds, place))

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def finish(self) -> None:
        self._index.messages = self.counts.total()
        self._mcap.add_metadata(index.NAME, self._index.to_metadata(self._file.tell()))
        self._mcap.finish()
        self._file.flush()
        self.sync()
        self._file.close()
        del self._index, self._mcap


def _metadata(files: list[_File]) -> dict[str, Any]:
    counts = sum((file.counts for file in files), Counter[Topic]())
    # Version 9 names the QoS policies that earlier ones number; a repaired bag may have either.
    named = any(re.search(r"history: [a-z]", topic.qos) for topic in counts)
    topics = [
        {
            "topic_metadata": {
                "name": topic.name,
                "type": topic.type,
                "serialization_format": topic.serialization,
                "offered_qos_profiles": (yaml.safe_load(topic.qos) or []) if named else topic.qos,
                "type_description_hash": "",
            },
            "message_count": count,
        }
        for topic, count in counts.items()
    ]
    return {
        "version": 9 if named else 8,
        "storage_identifier": "mcap",
        **_extent(files),
        "topics_with_message_count": topics,
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file.name for file in files],
        "files": [{"path": file.name, **_extent([file])} for file in files],
        "custom_data": {},
        "ros_distro": "",
    }


def _extent(files: list[_File]) -> dict[str, Any]:
    times = [time for file in files for time in file.span] or [0]
    return {
        "starting_time": {"nanoseconds_since_epoch": min(times)},
        "duration": {"nanoseconds": max(times) - min(times)},
        "message_count": sum(file.counts.total() for file in files),
    }


def _sync_folder(folder: Path) -> None:
    """A new file outlasts a power cut only once its name does."""
    with opened_folder(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def opened_folder(folder: Path) -> Iterator[int]:
    """Its descriptor, to sync or to lock."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
