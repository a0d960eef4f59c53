"""The planner that needs no MoveIt: RoboPlan's collision checks and RRT-Connect."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from roboplan import core, rrt

from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.core.transforms import Transform
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Urdf
from causal_robot_py.motion.arm import Arm
from causal_robot_py.motion.box_pool import BoxPool
from causal_robot_py.motion.chain import Positions
from causal_robot_py.motion.surroundings import Surroundings
from causal_robot_py.motion.timing import allowed_speed, line_seconds, time_path

_GROUP = "arm"
_COLLISION_STEP = 0.01


class BuiltinPlanner:
    """A `Planner` bounded by counts and never by time, so a request always gets the same plan."""

    def __init__(self, robot: RobotProfile, speed: float) -> None:
        self._robot = robot
        self._arm = list(robot.arm.joints)
        self._urdf = Urdf(robot)
        self._scene = _scene(robot)
        self._moving = self._scene.getJointNames()
        self._lowest, self._highest, top_speeds = np.array(list(map(self.limits, self._arm))).T
        self._speeds = {
            joint: allowed_speed(top, speed)
            for joint, top in zip(self._arm, top_speeds, strict=True)
        }
        self._kinematics = Arm(robot, self._urdf)
        to_hand = [joint.attrib["name"] for joint in self._urdf.chain(robot.gripper.frame)]
        self._wrist = max(self._arm, key=to_hand.index)
        self._obstacles = BoxPool(self._scene, robot.frame, (), parking_depth=1e4)
        self._held = BoxPool(self._scene, self._wrist, robot.gripper.links, parking_depth=100.0)
        self._speed = speed
        self._surroundings = Surroundings(())

    def frame_pose(self, joints: Joints, frame: str) -> Transform:
        """Forward kinematics."""
        return np.array(self._scene.forwardKinematics(self._full(joints), frame))

    def limits(self, joint: str) -> tuple[float, float, float]:
        """A joint's lowest position, highest position and top speed."""
        limits = self._urdf.limits[joint]
        return *limits.soft, limits.speed

    def collides(self, joints: Joints, surroundings: Surroundings) -> bool:
        """Whether the robot touches itself or anything around it."""
        self._arrange(joints, surroundings)
        return bool(self._scene.hasCollisions(self._full(joints)))

    def postures(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Iterator[Joints]:
        """Collision-free ways to hold the hand there, nearest to `start` first."""
        for joints in self._kinematics.postures(start, hand):
            if not self.collides(joints, surroundings):
                yield joints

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
        path = self._kinematics.line(start, hand)
        if path is None or any(map(self._arm_collides, path[1:])):
            return None
        origin = self.frame_pose(start, self._robot.gripper.frame)
        return time_path(self._speeds, [path], line_seconds(origin, hand, self._speed))

    def _arrange(self, joints: Joints, surroundings: Surroundings) -> Positions:
        """Set the scene, and return the arm's positions, moved inside its limits."""
        old, self._surroundings = self._surroundings, surroundings
        if surroundings.obstacles != old.obstacles:
            self._obstacles.show(surroundings.obstacles, np.eye(4))
        if surroundings.held != old.held:
            # RoboPlan takes a pose to be in the joint that carries a frame, not in the frame.
            frame = self._robot.gripper.frame
            hand = self._scene.forwardKinematics(self._full(joints), frame, self._wrist)
            self._held.show(filter(None, [surroundings.held]), hand)
        self._scene.setJointPositions(self._scene.clampToValidConfiguration(self._full(joints)))
        return np.clip(self._of_arm(joints), self._lowest, self._highest)

    def _arm_collides(self, posture: Positions) -> bool:
        return bool(self._scene.hasCollisions(self._scene.toFullJointPositions(_GROUP, posture)))

    def _configuration(self, positions: Positions) -> core.JointConfiguration:
        return core.JointConfiguration(self._arm, positions)

    def _of_arm(self, joints: Joints) -> Positions:
        return np.array([joints[name] for name in self._arm])

    def _full(self, joints: Joints) -> Positions:
        # A controller may have joints that the suite never moves, and a robot may not report them.
        known = self._urdf.with_mimics(dict.fromkeys(self._urdf.limits, 0.0) | joints)
        return np.array([known[name] for name in self._moving])


def _scene(robot: RobotProfile) -> core.Scene:
    urdf = Urdf(robot)
    for name, joint in urdf.joints.items():
        # Pinocchio refuses a mimic that sorts before its leader, and a search needs only the arm's.
        if name in urdf.mimics and urdf.mimics[name].leader not in robot.arm.joints:
            joint.remove(next(joint.iterfind("mimic")))
        if name in robot.arm.joints:
            lower, upper = urdf.limits[name].soft
            next(joint.iterfind("limit")).attrib.update(lower=str(lower), upper=str(upper))
    scene = core.Scene("robot", core.loadUrdfSceneDescriptionFromXml(urdf.text))
    scene.addGroup(_GROUP, list(robot.arm.joints))
    scene.allowAdjacentLinkCollisions()
    scene.setCollisions(list(robot.touching_links), False)
    return scene
