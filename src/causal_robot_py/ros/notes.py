"""Notes that an operator attaches to an episode."""

import threading

from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import OperatorNoted
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.event_log import EventLog
from causal_robot_py.ros.spinning import on_spin_thread

MAX_NAME = 100
MAX_TEXT = 4000


class Notes:
    """Sends notes to the black box."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._events = on_spin_thread(client.node, EventLog, client.node)

    def add(self, episode: str, operator: str, text: str) -> None:
        """Log one, or raise if nothing would record it."""
        for what, given, most in (("your name", operator, MAX_NAME), ("a text", text, MAX_TEXT)):
            if not 0 < len(given.strip()) <= most:
                raise InputError(f"a note needs {what}, of 1 to {most} characters")
        client, stamp = self._client, None
        client.recorder.require_alive(threading.Event())
        if client.node.count_publishers("/clock"):  # The other events are on simulated time.
            tick = client.receive(Clock, "/clock", qos_profile_sensor_data, timeout=3)
            stamp = tick and tick.clock
        note = OperatorNoted(operator=operator.strip(), text=text.strip())
        self._events.log(episode, note, stamp)
