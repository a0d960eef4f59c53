"""Looking up transforms. The ROS wheels have no tf2_ros."""

import threading
from collections import defaultdict, deque
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.rotations import from_vector, to_quaternion, to_rotation, to_vector
from causal_robot_py.ros import qos
from causal_robot_py.ros.convert import seconds, to_pose

_HISTORY = 500
_Link = tuple[Floats, Floats]  # A rotation matrix and a shift.


class Frames:
    """The recent history of the tf tree."""

    def __init__(self, node: Node) -> None:
        self.latest_stamp = 0.0
        self._changed = threading.Condition()
        self._parents: dict[str, str] = {}
        self._fixed: dict[str, Any] = {}
        self._moving: dict[str, deque[tuple[float, Any]]] = defaultdict(
            partial(deque, maxlen=_HISTORY)
        )
        node.create_subscription(TFMessage, "/tf", partial(self._add, False), 100)
        node.create_subscription(
            TFMessage, "/tf_static", partial(self._add, True), qos.STATIC_TRANSFORMS
        )

    def pose(self, frame: str, within: str, stamp: float, timeout: float) -> Pose:
        """Where `frame` was in `within` at `stamp`, waiting for tf to catch up."""
        with self._changed:
            pose = self._changed.wait_for(lambda: self._lookup(frame, within, stamp), timeout)
            if pose is None:
                raise CausalRobotError(
                    f"tf has no transform from {frame!r} to {within!r} at {stamp:.3f} s",
                    ErrorCode.NOT_READY,
                )
            return pose

    def _add(self, is_fixed: bool, message: TFMessage) -> None:
        with self._changed:
            for link in message.transforms:
                child, stamp = link.child_frame_id, seconds(link.header.stamp)
                self._parents[child] = link.header.frame_id
                if is_fixed:
                    self._fixed[child] = link.transform
                else:
                    self._moving[child].append((stamp, link.transform))
                    self.latest_stamp = stamp
            self._changed.notify_all()

    def _lookup(self, frame: str, within: str, stamp: float) -> Pose | None:
        up, down = self._ancestry(frame), self._ancestry(within)
        common = next((name for name in up if name in down), None)
        if common is None:
            return None
        rotation, position = np.eye(3), np.zeros(3)
        for child in (*up[: up.index(common)], *reversed(down[: down.index(common)])):
            if (link := self._in_parent(child, stamp)) is None:
                return None
            turn, shift = link
            if child in up:
                rotation, position = turn @ rotation, turn @ position + shift
            else:
                rotation, position = turn.T @ rotation, turn.T @ (position - shift)
        x, y, z = position.tolist()
        return Pose(position=(x, y, z), orientation=to_quaternion(rotation))

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame]
        while (parent := self._parents.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        return chain

    def _in_parent(self, child: str, stamp: float) -> _Link | None:
        if child in self._fixed:
            return _link(self._fixed[child])
        for (end, later), (start, earlier) in pairwise(reversed(self._moving[child])):
            if start <= stamp <= end and start < end:
                return _between(_link(earlier), _link(later), (stamp - start) / (end - start))
        return None


def _link(transform: Any) -> _Link:
    pose = to_pose(transform)
    return to_rotation(pose.orientation), np.array(pose.position)


def _between(start: _Link, end: _Link, fraction: float) -> _Link:
    turn = from_vector(fraction * to_vector(end[0] @ start[0].T))
    return turn @ start[0], start[1] + fraction * (end[1] - start[1])
