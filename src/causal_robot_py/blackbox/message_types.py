"""The definitions of the messages in a log."""

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from causal_robot_py.blackbox.records import EVENT_TYPE
from causal_robot_py.files.resources import resource_folder

__all__ = ["EVENT_TYPE", "definition_of", "message_types", "serialise"]


@cache
def message_types() -> Typestore:
    """The standard ROS 2 messages and the suite's own."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in resource_folder("msg").glob("*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"causal_robot/msg/{path.stem}"))
    return store


def definition_of(type_name: str) -> bytes:
    """The text that defines a type and all that it contains; empty for an unknown one."""
    store = message_types()
    known = type_name in store.types
    return store.generate_msgdef(type_name, ros_version=2)[0].encode() if known else b""


def serialise(type_name: str, /, **fields: Any) -> bytes:
    """A message, as ROS sends it."""
    store = message_types()
    return bytes(store.serialize_cdr(store.types[type_name](**fields), type_name))
