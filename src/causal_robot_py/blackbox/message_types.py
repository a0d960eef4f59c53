"""The definitions of the messages in a log."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from causal_robot_py.files.resources import resource_folder

EVENT_TYPE = "causal_robot/msg/Event"


@cache
def message_types() -> Typestore:
    """The standard ROS 2 messages and the suite's own."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in resource_folder("msg").glob("*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"causal_robot/msg/{path.stem}"))
    return store
