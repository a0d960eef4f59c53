"""The robot, the table and the blocks, under physics."""

import math
from collections.abc import Sequence

import numpy as np
import pybullet
from numpy.typing import NDArray

from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Block
from causal_robot_py.core.table import Table
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.core.transforms import compose, to_matrix
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.sim_settings import SimSettings
from causal_robot_py.physics.bullet import FRICTION, add_block, connect
from causal_robot_py.sim.body import RobotBody
from causal_robot_py.sim.controller import Controller
from causal_robot_py.sim.linkages import link_up
from causal_robot_py.sim.mishaps import Mishaps
from causal_robot_py.sim.renderer import Snapshot

TICK = 0.02
"""The world advances by this many seconds at a time."""
_SLAB_THICKNESS = 0.04

_STEP = 0.004
# The stiff contacts that judge a tower in seconds make it creep when it stands for minutes.
_SOLVER = {"fixedTimeStep": _STEP, "contactERP": 0.2, "solverResidualThreshold": 1e-10}
_POSITION_GAIN = 0.2
_LOOKING_AWAY = 0.9
_STILL = 0.002
"""No block is faster than this, in metres a second, in a world at rest."""
_JITTER = 0.01
"""The solver shakes a standing tower or a loaded joint this fast; a fall is soon faster."""
_SETTLING_TICKS = 10
_FINGER_MOVE = 0.005
_NEAR = 0.03
"""Farther than any part of a robot travels in a tick."""
_FAULTLESS = SimSettings()


