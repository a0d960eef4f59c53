"""What both drivers share, against a scripted MoveIt."""

import numpy as np
import pytest
from moveit_rig import BLOCK, GRASP, READY, TABLE, TIAGO, fails, postures_of, ready

from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.files.robot import load_robot

SPEED = 0.3
HAND = TIAGO.gripper.frame
GOAL = READY | {"arm_1_joint": 1.15}
HOLDING = TABLE.holding(GRASP.block_in_hand)
NOT_READY = ErrorCode.NOT_READY


@pytest.fixture
def make(stand_ins):
    from scripted_moveit import ScriptedMoveIt

    from causal_robot_py.ros.moveit.configuration import own_srdf
    from causal_robot_py.ros.moveit.planner import MoveItPlanner
    from causal_robot_py.ros.moveit.waiting import Patience

    def make(old="", new="", robot=TIAGO):
        """With `old` replaced by `new` in MoveIt's own URDF and SRDF."""
        texts = robot.urdf.read_text(), own_srdf(robot)
        assert old in "".join(texts)
        moveit = ScriptedMoveIt(*(text.replace(old, new) for text in texts))
        return MoveItPlanner(moveit, robot, SPEED, Patience(lambda: None)), moveit

    return make


def test_only_our_objects_change_and_they_leave_with_the_planner(make):
    from moveit_msgs.msg import CollisionObject

    planner, moveit = make()
    moveit.world = {name: CollisionObject(id=name) for name in ("table", "causal_robot_block_9")}
    planner.collides(READY, HOLDING.with_block(BLOCK))
    assert {"table", "causal_robot_table", "causal_robot_block_0"} <= moveit.world.keys()
    assert "causal_robot_block_9" not in moveit.world
    planner.close()
    assert (list(moveit.world), moveit.attached, moveit.closed) == (["table"], {}, True)
    for diff in moveit.diffs:
        assert diff.is_diff
        assert diff.robot_state.is_diff
        assert not diff.allowed_collision_matrix.entry_names


def test_the_held_block_may_touch_the_hand_and_is_gone_once_let_go(make):
    planner, moveit = make()
    planner.plan(READY, GOAL, HOLDING)
    (held,) = moveit.attached.values()
    assert held.link_name == held.object.header.frame_id == HAND
    assert set(TIAGO.gripper.links) <= set(held.touch_links)
    assert "arm_6_link" not in held.touch_links
    assert all(state.is_diff for state in (moveit.requests[0].start_state, *moveit.states))
    planner.collides(READY, TABLE)
    assert held.object.id not in moveit.attached | moveit.world


def test_a_scene_that_was_cleared_is_filled_again_and_a_silent_refusal_is_noticed(make):
    planner, moveit = make()
    planner.collides(READY, TABLE)
    moveit.world.clear()
    planner.collides(READY, TABLE)
    assert "causal_robot_table" in moveit.world
    moveit.can_attach = False
    with fails(NOT_READY, "causal_robot_held"):
        planner.plan(READY, GOAL, HOLDING)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (HAND, "tool", f"has no {HAND}"),
        ('"base_footprint"', '"floor"', "has no base_footprint"),
        ("head_2_joint", "neck", "has no head_2_joint"),
        ('"arm_torso"', '"left_arm"', "no group arm_torso, only left_arm"),
    ],
)
def test_a_name_that_moveit_does_not_know_is_refused_first(make, old, new, cause):
    with fails(NOT_READY, cause):
        make(old, new)


def test_the_hand_is_where_moveits_urdf_puts_it_and_the_camera_needs_no_place_there(make):
    nominal, _ = make()
    calibrated, _ = make('xyz="-0.062 0 0.193"', 'xyz="-0.062 0 0.196"')
    shift = calibrated.frame_pose(READY, HAND) - nominal.frame_pose(READY, HAND)
    assert shift[:3, 3] == pytest.approx([0, 0, 0.003])
    camera = TIAGO.camera.frame
    renamed, _ = make(camera, "xtion_optical_frame")
    assert renamed.frame_pose(READY, camera) == pytest.approx(nominal.frame_pose(READY, camera))


