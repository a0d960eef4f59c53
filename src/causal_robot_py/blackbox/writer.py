"""Writing a rosbag2 folder that survives the death of its writer."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mcap.writer import Writer
from ruamel.yaml import YAML

from causal_robot_py.blackbox.message_types import EVENT_TYPE, message_types

METADATA = "metadata.yaml"

_METADATA_VERSION = 8
_FOREVER = "{sec: 9223372036, nsec: 854775807}"
_LATCHED_QOS = (
    "- {history: 1, depth: 1000, reliability: 1, durability: 1, liveliness: 1, "
    f"deadline: {_FOREVER}, lifespan: {_FOREVER}, liveliness_lease_duration: {_FOREVER}, "
    "avoid_ros_namespace_conventions: false}"
)


@dataclass(frozen=True)
class Topic:
    """A recorded topic, with the text that defines its type."""

    name: str
    type: str
    definition: bytes
    qos: str = ""

    @classmethod
    def of(cls, name: str, type_name: str, *, latched: bool = False) -> "Topic":
        """A topic whose type is a standard one or the suite's."""
        definition, _ = message_types().generate_msgdef(type_name, ros_version=2)
        return cls(name, type_name, definition.encode(), _LATCHED_QOS if latched else "")


class BagWriter:
    """Writes one MCAP file into a folder that must be new.

    Records are not gathered into chunks, so each is in the file as soon as `write` returns, and
    each event is on the disk.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self._path = folder / f"{folder.name}_0.mcap"
        self._file = self._path.open("xb")
        self._mcap = Writer(self._file, use_chunking=False)
        self._mcap.start(profile="ros2", library="causal_robot")
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._span: tuple[int, int] | None = None

    def write(self, topic: Topic, data: bytes, nanoseconds: int) -> None:
        """Append one serialised message."""
        if topic not in self._channels:
            schema = self._mcap.register_schema(topic.type, "ros2msg", topic.definition)
            self._channels[topic] = self._mcap.register_channel(
                topic.name, "cdr", schema, {"offered_qos_profiles": topic.qos}
            )
        self._mcap.add_message(self._channels[topic], nanoseconds, data, nanoseconds)
        self._file.flush()
        if topic.type == EVENT_TYPE:
            os.fsync(self._file.fileno())
        self._counts[topic] += 1
        first, last = self._span or (nanoseconds, nanoseconds)
        self._span = (min(first, nanoseconds), max(last, nanoseconds))

    def close(self) -> None:
        """Add the summary and the metadata, which `ros2 bag` needs."""
        self._mcap.finish()
        self._file.close()
        YAML().dump({"rosbag2_bagfile_information": self._metadata()}, self.folder / METADATA)

    def _metadata(self) -> dict[str, object]:
        def extent() -> dict[str, object]:
            first, last = self._span or (0, 0)
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": topic.name,
                    "type": topic.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": topic.qos,
                    "type_description_hash": "",
                },
                "message_count": count,
            }
            for topic, count in self._counts.items()
        ]
        return {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent()}],
            "custom_data": {},
            "ros_distro": "",
        }
