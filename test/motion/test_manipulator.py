import math

import pytest
from embedded import SETTINGS, Rig, each_robot

from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.trajectory import Trajectory
from causal_robot_py.motion.manipulator import Manipulator
from causal_robot_py.motion.stages import STAGES


@each_robot
def test_stacks_five_blocks_and_disturbs_none(name):
    rig = Rig(name=name, count=5, seed=1)
    rig.go_to("ready")
    for block in range(1, 5):
        before = rig.world.blocks()
        target = rig.stack(block, on=block - 1)
        rig.go_to("ready")
        assert rig.position(block) == pytest.approx(target.position, abs=0.001)
        for was, now in zip(before, rig.world.blocks(), strict=True):
            if was.id != block:
                assert now.pose.position == pytest.approx(was.pose.position, abs=0.0003)
                assert now.pose.yaw == pytest.approx(was.pose.yaw, abs=0.01)
    assert rig.stages[1:10] == list(STAGES)


@each_robot
def test_goes_on_to_a_new_target_with_the_block_in_hand(name):
    rig = Rig(name=name)
    scene = rig.scene()
    x, y, z = rig.stack(1, on=0, stop_after="lower").position
    assert rig.stages[-1] == "lower"
    rig.stages.clear()
    corrected = Pose.upright(x + 0.01, y, z, rig.start[0].pose.yaw)
    rig.arm.pick_and_place(scene, 1, corrected, rig.stages.append)
    assert "grasp" not in rig.stages
    assert rig.position(1) == pytest.approx(corrected.position, abs=0.001)