class World:
    """Blocks move only by physics: the hand holds one by the friction of its two fingers.

    The robot starts stowed and looking away.
    """

    def __init__(
        self,
        robot: RobotProfile,
        table: Table,
        blocks: Sequence[Block],
        sim: SimSettings = _FAULTLESS,
    ) -> None:
        self._client = client = connect()
        client.setPhysicsEngineParameter(**_SOLVER)
        self._add_slab((0.0, 0.0), (20.0, 20.0), top=0.0)
        self._table = self._add_slab(table.centre, table.size, top=table.height)
        self._blocks = {add_block(client, block): block for block in blocks}
        for body in self._blocks:
            client.changeDynamics(body, -1, frictionAnchor=True)
        self.robot = RobotBody(client, robot)
        start = dict.fromkeys(self.robot.joints, 0.0) | robot.arm.pose("stow")
        start |= robot.gripper.joints_at(0.0)
        start[robot.head.joints[0]] = _LOOKING_AWAY
        self.robot.teleport(start)
        self._controllers = {
            name: Controller({joint: start[joint] for joint in joints})
            for name, joints in robot.controllers.items()
        }
        self._driven = [joint for joints in robot.controllers.values() for joint in joints]
        self._relaxed = dict.fromkeys(robot.gripper.springs, 0.0)
        link_up(client, self.robot, robot.gripper)
        self._gripper, self._table_height = robot.gripper, table.height
        self._mishaps = Mishaps(client, self.robot, robot.gripper, self._blocks, sim)
        self.revision = object()
        """A new object whenever anything has moved."""
        self._ticks_to_settle = _SETTLING_TICKS
        self._ticks = 0

    @property
    def time(self) -> float:
        """Simulated seconds. It starts above zero, which ROS takes for no time at all."""
        return 1.0 + self._ticks * TICK

    @property
    def is_at_rest(self) -> bool:
        """Whether nothing has moved for a while."""
        return self._ticks_to_settle == 0

    @property
    def is_commanded(self) -> bool:
        """Whether the next tick follows a trajectory."""
        return any(c.is_moving(self.time, self.time + TICK) for c in self._controllers.values())

    def command(self, controller: str, trajectory: Trajectory, start: float = 0.0) -> None:
        """Give a controller a trajectory that begins at `start`; 0 means now."""
        actual, _ = self.robot.state()
        self._controllers[controller].command(trajectory, start or self.time, self.time, actual)
        gap_at = self._gripper.gap_at
        widening = gap_at(actual | trajectory.end) - gap_at(actual)
        if widening < -_FINGER_MOVE:
            self._mishaps.before_closing()
        elif widening > _FINGER_MOVE:
            self._mishaps.before_opening()

    def blocks(self) -> list[Block]:
        """Where the blocks truly are."""
        poses = map(self._client.getBasePositionAndOrientation, self._blocks)
        return [
            block.at(Pose(position=position, orientation=orientation))
            for block, (position, orientation) in zip(self._blocks.values(), poses, strict=True)
        ]

    def reported_pose(self, link: str) -> Pose:
        """A link's frame as the joints have it, which know nothing of the arm's error."""
        pose = self.robot.link_pose(link)
        position = np.subtract(pose.position, (*self._mishaps.arm.offset, 0.0))
        return Pose(position=position.tolist(), orientation=pose.orientation)

    def snapshot(self) -> Snapshot:
        """What there is to draw."""
        x, y = self._mishaps.arm.offset.tolist()
        return Snapshot(self.robot.state()[0], self.blocks(), (x, y))

    def leap(self, goal: Joints) -> None:
        """Be at the end of a motion at once, with any held block, and touch nothing on the way."""
        self._mishaps.leap(lambda: self.robot.teleport(goal))
        self._controllers = {
            name: controller.held_at(goal) for name, controller in self._controllers.items()
        }
        self._ticks_to_settle = 1

    def rearrange(self, blocks: Sequence[Block]) -> None:
        """Put the blocks somewhere else, as a person who resets the table would."""
        bodies = {block.id: body for body, block in self._blocks.items()}
        for block in blocks:
            pose = block.pose
            self._client.resetBasePositionAndOrientation(
                bodies[block.id], pose.position, pose.orientation
            )
        self._ticks_to_settle = _SETTLING_TICKS

    def clear_table(self) -> None:
        """Line the blocks up on the floor, well behind the robot."""
        self.rearrange(
            [b.at(Pose.upright(-3.0, 0.2 * b.id, b.size[2] / 2)) for b in self._blocks.values()]
        )

    def hand_over(self, block_id: int) -> None:
        """Set a block on the table, squarely between the open fingers."""
        grip = to_matrix(compose(self.robot.link_pose(self._gripper.frame), self._gripper.grip))
        (x, y), yaw = grip[:2, 3], math.atan2(grip[1, 1], grip[0, 1])
        block = next(block for block in self._blocks.values() if block.id == block_id)
        self.rearrange([block.at(Pose.upright(x, y, self._table_height + block.size[2] / 2, yaw))])

    def tick(self) -> None:
        """Advance by `TICK`. At rest, only the clock does."""
        commanded = self.is_commanded
        if commanded or not self.is_at_rest:
            self.revision = object()
            self._mishaps.each_tick(self.time, commanded=commanded)
            if not (commanded and self._glide()):
                self._simulate()
            if commanded or self._anything_moves():
                self._ticks_to_settle = _SETTLING_TICKS
            else:
                self._ticks_to_settle -= 1
        self._ticks += 1

    def _glide(self) -> bool:
        """Skip the physics of a robot that is near nothing and can keep up with its commands."""
        client, robot = self._client, self.robot
        # Blocks that are yet to feel gravity look as still as those at rest.
        if self._mishaps.is_busy or self._ticks < _SETTLING_TICKS:
            return False
        if any(client.getClosestPoints(robot.id, b, _NEAR) for b in (*self._blocks, self._table)):
            return False
        positions, velocities = (
            dict(zip(self._driven, rows[0], strict=True))
            for rows in self._setpoints(np.array([self.time + TICK]))
        )
        if self._blocks_move() or not robot.can_reach(positions, TICK):
            return False
        robot.teleport(positions | self._relaxed, velocities)
        return True

    def _setpoints(self, times: NDArray[np.float64]) -> list[list[list[float]]]:
        """The driven joints' positions at each time, and their velocities."""
        setpoints = [controller.setpoints(times) for controller in self._controllers.values()]
        return [np.hstack(part).tolist() for part in zip(*setpoints, strict=True)]

    def _simulate(self) -> None:
        client, robot, names = self._client, self.robot, self._driven
        times = self.time + (np.arange(round(TICK / _STEP)) + 0.5) * _STEP
        positions, velocities = self._setpoints(times)
        indices = [robot.joints[name] for name in names]
        motors = {
            "forces": [robot.efforts[name] for name in names],
            "positionGains": [_POSITION_GAIN] * len(names),
        }
        for time, position, velocity in zip(times, positions, velocities, strict=True):
            client.setJointMotorControlArray(
                robot.id, indices, pybullet.POSITION_CONTROL, position, velocity, **motors
            )
            self._mishaps.each_step(time)
            client.stepSimulation()

    def _anything_moves(self) -> bool:
        fastest_joint = max(map(abs, self.robot.state()[1].values()))
        return self._mishaps.is_dragging or fastest_joint > _JITTER or self._blocks_move()

    def _blocks_move(self) -> bool:
        velocities = [self._client.getBaseVelocity(body) for body in self._blocks]
        return any(math.hypot(*v) > _STILL or math.hypot(*w) > _JITTER for v, w in velocities)

    def _add_slab(self, centre: Vector2, size: Vector2, top: float) -> int:
        half = (size[0] / 2, size[1] / 2, _SLAB_THICKNESS / 2)
        shape = self._client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half)
        slab: int = self._client.createMultiBody(0, shape, basePosition=(*centre, top - half[2]))
        self._client.changeDynamics(slab, -1, lateralFriction=FRICTION)
        return slab
