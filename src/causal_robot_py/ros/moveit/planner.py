"""The planner behind both MoveIt drivers."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from xml.etree import ElementTree

import numpy as np
from moveit_msgs.msg import MotionPlanResponse, MoveItErrorCodes
from numpy.typing import NDArray

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.core.transforms import Transform
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.arm import Arm
from causal_robot_py.motion.ports import ARRIVAL_TOLERANCE
from causal_robot_py.motion.surroundings import Surroundings
from causal_robot_py.motion.timing import allowed_speed, line_seconds, time_path
from causal_robot_py.ros.moveit import messages
from causal_robot_py.ros.moveit.backend import Backend
from causal_robot_py.ros.moveit.legs import even_legs
from causal_robot_py.ros.moveit.merged_urdf import MergedUrdf, names_in
from causal_robot_py.ros.moveit.waiting import Patience, not_ready

_ATTEMPTS = 5
_SECONDS_AN_ATTEMPT = 5.0


class MoveItPlanner:
    """A `Planner`. MoveIt finds paths and collisions; each path is checked again and timed here."""

    def __init__(
        self, backend: Backend, robot: RobotProfile, speed: float, patience: Patience
    ) -> None:
        self._backend = backend
        self._robot = robot
        self._patience = patience
        self._in_use = threading.Lock()
        urdf, srdf = backend.describe()
        groups = sorted(names_in(ElementTree.fromstring(srdf), "group"))
        if robot.moveit.group not in groups:
            raise not_ready(f"MoveIt has no group {robot.moveit.group}, only {', '.join(groups)}")
        self._urdf = MergedUrdf(robot, urdf)
        self._arm = Arm(robot, self._urdf)
        self._speeds = {j: allowed_speed(self.limits(j)[2], speed) for j in robot.arm.joints}
        self._speed = speed
        self._arrange(Surroundings(()))
        self._resources = ExitStack()
        self._resources.callback(backend.close)
        self._resources.callback(self._tidy)

    def frame_pose(self, joints: Joints, frame: str) -> Transform:
        """Forward kinematics."""
        return self._arm.frame_pose(joints, frame)

    def limits(self, joint: str) -> tuple[float, float, float]:
        """A joint's lowest position, highest position and top speed."""
        limits = self._urdf.limits[joint]
        return *limits.soft, limits.speed

    def collides(self, joints: Joints, surroundings: Surroundings) -> bool:
        """Whether the robot touches itself or anything around it."""
        with self._in_use:
            self._arrange(surroundings)
            return self._any_collides(joints, [self._arm.positions(joints)])

    def postures(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Iterator[Joints]:
        """Collision-free ways to hold the hand there, nearest to `start` first."""
        for posture in self._arm.postures(start, hand):
            if not self.collides(posture, surroundings):
                yield posture

    def plan(self, start: Joints, goal: Joints, surroundings: Surroundings) -> Trajectory | None:
        """A collision-free motion, if one is found."""
        ends = self._arm.positions(start), self._arm.positions(goal)
        request = messages.plan_request(
            self._robot.moveit.group,
            self._arm.clamped(start),
            self._arm.clamped(goal),
            {joint: self.limits(joint)[:2] for joint in self._speeds},
            _SECONDS_AN_ATTEMPT,
        )
        with self._in_use:
            self._arrange(surroundings)
            if self._any_collides(start, ends):  # MoveIt would take all its time to say so.
                return None
            for _ in range(_ATTEMPTS):
                if (path := self._path_in(self._backend.plan(request), *ends)) is None:
                    continue
                # A maker's OMPL may look only every quarter of a radian, and then round corners.
                legs = even_legs(path, np.array(list(self._speeds.values())))
                if not self._any_collides(start, np.concatenate(legs)):
                    return time_path(self._speeds, legs)
        return None

    def plan_straight(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Trajectory | None:
        """A collision-free motion of the hand along a line, all the way or not at all."""
        if (path := self._arm.line(start, hand)) is None:
            return None
        with self._in_use:
            self._arrange(surroundings)
            if self._any_collides(start, path[1:]):
                return None
        origin = self.frame_pose(start, self._robot.gripper.frame)
        return time_path(self._speeds, [path], line_seconds(origin, hand, self._speed))

    def close(self) -> None:
        """From any thread: end a plan under way, take our objects out of the scene, and leave."""
        self._patience.begin_closing()
        with self._in_use:
            self._resources.close()

    def _tidy(self) -> None:
        with suppress(CausalRobotError):
            self._arrange(Surroundings(()))

    def _arrange(self, surroundings: Surroundings) -> None:
        """Each time, since anyone may have cleared the scene or restarted MoveIt since the last."""
        scene, hand = self._backend.scene(), self._urdf.hand_links
        self._backend.apply(messages.scene_diff(scene, surroundings, self._robot, hand))
        found, wanted = messages.our_names(self._backend.scene()), messages.names_for(surroundings)
        if wrong := (found[0] ^ wanted[0]) | (found[1] ^ wanted[1]):
            raise not_ready(f"MoveIt's scene did not take the change to {', '.join(sorted(wrong))}")

    def _any_collides(self, start: Joints, postures: Iterable[NDArray[np.float64]]) -> bool:
        states = (self._arm.clamped(self._arm.joints(start, posture)) for posture in postures)
        return self._backend.any_collides([messages.state_msg(state) for state in states])

    def _path_in(
        self, response: MotionPlanResponse, start: NDArray[np.float64], goal: NDArray[np.float64]
    ) -> NDArray[np.float64] | None:
        """Positions only, as MoveIt's times may be missing. A failure can carry a path too."""
        trajectory = response.trajectory.joint_trajectory
        if response.error_code.val != MoveItErrorCodes.SUCCESS or not trajectory.points:
            return None
        if missing := [joint for joint in self._speeds if joint not in trajectory.joint_names]:
            raise not_ready(f"MoveIt's group {self._robot.moveit.group} lacks {', '.join(missing)}")
        columns = [trajectory.joint_names.index(joint) for joint in self._speeds]
        path = np.array([point.positions for point in trajectory.points])[:, columns]
        joins_the_ends = np.abs(path[[0, -1]] - [start, goal]).max() <= 2 * ARRIVAL_TOLERANCE
        if not (joins_the_ends and self._arm.allows(path)):
            return None
        return np.array([start, *path[1:-1], goal])
