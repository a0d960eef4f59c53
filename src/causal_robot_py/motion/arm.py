"""The postures that put the hand somewhere, whatever they collide with.

Every planner uses these. MoveIt's own solvers restart at random, know nothing of the profile's
bounds on a base, and give a Cartesian path that may be partial or jump.
"""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.core.transforms import Transform
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Urdf
from causal_robot_py.motion.chain import Chain, Positions
from causal_robot_py.motion.inverse_kinematics import InverseKinematics
from causal_robot_py.motion.ports import ARRIVAL_TOLERANCE

_LIMIT_MARGIN = 0.01
"""The fraction of each joint's range that postures leave unused at either end."""
_INSIDE = 1e-6
_POSTURE_SEEDS = 16
_LINE_STEP = 0.005
_LARGEST_JOINT_STEP = 0.15


class Arm:
    """Kinematics within a URDF's soft limits."""

    def __init__(self, robot: RobotProfile, urdf: Urdf) -> None:
        self._urdf = urdf
        self._names = robot.arm.joints
        self._sent = (*robot.joints, *robot.gripper.springs)
        limits = [urdf.limits[name] for name in self._names]
        self._lowest, self._highest = np.array([limit.soft for limit in limits]).T
        speeds = np.array([limit.speed for limit in limits])
        margin = _LIMIT_MARGIN * (self._highest - self._lowest)
        chain = Chain(urdf, robot.gripper.frame, self._names)
        self._solver = InverseKinematics(
            chain, self._lowest + margin, self._highest - margin, speeds / speeds.max()
        )

    def frame_pose(self, joints: Joints, frame: str) -> Transform:
        """Forward kinematics, to a frame that some joint moves."""
        names = [j.attrib["name"] for j in self._urdf.chain(frame) if j.get("type") != "fixed"]
        known = self._urdf.with_mimics(joints)
        poses, _ = Chain(self._urdf, frame, names).tip(np.array([[known[n] for n in names]]))
        return np.array(poses[0])

    def positions(self, joints: Joints) -> Positions:
        """The arm's part of `joints`. Raises, naming it, if a joint is well past its limit."""
        for name, low, high in zip(self._names, self._lowest, self._highest, strict=True):
            if not low - ARRIVAL_TOLERANCE <= joints[name] <= high + ARRIVAL_TOLERANCE:
                raise CausalRobotError(
                    f"{name} at {joints[name]:.3f} is outside its limits, {low:.3f} to {high:.3f}",
                    ErrorCode.NOT_READY,
                )
        return np.array([joints[name] for name in self._names])

    def joints(self, others: Joints, positions: Positions) -> Joints:
        """The inverse of `positions`."""
        return others | dict(zip(self._names, positions.tolist(), strict=True))

    def clamped(self, joints: Joints) -> Joints:
        """The profile's joints only, and inside their limits: a micrometre over stops MoveIt."""
        ranges = {name: self._urdf.limits[name].soft for name in self._sent}
        return {
            name: min(max(joints.get(name, 0.0), low + _INSIDE), high - _INSIDE)
            for name, (low, high) in ranges.items()
        }

    def allows(self, path: Positions) -> bool:
        """Whether each row of positions is within the limits."""
        return bool(np.all((self._lowest - _INSIDE <= path) & (path <= self._highest + _INSIDE)))

    def postures(self, start: Joints, hand: Transform) -> list[Joints]:
        """Ways to hold the hand there, nearest to `start` first."""
        here = self.positions(start)
        shape = (_POSTURE_SEEDS, len(here))
        anywhere = np.random.default_rng(0).uniform(self._lowest, self._highest, shape)
        found = self._solver.solve(np.vstack([here, anywhere]), hand)
        efforts = ((found - here) ** 2 / self._solver.mobility).sum(axis=1)
        return [self.joints(start, posture) for posture in found[np.argsort(efforts)]]

    def line(self, start: Joints, hand: Transform) -> Positions | None:
        """Postures that carry the hand straight there, if all exist and none jumps."""
        here = self.positions(start)
        (origin,), _ = self._solver.chain.tip(here[None])
        count = int(np.linalg.norm(hand[:3, 3] - origin[:3, 3]) / _LINE_STEP) + 1
        waypoints = np.linspace(origin, hand, count + 1)[1:]
        turn = Slerp([0, count], Rotation.from_matrix([origin[:3, :3], hand[:3, :3]]))
        waypoints[:, :3, :3] = turn(range(1, count + 1)).as_matrix()
        postures = self._solver.solve(np.tile(here, (count, 1)), waypoints)
        if len(postures) < count:
            return None
        path = np.vstack([here, postures])
        return path if np.abs(np.diff(path, axis=0)).max() <= _LARGEST_JOINT_STEP else None
