"""The arm as MoveIt's URDF has it, and the postures that put its hand somewhere.

MoveIt's own solvers restart at random, know nothing of the profile's bounds on a base, and give a
Cartesian path that may be partial or jump. So only their model is used.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation, Slerp

from causal_robot_py.core.trajectory import Joints
from causal_robot_py.core.transforms import Transform
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.inverse_kinematics import InverseKinematics, Positions
from causal_robot_py.motion.ports import ARRIVAL_TOLERANCE
from causal_robot_py.ros.moveit.kinematics import Kinematics
from causal_robot_py.ros.moveit.waiting import not_ready

_LIMIT_MARGIN = 0.01
"""The fraction of each joint's range that postures leave unused at either end."""
_INSIDE = 1e-6
_POSTURE_SEEDS = 16
_LINE_STEP = 0.005
_LARGEST_JOINT_STEP = 0.15


class Arm:
    """Knows nothing of collisions. Each limit is the tighter of MoveIt's and the profile's."""

    def __init__(self, robot: RobotProfile, moveit_urdf: str) -> None:
        self._robot = robot
        self._model, self._own = Kinematics(moveit_urdf), Kinematics(robot.urdf.read_text())
        # MoveIt takes a frame that it does not know for its planning frame, and dies of a joint.
        joints = (*robot.joints, *robot.gripper.springs)
        wanted = (robot.frame, robot.gripper.frame, *joints)
        known = self._model.links | self._model.joints.keys()
        if missing := [name for name in wanted if name not in known]:
            raise not_ready(f"MoveIt's robot has no {', '.join(missing)}")
        self.limits: dict[str, tuple[float, float, float]] = {}
        for name in joints:
            both = np.array([model.joints[name].limits for model in (self._model, self._own)])
            self.limits[name] = (both[:, 0].max(), both[:, 1].min(), both[:, 2].min())
        self._lowest, self._highest, speeds = np.array([self.limits[j] for j in robot.arm.joints]).T
        margin = _LIMIT_MARGIN * (self._highest - self._lowest)
        self._solver = InverseKinematics(
            self._hand, self._lowest + margin, self._highest - margin, speeds / speeds.max()
        )
        chain = [joint.name for joint in self._model.chain(robot.gripper.frame)]
        self.hand_links = self._model.links_below([j for j in chain if j in robot.arm.joints][-1])
        self._origin = self._model.pose({}, robot.frame)

    def frame_pose(self, joints: Joints, frame: str) -> Transform:
        """In the robot's frame. A maker's URDF may lack the camera, or call it something else."""
        model = self._model if frame in self._model.links else self._own
        return np.linalg.solve(model.pose(joints, self._robot.frame), model.pose(joints, frame))

    def positions(self, joints: Joints) -> Positions:
        """The arm's part of `joints`. Raises, naming it, if a joint is well past its limit."""
        for name in self._robot.arm.joints:
            low, high, _ = self.limits[name]
            if not low - ARRIVAL_TOLERANCE <= joints[name] <= high + ARRIVAL_TOLERANCE:
                raise not_ready(
                    f"{name} at {joints[name]:.3f} is outside its limits, {low:.3f} to {high:.3f}"
                )
        return np.array([joints[name] for name in self._robot.arm.joints])

    def joints(self, others: Joints, positions: Positions) -> Joints:
        """The inverse of `positions`."""
        return others | dict(zip(self._robot.arm.joints, positions.tolist(), strict=True))

    def clamped(self, joints: Joints) -> Joints:
        """The profile's joints only, and inside their limits: a micrometre over stops MoveIt."""
        return {
            name: min(max(joints[name], low + _INSIDE), high - _INSIDE)
            for name, (low, high, _) in self.limits.items()
            if name in joints
        }

    def allows(self, path: NDArray[np.float64]) -> bool:
        """Whether each row of positions is within the limits."""
        return bool(np.all((self._lowest - _INSIDE <= path) & (path <= self._highest + _INSIDE)))

    def postures(self, start: Joints, hand: Transform) -> Iterator[Joints]:
        """Ways to hold the hand there, nearest to `start` first."""
        here, solver = self.positions(start), self._solver
        shape = (_POSTURE_SEEDS, len(here))
        anywhere = np.random.default_rng(0).uniform(solver.lowest, solver.highest, shape)
        for seeds in ([here], anywhere):
            solved = (solver.solve(seed, self._origin @ hand) for seed in seeds)
            found = [posture for posture in solved if posture is not None]
            for posture in sorted(found, key=lambda posture: np.linalg.norm(posture - here)):
                yield self.joints(start, posture)

    def line(self, start: Joints, hand: Transform) -> NDArray[np.float64] | None:
        """Postures that carry the hand straight there, if all exist and none jumps."""
        path = [self.positions(start)]
        ends = np.array([self._hand(path[0])[0], self._origin @ hand])
        count = int(np.linalg.norm(ends[1, :3, 3] - ends[0, :3, 3]) / _LINE_STEP) + 2
        waypoints = np.linspace(ends[0], ends[1], count)
        turn = Slerp([0, count - 1], Rotation.from_matrix(ends[:, :3, :3]))
        waypoints[:, :3, :3] = turn(range(count)).as_matrix()
        for waypoint in waypoints[1:]:
            posture = self._solver.solve(path[-1], waypoint)
            if posture is None or np.abs(posture - path[-1]).max() > _LARGEST_JOINT_STEP:
                return None
            path.append(posture)
        return np.array(path)

    def _hand(self, posture: Positions) -> tuple[Transform, NDArray[np.float64]]:
        return self._model.pose_and_jacobian(self.joints({}, posture), self._robot.gripper.frame)
