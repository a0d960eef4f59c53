"""Telling the black box."""

import itertools
import threading
import uuid

from builtin_interfaces.msg import Time
from rclpy.node import Node

from causal_robot import msg
from causal_robot_py.blackbox.own_events import FileUsed
from causal_robot_py.core.events import FORMAT_VERSION, Payload
from causal_robot_py.ros import qos


class EventLog:
    """Publishes a node's events, numbered so that a missing one shows."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(msg.Event, "events", qos.EVENTS)
        self._lock = threading.Lock()
        self._run_id = uuid.uuid4().hex[:8]
        self._sequence = itertools.count()

    def log(self, episode: str, payload: Payload | FileUsed, stamp: Time | None = None) -> None:
        """Send an event, from any thread. By default it is stamped by the node's clock."""
        with self._lock:
            event = msg.Event(
                stamp=stamp or self._node.get_clock().now().to_msg(),
                source=self._node.get_name(),
                run=self._run_id,
                sequence=next(self._sequence),
                episode=episode,
                kind=payload.kind,
                format_version=FORMAT_VERSION,
                payload=payload.model_dump_json(),
            )
            self._publisher.publish(event)
