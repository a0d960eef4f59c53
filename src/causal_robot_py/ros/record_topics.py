"""The topics that a user adds to the log, whose types are known only once they are published."""

import importlib
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.validate_topic_name import validate_topic_name

from causal_robot_py.blackbox.records import EVENT_TYPE, LATCHED_QOS, SEAL_TYPE, Topic
from causal_robot_py.core.errors import InputError

_DEPTH = 100
_MSG_NAMES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}


class AddedTopics:
    """Subscribes to each as its publishers appear; call `look` now and then."""

    def __init__(
        self, node: Node, names: Iterable[str], write: Callable[[Topic, bytes], None]
    ) -> None:
        self.unrecordable: dict[str, str] = {}
        """Why not, by topic."""
        self._node, self._write = node, write
        recorded = {subscription.topic_name for subscription in node.subscriptions}
        self._awaited = {self._resolve(name) for name in names} - recorded

    def look(self) -> None:
        """Begin to record those that have a publisher by now."""
        for name in sorted(self._awaited):
            if publishers := self._node.get_publishers_info_by_topic(name):
                self._awaited.remove(name)
                try:
                    self._subscribe(name, publishers)
                except InputError as error:
                    self.unrecordable[name] = f"{name} is not recorded: {error}"
                    self._node.get_logger().error(self.unrecordable[name])

    def _resolve(self, name: str) -> str:
        try:
            validate_topic_name(name)
            return str(self._node.resolve_topic_name(name))
        except (InvalidTopicNameException, RuntimeError) as error:
            raise InputError(f"blackbox.topics: {name!r} is not a topic's name") from error

    def _subscribe(self, name: str, publishers: list[Any]) -> None:
        type_name, offers = publishers[0].topic_type, [each.qos_profile for each in publishers]
        if type_name in (EVENT_TYPE, SEAL_TYPE):
            raise InputError("a log holds the events of one suite")
        # Ask for no more than every publisher offers, or one of them would not be heard.
        reliable = all(each.reliability == ReliabilityPolicy.RELIABLE for each in offers)
        latched = all(each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offers)
        profile = QoSProfile(
            depth=_DEPTH,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        topic = Topic(name, type_name, define(type_name).encode(), LATCHED_QOS if latched else "")
        write = partial(self._write, topic)
        self._node.create_subscription(_load(type_name), name, write, profile, raw=True)


def define(type_name: str) -> str:
    """The text of a message type and of all that it contains, from its installed class."""
    sections: list[str] = []
    seen = [type_name]
    for name in seen:
        lines = [f"{'=' * 80}\nMSG: {name.replace('/msg/', '/')}"] if sections else []
        for field, idl in _load(name).get_fields_and_field_types().items():
            base, suffix = _as_in_msg_file(idl)
            lines.append(f"{base}{suffix} {field}")
            if "/" in base and (inner := base.replace("/", "/msg/")) not in seen:
                seen.append(inner)
        sections.append("".join(f"{line}\n" for line in lines))
    return "".join(sections)


def _as_in_msg_file(idl: str) -> tuple[str, str]:
    """`sequence<double, 3>` becomes `float64` and `[<=3]`."""
    if sequence := re.fullmatch(r"sequence<(.+?)(?:, (\d+))?>", idl):
        base, suffix = sequence[1], f"[<={sequence[2]}]" if sequence[2] else "[]"
    else:
        base, bracket, size = idl.partition("[")
        suffix = bracket + size
    return _MSG_NAMES.get(base, re.sub(r"<(\d+)>", r"<=\1", base)), suffix


def _load(type_name: str) -> Any:
    module, _, name = type_name.rpartition("/")
    try:
        return getattr(importlib.import_module(module.replace("/", ".")), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"its type, {type_name}, is not installed here") from error
