import numpy as np
import pytest
from embedded import SETTINGS

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.core.transforms import to_matrix, to_pose
from causal_robot_py.files.robot import load_robot
from causal_robot_py.motion.builtin_planner import BuiltinPlanner
from causal_robot_py.motion.grasps import grasps
from causal_robot_py.motion.surroundings import Box, Surroundings

ROBOT = load_robot("tiago")
READY = dict.fromkeys(ROBOT.joints, 0.0) | ROBOT.arm.pose("ready") | ROBOT.gripper.joints_at(0.09)
TABLE = Surroundings.of(SETTINGS.table, SETTINGS.motion, [])
GRASP = next(grasps(Block(id=0, pose=Pose.upright(0.6, 0.1, 0.5875)), ROBOT.gripper))
SPEED = 0.3


@pytest.fixture
def planner():
    return BuiltinPlanner(ROBOT, SPEED)


def postures_of(trajectory):
    return [READY | dict(zip(trajectory.joints, row, strict=True)) for row in trajectory.positions]


@pytest.mark.parametrize(("distance", "collides"), [(0.03, True), (0.045, False)])
def test_the_held_block_is_where_the_hand_holds_it(planner, distance, collides):
    probe = planner.frame_pose(READY, ROBOT.gripper.frame) @ to_matrix(ROBOT.gripper.grip)
    probe[:3, 3] += distance * probe[:3, 0]
    surroundings = Surroundings((Box("probe", to_pose(probe), (0.002,) * 3),))
    assert not planner.collides(READY, surroundings)
    assert planner.collides(READY, surroundings.holding(GRASP.block_in_hand)) == collides


def test_a_free_motion_goes_round_a_wall_within_the_speed_limits(planner):
    wall = Box("wall", Pose.upright(0.65, -0.2, 0.7), (0.3, 0.02, 0.4))
    around = Surroundings((*TABLE.obstacles, wall))
    goal = next(planner.postures(READY, GRASP.hand(GRASP.block.pose, up=0.1), around))
    trajectory = planner.plan(READY, goal, around.padded(0.01))
    assert not any(planner.collides(posture, around) for posture in postures_of(trajectory))
    fastest = np.abs(trajectory.velocities).max(axis=0)
    for joint, speed in zip(trajectory.joints[1:], fastest[1:], strict=True):
        assert speed <= SPEED * planner.limits(joint)[2] * 1.001
    assert fastest[0] <= planner.limits("torso_lift_joint")[2]
    again = planner.plan(READY, goal, around.padded(0.01))
    assert np.array_equal(again.positions, trajectory.positions)


def test_a_straight_motion_holds_its_line_or_is_refused(planner):
    pose = GRASP.block.pose
    start = next(planner.postures(READY, GRASP.hand(pose, up=0.1), TABLE))
    trajectory = planner.plan_straight(start, GRASP.hand(pose), TABLE)
    path = [planner.frame_pose(p, ROBOT.gripper.frame)[:2, 3] for p in postures_of(trajectory)]
    assert np.abs(np.subtract(path, pose.xy)).max() < 0.0003
    assert planner.plan_straight(start, GRASP.hand(pose, up=-0.1), TABLE) is None


def test_a_joint_a_hair_past_its_limit_does_not_block_planning(planner):
    start = READY | {"torso_lift_joint": 0.350001, "gripper_left_finger_joint": 0.045001}
    assert planner.plan(start, READY, TABLE).end == pytest.approx(ROBOT.arm.pose("ready"))


def test_a_box_that_has_gone_is_no_longer_in_the_way(planner):
    hand = to_pose(planner.frame_pose(READY, ROBOT.gripper.frame))
    blocked = Surroundings((*TABLE.obstacles, Box("box", hand, (0.2,) * 3)))
    verdicts = [planner.collides(READY, around) for around in (blocked, TABLE) * 2]
    assert verdicts == [True, False] * 2