def test_a_path_without_times_is_followed_exactly_and_within_the_speed(make):
    planner, moveit = make()
    moveit.detours = [[{"arm_2_joint": 0.0}]]
    trajectory = planner.plan(READY, GOAL, TABLE)
    assert trajectory.end == {joint: GOAL[joint] for joint in TIAGO.arm.joints}
    (corner,) = np.flatnonzero(trajectory.positions[:, 2] < 1e-9)
    assert not trajectory.velocities[corner].any()
    speeds = np.abs(np.diff(trajectory.positions, axis=0)).T / np.diff(trajectory.times)
    assert 0.5 * SPEED * 1.95 < speeds.max() <= SPEED * 1.95
    assert planner.plan(READY, READY, TABLE).end == TIAGO.arm.pose("ready")


def test_the_path_of_a_failed_plan_is_never_used(make):
    planner, moveit = make()
    moveit.codes = [-2] * 100
    assert planner.plan(READY, GOAL, TABLE) is None


def test_a_path_through_a_thin_wall_or_past_a_limit_is_asked_for_again(make):
    planner, moveit = make()
    moveit.collides = lambda j: 0.6 < j["arm_1_joint"] < 0.63 and j["arm_2_joint"] > 0.5
    too_low = [{"arm_2_joint": -1.7}, {"arm_2_joint": -1.7, "arm_1_joint": 1.0}]
    moveit.detours = [[], too_low, [{"arm_2_joint": 0.0}, {"arm_2_joint": 0.0, "arm_1_joint": 1.0}]]
    trajectory = planner.plan(READY, GOAL, TABLE)
    assert len(moveit.requests) == 3
    assert not any(map(moveit.collides, postures_of(trajectory)))


def test_no_search_is_made_for_a_goal_that_collides_or_is_out_of_reach(make):
    planner, moveit = make()
    moveit.collides = lambda joints: joints["arm_1_joint"] > 1.1
    assert planner.plan(READY, GOAL, TABLE) is None
    assert not list(planner.postures(READY, GRASP.hand(BLOCK.pose, up=2.0), TABLE))
    assert not moveit.requests


def test_a_hair_past_a_limit_is_clamped_and_more_is_named(make):
    from scripted_moveit import joints_of

    planner, moveit = make()
    start = READY | {"torso_lift_joint": 0.350001, "gripper_left_finger_joint": 0.045001}
    assert planner.plan(start | {"unknown_to_moveit": 0.0}, READY, TABLE)
    for joint, position in joints_of(moveit.requests[0].start_state).items():
        assert planner.limits(joint)[0] < position < planner.limits(joint)[1]
    with fails(NOT_READY, r"torso_lift_joint at 0\.400 is outside its limits"):
        planner.plan(READY | {"torso_lift_joint": 0.4}, READY, TABLE)


def test_the_base_keeps_to_the_profiles_bounds_where_moveits_are_wider(make):
    hsr = load_robot("hsr")
    low, high, _ = make(robot=hsr)[0].limits("odom_x")
    planner, moveit = make(f'lower="{low}" upper="{high}"', 'lower="-10" upper="10"', hsr)
    moveit.detours = [[{"odom_x": high + 0.1}]]
    trajectory = planner.plan(ready(hsr), ready(hsr) | {"odom_x": 0.1}, TABLE)
    assert trajectory.positions[:, 0].max() == pytest.approx(0.1)
    bound = moveit.requests[0].path_constraints.joint_constraints[0]
    assert (bound.joint_name, bound.position + bound.tolerance_above) == ("odom_x", high)


def test_a_line_is_straight_and_whole_or_refused(make):
    planner, moveit = make()
    start = next(planner.postures(READY, GRASP.hand(BLOCK.pose, up=0.1), TABLE))
    trajectory = planner.plan_straight(start, GRASP.hand(BLOCK.pose), TABLE)
    path = np.array([planner.frame_pose(p, HAND)[:3, 3] for p in postures_of(trajectory)])
    assert np.abs(path[:, :2] - BLOCK.pose.xy).max() < 0.0003
    assert path[-1] == pytest.approx(GRASP.hand(BLOCK.pose)[:3, 3], abs=1e-4)
    assert planner.plan_straight(start, GRASP.hand(BLOCK.pose, up=2.0), TABLE) is None
    half_turn = GRASP.hand(BLOCK.pose, up=0.1) @ np.diag([1.0, -1.0, -1.0, 1.0])
    assert planner.plan_straight(start, half_turn, TABLE) is None
    moveit.collides = lambda joints: planner.frame_pose(joints, HAND)[2, 3] < path[-1, 2] + 0.002
    assert planner.plan_straight(start, GRASP.hand(BLOCK.pose), TABLE) is None