@pytest.mark.parametrize("stage", STAGES)
@each_robot
def test_stow_recovers_from_a_stop_halfway_through_any_stage(name, stage):
    rig = Rig(name=name)
    follow = rig.drive.follow

    def stop_halfway(trajectory, **options):
        if rig.stages[-1] != stage:
            return follow(trajectory, **options)
        half = slice(len(trajectory.times) // 2)
        parts = (trajectory.times, trajectory.positions, trajectory.velocities)
        follow(Trajectory(trajectory.joints, *(part[half] for part in parts)), may_stall=True)
        raise CancelledError

    rig.drive.follow = stop_halfway
    with pytest.raises(CancelledError):
        rig.stack(1, on=0)
    rig.drive.follow = follow
    rig.go_to("stow")
    was_let_go = stage in ("release", "retreat")
    expected = rig.above(0) if was_let_go else rig.start[1].pose
    assert rig.position(1) == pytest.approx(expected.position, abs=0.001)
    assert rig.position(0) == pytest.approx(rig.start[0].pose.position, abs=0.001)
    for joint, position in rig.robot.arm.pose("stow").items():
        assert rig.drive.positions()[joint] == pytest.approx(position, abs=0.01)


@each_robot
def test_notices_a_missed_grasp(name):
    rig = Rig(name=name)
    scene = rig.scene()
    phantom = scene.blocks[1].model_copy(update={"id": 7}).at(Pose.upright(0.6, 0.2, 0.5875))
    scene = scene.model_copy(update={"blocks": (*scene.blocks, phantom)})
    with pytest.raises(CausalRobotError, match="closed without block 7") as failure:
        rig.arm.pick_and_place(scene, 7, rig.above(0), rig.stages.append)
    assert failure.value.code == ErrorCode.GRASP_FAILED
    assert rig.stages[-1] == "grasp"


@each_robot
def test_notices_a_dropped_block_and_then_stows(name):
    rig = Rig(name=name)
    follow, gripper = rig.drive.follow, rig.robot.gripper

    def drop_after_the_lift(trajectory, **options):
        follow(trajectory, **options)
        if gap := {"lift": gripper.widest, "carry": 0.075 - gripper.squeeze}.get(rig.stages[-1]):
            follow(Trajectory.to(gripper.joints_at(gap), 1.5))

    rig.drive.follow = drop_after_the_lift
    with pytest.raises(CausalRobotError, match="block 1 fell from the hand"):
        rig.stack(1, on=0)
    rig.go_to("stow")
    assert rig.stages[-2:] == ["carry", "stow"]


@each_robot
def test_notices_fingers_that_do_not_close(name):
    rig = Rig(name=name)
    follow = rig.drive.follow
    rig.drive.follow = lambda trajectory, may_stall=False: may_stall or follow(trajectory)
    with pytest.raises(CausalRobotError, match="apart, short of block 1"):
        rig.stack(1, on=0)


@pytest.mark.parametrize(
    ("name", "joint", "position"),
    [("hsr", "odom_x", -0.8), ("hsr", "odom_t", 3.0), ("tiago", "torso_lift_joint", 0.36)],
)
def test_a_robot_past_a_limit_is_refused_by_name(name, joint, position):
    rig = Rig(name=name)
    rig.world.robot.teleport({joint: position})
    for request in (lambda: rig.go_to("stow"), lambda: rig.stack(1, on=0)):
        with pytest.raises(CausalRobotError, match=f"{joint} is at {position:.3f}, outside"):
            request()
    assert rig.stages == []


def test_a_planner_cannot_take_the_base_past_its_bounds():
    rig = Rig(name="hsr")
    rig.planner.plan = lambda *_: Trajectory.to(rig.robot.arm.pose("ready") | {"odom_y": 2.0}, 9.0)
    with pytest.raises(CausalRobotError, match=r"takes odom_y to 2\.000"):
        rig.go_to("ready")
    assert rig.stages == []


def test_the_head_does_not_turn_into_the_arm():
    rig = Rig(name="hsr")
    rig.world.robot.teleport({"arm_lift_joint": 0.45, "odom_t": 1.5, "head_pan_joint": 0.0})
    with pytest.raises(CausalRobotError, match="the arm is in the head's way"):
        rig.arm.look(rig.stages.append)
    assert rig.stages == []


@pytest.mark.parametrize(
    "target",
    [Pose.upright(1.1, 0.45, 0.5875), Pose.upright(0.66, 0.0, 0.6), Pose.upright(0.1, 0.5, 0.6)],
    ids=["too far", "inside another block", "off the table"],
)
@each_robot
def test_nothing_moves_for_an_impossible_target(name, target):
    rig = Rig(name=name)
    with pytest.raises(CausalRobotError) as failure:
        rig.arm.pick_and_place(rig.scene(), 1, target, rig.stages.append)
    assert failure.value.code == ErrorCode.UNREACHABLE
    assert rig.stages == []


def test_refuses_a_wrong_frame_a_wrong_stage_and_a_tilted_target():
    rig = Rig()
    with pytest.raises(InputError, match="'map', not 'base_footprint'"):
        rig.arm.check_reach(rig.scene().model_copy(update={"frame": "map"}), 1, rig.above(0))
    with pytest.raises(InputError, match="no stage 'hover'"):
        rig.stack(1, on=0, stop_after="hover")
    tilted = Pose(position=(0.66, 0, 0.7), orientation=(math.sin(0.2), 0, 0, math.cos(0.2)))
    with pytest.raises(InputError, match="tilted"):
        rig.arm.check_reach(rig.scene(), 1, tilted)


@each_robot
def test_a_restart_does_not_drop_a_block_that_is_in_the_hand(name):
    rig = Rig(name=name)
    rig.stack(1, on=0, stop_after="lift")
    lifted = rig.position(1)
    restarted = Manipulator(rig.robot, SETTINGS.table, SETTINGS.motion, rig.planner, rig.drive)
    with pytest.raises(CausalRobotError, match="may hold a block"):
        restarted.pick_and_place(rig.scene(), 0, Pose.upright(0.6, 0.2, 0.5875), print)
    with pytest.raises(CausalRobotError, match="started over the table"):
        restarted.go_to("stow", print)
    assert rig.position(1) == lifted
