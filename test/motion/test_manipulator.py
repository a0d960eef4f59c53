import math

import pytest
from embedded import Rig

from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.trajectory import Trajectory
from causal_robot_py.motion.stages import STAGES


def test_stacks_five_blocks_and_disturbs_none():
    rig = Rig(count=5, seed=1)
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


def test_goes_on_to_a_new_target_with_the_block_in_hand():
    rig = Rig()
    scene = rig.scene()
    x, y, z = rig.stack(1, on=0, stop_after="lower").position
    assert rig.stages[-1] == "lower"
    rig.stages.clear()
    corrected = Pose.upright(x + 0.01, y, z, rig.start[0].pose.yaw)
    rig.arm.pick_and_place(scene, 1, corrected, rig.stages.append)
    assert "grasp" not in rig.stages
    assert rig.position(1) == pytest.approx(corrected.position, abs=0.001)


@pytest.mark.parametrize("stage", STAGES)
def test_stow_recovers_from_a_stop_halfway_through_any_stage(stage):
    rig = Rig()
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


def test_notices_a_missed_grasp():
    rig = Rig()
    scene = rig.scene()
    phantom = scene.blocks[1].model_copy(update={"id": 7}).at(Pose.upright(0.6, 0.2, 0.5875))
    scene = scene.model_copy(update={"blocks": (*scene.blocks, phantom)})
    with pytest.raises(CausalRobotError, match="closed without block 7") as failure:
        rig.arm.pick_and_place(scene, 7, rig.above(0), rig.stages.append)
    assert failure.value.code == ErrorCode.GRASP_FAILED
    assert rig.stages[-1] == "grasp"


@pytest.mark.parametrize(
    "target",
    [Pose.upright(1.1, 0.45, 0.5875), Pose.upright(0.66, 0.0, 0.6), Pose.upright(0.1, 0.5, 0.6)],
    ids=["too far", "inside another block", "off the table"],
)
def test_nothing_moves_for_an_impossible_target(target):
    rig = Rig()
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
