"""The injected faults that befall the hand and the blocks."""

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from causal_robot_py.core.pose import Pose, Quaternion, Vector2, Vector3
from causal_robot_py.core.transforms import Transform, to_matrix, to_pose
from causal_robot_py.files.robot import GripperProfile
from causal_robot_py.files.sim_settings import SimSettings
from causal_robot_py.sim.arm_error import ArmError, Vector
from causal_robot_py.sim.body import RobotBody
from causal_robot_py.sim.shove import Shove

_BETWEEN_FINGERS = 0.04
_MOST_OFF_CENTRE = 0.02
_FAR_AWAY = (0.0, 0.0, 10.0)
_LEFT = 0.2
"""The hand has left a block once it is this far from it."""
_NEAR = 0.08


class Mishaps:
    """Watches what the hand does, and strikes at the right moment."""

    def __init__(
        self,
        client: Any,
        robot: RobotBody,
        gripper: GripperProfile,
        blocks: Collection[int],
        sim: SimSettings,
    ) -> None:
        self._client, self._robot, self._gripper, self._blocks = client, robot, gripper, blocks
        self._slip, self._faults = sim.placement_error, sim.faults
        arm, self._random = np.random.default_rng([sim.seed, 1]).spawn(2)
        self.arm = ArmError(sim.faults, arm)
        self.held: int | None = None
        """The body that both fingers press on."""
        self._closed = False
        self._released: int | None = None
        self._shove: Shove | None = None

    @property
    def is_busy(self) -> bool:
        """Whether a block is being shoved, or has yet to clear the hand after it."""
        return self._shove is not None

    @property
    def is_dragging(self) -> bool:
        """Whether a block is being shoved."""
        return self._shove is not None and self._shove.is_dragging

    def before_closing(self) -> None:
        """Put the block between the fingers off centre, in the direction that they leave free."""
        self._closed = True
        if not self._faults.grasp_error or self.held is not None:
            return
        grip = self._hand_pose() @ to_matrix(self._gripper.grip)
        for body in self._blocks:
            if math.dist(self._position(body), grip[:3, 3]) < _BETWEEN_FINGERS:
                miss = self._random.normal(scale=self._faults.grasp_error)
                free = np.cross(grip[:3, 1], (0, 0, 1))[:2]
                self._nudge(body, free * np.clip(miss, -_MOST_OFF_CENTRE, _MOST_OFF_CENTRE))

    def before_opening(self) -> None:
        """From now on, a block that loses touch with the fingers has been let go."""
        self._closed = False
        if self.held is not None:
            self._grip_afresh(self.held, *self._client.getBasePositionAndOrientation(self.held))

    def each_step(self, now: float) -> None:
        """Call before each step of the physics."""
        if self._shove:
            self._shove = None if self._shove.advance(now) else self._shove
        elif any(self._slip):
            self._follow_grip(now)

    def each_tick(self, now: float, *, commanded: bool) -> None:
        """Call before each tick in which anything moves."""
        if not self._shove:
            self._follow_grip(now)
        before = self.arm.offset
        if self.held is not None and commanded:
            self.arm.carry(self._hand() - (*before, 0.0))
        elif self._released is None and self.held is None:
            self.arm.fade()
        else:
            self.arm.pause()
        self._shift_arm(self.arm.offset - before)
        self._knock_once_left(now)

    def leap(self, teleport: Callable[[], None]) -> None:
        """Do at once what a motion would have done bit by bit."""
        client, before, start = self._client, self.arm.offset, self._hand_pose()
        self.arm.pause()
        teleport()
        end = self._hand_pose()
        if self.held is None:
            self.arm.forget()
        else:
            position, orientation = client.getBasePositionAndOrientation(self.held)
            block = to_matrix(Pose(position=position, orientation=orientation))
            pose = to_pose(end @ np.linalg.solve(start, block))
            self._grip_afresh(self.held, pose.position, pose.orientation)
            for hand in (start, end):
                self.arm.carry(hand[:3, 3] - (*before, 0.0))
            self.arm.pause()
        self._shift_arm(self.arm.offset - before)

    def _grip_afresh(self, body: int, position: Vector3, orientation: Quaternion) -> None:
        """Bullet's old contacts keep their directions as the hand turns, and jam the fingers."""
        self._client.resetBasePositionAndOrientation(body, _FAR_AWAY, orientation)
        self._client.performCollisionDetection()
        self._client.resetBasePositionAndOrientation(body, position, orientation)

    def _shift_arm(self, by: Vector) -> None:
        if by.any():
            for body in (self._robot.id, *([] if self.held is None else [self.held])):
                self._nudge(body, by)

    def _knock_once_left(self, now: float) -> None:
        if self._released is None or self._shove:
            return
        top = self._position(self._released)
        if math.dist(self._hand(), top) > _LEFT + math.hypot(*self._gripper.grip.position):
            self._released = None
            if self._faults.knock:
                tower = [
                    b for b in self._blocks if math.dist(self._position(b)[:2], top[:2]) < _NEAR
                ]
                angle, distance = self._random.uniform(0, math.tau), self._faults.knock
                shove = distance * math.cos(angle), distance * math.sin(angle)
                self._start_shove(int(self._random.choice(tower)), shove, now)

    def _follow_grip(self, now: float) -> None:
        left, right = (self._touched_by(self._robot.links[link]) for link in self._gripper.links)
        if self.held is not None and not self._closed and self.held not in left | right:
            self._released, self.held = self.held, None
            if any(self._slip):
                self._start_shove(self._released, self._slip, now)
        elif self.held is None and left & right:
            self.held = min(left & right)

    def _start_shove(self, body: int, offset: Vector2, now: float) -> None:
        self._shove = Shove(self._client, self._robot.id, body, offset, now)

    def _touched_by(self, finger: int) -> set[int]:
        contacts = self._client.getContactPoints(self._robot.id, linkIndexA=finger)
        return {contact[2] for contact in contacts if contact[9] > 0} & set(self._blocks)

    def _hand_pose(self) -> Transform:
        return to_matrix(self._robot.link_pose(self._gripper.frame))

    def _hand(self) -> Vector:
        return np.array(self._robot.link_pose(self._gripper.frame).position)

    def _position(self, body: int) -> Vector:
        return np.array(self._client.getBasePositionAndOrientation(body)[0])

    def _nudge(self, body: int, by: Vector) -> None:
        """Move a body along the table, and leave its speed as it is."""
        client = self._client
        position, orientation = client.getBasePositionAndOrientation(body)
        velocities = client.getBaseVelocity(body)
        client.resetBasePositionAndOrientation(body, np.add(position, (*by, 0.0)), orientation)
        client.resetBaseVelocity(body, *velocities)
