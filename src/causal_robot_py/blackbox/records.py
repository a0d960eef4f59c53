"""What a bag holds, however it is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from causal_robot_py.core.errors import InputError

EVENT_TYPE = "causal_robot/msg/Event"
SEAL_TYPE = "causal_robot/msg/Seal"
IMAGE_TYPE = "sensor_msgs/msg/CompressedImage"
SCENE_IMAGE = "scene_image/compressed"

_FOREVER = "{sec: 9223372036, nsec: 854775807}"
LATCHED_QOS = (
    "- {history: 1, depth: 1000, reliability: 1, durability: 1, liveliness: 1, "
    f"deadline: {_FOREVER}, lifespan: {_FOREVER}, liveliness_lease_duration: {_FOREVER}, "
    "avoid_ros_namespace_conventions: false}"
)


class DamagedError(InputError):
    """Stored bytes make no sense, and not just because they end early."""


@dataclass(frozen=True)
class Topic:
    """A recorded topic, with the text that defines its type."""

    name: str
    type: str
    definition: bytes
    qos: str = ""
    language: str = "ros2msg"
    """Of the definition."""
    serialization: str = "cdr"

    @classmethod
    def of(cls, name: str, type_name: str, *, latched: bool = False) -> "Topic":
        """A topic whose type is a standard one or the suite's."""
        from causal_robot_py.blackbox.message_types import definition_of  # Readers do without.

        return cls(name, type_name, definition_of(type_name), LATCHED_QOS if latched else "")

    @property
    def is_latched(self) -> bool:
        """Whether its messages hold until the next."""
        return "durability: 1" in self.qos or "durability: transient_local" in self.qos

    @property
    def has_scene_images(self) -> bool:
        """Whether it carries the image of each latched scene."""
        return self.type == IMAGE_TYPE and self.name.endswith(SCENE_IMAGE)


class Record(NamedTuple):
    """One serialised message."""

    topic: Topic
    data: bytes
    nanoseconds: int
    """When it was recorded."""
    place: int = 0
    """Where its file keeps it: the offset of the message or of its chunk, or a row."""
