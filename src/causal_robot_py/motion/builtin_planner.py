"""The planner that needs no MoveIt: RoboPlan's collision checks and RRT-Connect."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from roboplan import core, rrt

from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.core.transforms import Transform, to_matrix
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.inverse_kinematics import InverseKinematics, Positions
from causal_robot_py.motion.surroundings import Box, Surroundings
from causal_robot_py.motion.timing import allowed_speed, time_path

_GROUP = "arm"
_LIMIT_MARGIN = 0.01
"""The fraction of each arm joint's range that plans leave unused at either end."""
_COLLISION_STEP = 0.01
_LINE_STEP = 0.005
_LINE_SPEED = 0.3
"""Of the hand along a line, in metres a second, when `speed` is 1."""
_LARGEST_JOINT_STEP = 0.15
_POSTURE_SEEDS = 16


class BuiltinPlanner:
    """A `Planner` bounded by counts and never by time, so a request always gets the same plan."""

    def __init__(self, robot: RobotProfile, speed: float) -> None:
        self._robot = robot
        self._arm = list(robot.arm.joints)
        self._scene = core.Scene("robot", core.loadUrdfSceneDescriptionFromXml(_urdf(robot)))
        self._scene.addGroup(_GROUP, self._arm)
        self._scene.allowAdjacentLinkCollisions()
        self._scene.setCollisions(list(robot.touching_links), False)
        self._joints = list(robot.joints)
        self._slots = self._scene.getJointPositionIndices(self._joints).copy()
        self._neutral = np.array(self._scene.getCurrentJointPositions())
        self._lowest, self._highest, top_speeds = np.array(list(map(self.limits, self._arm))).T
        self._speeds = {
            joint: allowed_speed(top, speed)
            for joint, top in zip(self._arm, top_speeds, strict=True)
        }
        self._columns = self._scene.getJointGroupInfo(_GROUP).v_indices.copy()
        self._kinematics = InverseKinematics(
            self._hand, self._lowest, self._highest, top_speeds / top_speeds.max()
        )
        self._line_speed = _LINE_SPEED * speed
        self._surroundings = Surroundings(())

    def frame_pose(self, joints: Joints, frame: str) -> Transform:
        """Forward kinematics."""
        return np.array(self._scene.forwardKinematics(self._full(joints), frame))

    def limits(self, joint: str) -> tuple[float, float, float]:
        """A joint's lowest position, highest position and top speed."""
        limits = self._scene.getJointInfo(joint).limits
        return limits.min_position[0], limits.max_position[0], limits.max_velocity[0]

    def collides(self, joints: Joints, surroundings: Surroundings) -> bool:
        """Whether the robot touches itself or anything around it."""
        self._arrange(joints, surroundings)
        return bool(self._scene.hasCollisions(self._full(joints)))

    def postures(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Iterator[Joints]:
        """Collision-free ways to hold the hand there, nearest to `start` first."""
        here = self._arrange(start, surroundings)
        shape = (_POSTURE_SEEDS, len(here))
        anywhere = np.random.default_rng(0).uniform(self._lowest, self._highest, shape)
        for seeds in ([here], anywhere):
            self._arrange(start, surroundings)  # The caller may have planned since the last yield.
            found = [posture for seed in seeds if (posture := self._solve(seed, hand)) is not None]
            for posture in sorted(found, key=lambda posture: np.linalg.norm(posture - here)):
                yield start | dict(zip(self._arm, posture.tolist(), strict=True))

    def plan(self, start: Joints, goal: Joints, surroundings: Surroundings) -> Trajectory | None:
        """A collision-free motion, if one is found."""
        here = self._arrange(start, surroundings)
        search = rrt.RRT(
            self._scene,
            rrt.RRTOptions(_GROUP, 4000, 1.0, _COLLISION_STEP, rrt_connect=True),
        )
        search.setRngSeed(0)
        try:
            path = search.plan(self._configuration(here), self._configuration(self._of_arm(goal)))
        except RuntimeError:
            return None
        shortener = core.PathShortcutter(
            self._scene, core.PathShortcuttingOptions(_GROUP, _COLLISION_STEP, seed=1)
        )
        corners = [self._of_arm(start), *shortener.shortcut(path).positions[1:]]
        return time_path(self._speeds, [np.array(leg) for leg in pairwise(corners)])

    def plan_straight(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Trajectory | None:
        """A collision-free motion of the hand along a line, all the way or not at all."""
        self._arrange(start, surroundings)
        origin = self.frame_pose(start, self._robot.gripper.frame)
        length = float(np.linalg.norm(hand[:3, 3] - origin[:3, 3]))
        path = [self._of_arm(start)]
        for fraction in np.linspace(0, 1, int(length / _LINE_STEP) + 2)[1:]:
            waypoint = core.interpolatePose(
                np.asfortranarray(origin), np.asfortranarray(hand), fraction
            )
            posture = self._solve(path[-1], waypoint)
            if posture is None or np.abs(posture - path[-1]).max() > _LARGEST_JOINT_STEP:
                return None
            path.append(posture)
        return time_path(self._speeds, [np.array(path)], max(0.2, length / self._line_speed))

    def _arrange(self, joints: Joints, surroundings: Surroundings) -> Positions:
        """Set the scene, and return the arm's positions, moved inside its limits."""
        if surroundings != self._surroundings:
            old = self._surroundings
            for box in (*old.obstacles, *filter(None, [old.held])):
                self._scene.removeGeometry(box.name)
            for box in surroundings.obstacles:
                self._add(box, self._robot.frame, np.eye(4))
            # RoboPlan checks obstacles against each other, and blocks do touch the table.
            names = [box.name for box in surroundings.obstacles]
            self._scene.setCollisions(list(combinations(names, 2)), False)
            if held := surroundings.held:
                # RoboPlan takes a pose to be in the joint that carries a frame, not in the frame.
                wrist, hand = self._arm[-1], self._robot.gripper.frame
                self._add(
                    held, wrist, self._scene.forwardKinematics(self._full(joints), hand, wrist)
                )
                fingers = [(held.name, link) for link in self._robot.gripper.links]
                self._scene.setCollisions(fingers, False)
            self._surroundings = surroundings
        self._scene.setJointPositions(self._scene.clampToValidConfiguration(self._full(joints)))
        return np.clip(self._of_arm(joints), self._lowest, self._highest)

    def _add(self, box: Box, frame: str, origin: Transform) -> None:
        placement = np.asfortranarray(origin @ to_matrix(box.pose))
        self._scene.addBoxGeometry(box.name, frame, core.Box(*box.size), placement, np.ones(4))

    def _solve(self, seed: Positions, hand: Transform) -> Positions | None:
        posture = self._kinematics.solve(seed, hand)
        if posture is None or self._scene.hasCollisions(self._with_the_rest(posture)):
            return None
        return posture

    def _hand(self, posture: Positions) -> tuple[Transform, NDArray[np.float64]]:
        full, frame = self._with_the_rest(posture), self._robot.gripper.frame
        jacobian = self._scene.computeFrameJacobian(full, frame)[:, self._columns]
        return self._scene.forwardKinematics(full, frame), jacobian

    def _with_the_rest(self, posture: Positions) -> Positions:
        return np.asarray(self._scene.toFullJointPositions(_GROUP, posture))

    def _configuration(self, positions: Positions) -> core.JointConfiguration:
        return core.JointConfiguration(self._arm, positions)

    def _of_arm(self, joints: Joints) -> Positions:
        return np.array([joints[name] for name in self._arm])

    def _full(self, joints: Joints) -> Positions:
        full = self._neutral.copy()
        full[self._slots] = [joints[name] for name in self._joints]
        return full


def _urdf(robot: RobotProfile) -> str:
    """The robot's URDF, with the arm's limits drawn in so that no plan rides a hard stop."""
    tree = ElementTree.parse(robot.urdf)
    for name in robot.arm.joints:
        for limit in tree.iterfind(f"joint[@name='{name}']/limit"):
            lower, upper = float(limit.attrib["lower"]), float(limit.attrib["upper"])
            margin = _LIMIT_MARGIN * (upper - lower)
            limit.attrib.update(lower=str(lower + margin), upper=str(upper - margin))
    return ElementTree.tostring(tree.getroot(), encoding="unicode")
