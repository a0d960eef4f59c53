"""Timers that keep running when simulated time is paused."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node


def every(node: Node, period: float, callback: Callable[[], None]) -> None:
    """Call back every `period` seconds of real time."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
