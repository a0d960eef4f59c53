import math

import cv2
import numpy as np
import pytest
from embedded import SETTINGS, Rig, each_robot

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.trajectory import Trajectory
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.sim.renderer import Lens, Renderer


def seen_by(rig):
    profile = rig.robot.camera
    lens, pose = (
        Lens(*profile.resolution, profile.field_of_view),
        rig.world.robot.link_pose(profile.frame),
    )
    renderer = Renderer(rig.robot, SETTINGS.table, SETTINGS.blocks)
    image = renderer.render(rig.world.snapshot(), pose, lens)
    markers = MarkerDetector("DICT_4X4_50").detect(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
    camera = Camera.from_info(640, 480, lens.matrix.ravel(), [0] * 5, "plumb_bob", [0] * 12, False)
    return locate_blocks(markers, camera, pose, SETTINGS.blocks, SETTINGS.table.height)


@each_robot
def test_the_robot_sees_every_block_only_once_it_looks(name):
    rig = Rig(name=name, count=6, seed=3)
    assert seen_by(rig) == ()
    rig.go_to("ready")
    rig.arm.look(rig.stages.append)
    seen = {block.id: block.pose.position for block in seen_by(rig)}
    assert sorted(seen) == list(range(6))
    for block, position in seen.items():
        assert position == pytest.approx(rig.position(block), abs=0.0005)


@each_robot
def test_a_block_is_held_only_while_the_fingers_press_on_it(name):
    rig = Rig(name=name)
    rig.stack(1, on=0, stop_after="lift")
    on_table = rig.start[1].pose.position[2]
    assert rig.position(1)[2] == pytest.approx(on_table + 0.05, abs=0.001)
    rig.drive.follow(Trajectory.to(rig.robot.gripper.joints_at(0.09), 1.0))
    assert rig.position(1)[2] == pytest.approx(on_table, abs=0.001)


@each_robot
def test_a_small_slip_moves_the_block_by_that_much(name):
    rig = Rig(name=name, slip=(0.01, -0.02))
    target = rig.stack(1, on=0)
    assert np.subtract(rig.position(1), target.position) == pytest.approx(
        (0.01, -0.02, 0), abs=0.002
    )


@each_robot
def test_a_slip_past_the_edge_topples_the_block(name):
    rig = Rig(name=name, slip=(0.0, 0.05))
    rig.stack(1, on=0)
    assert rig.position(1)[2] < rig.above(0).position[2] - 0.05


def test_mimic_joints_follow_and_springs_give_while_a_block_is_held():
    rig = Rig(name="hsr")
    rig.stack(1, on=0, stop_after="lift")
    joints, gripper = rig.drive.positions(), rig.robot.gripper
    assert joints["torso_lift_joint"] == pytest.approx(joints["arm_lift_joint"] / 2, abs=0.001)
    assert joints["hand_r_distal_joint"] == pytest.approx(
        -joints["hand_motor_joint"] - 0.087, abs=0.01
    )
    told = gripper.joints_at(0.075 - gripper.squeeze)
    assert joints["hand_motor_joint"] == pytest.approx(told["hand_motor_joint"], abs=0.005)
    assert gripper.gap_at(joints) == pytest.approx(0.075, abs=0.001)


def test_a_robot_far_from_everything_still_stops_at_its_limits():
    rig = Rig()
    past = Trajectory.to({"head_1_joint": 2.0, "head_2_joint": 0.0}, 3.0)
    rig.drive.follow(past, may_stall=True)
    assert rig.drive.positions()["head_1_joint"] == pytest.approx(1.309, abs=0.02)


def test_a_command_that_comes_late_does_not_throw_the_hand_at_the_tower():
    rig = Rig()
    world, command = rig.world, rig.world.command
    world.command = lambda controller, trajectory: command(controller, trajectory, world.time - 1)
    target = rig.stack(1, on=0)
    assert rig.position(1) == pytest.approx(target.position, abs=0.001)


def test_a_trajectory_waits_for_its_start():
    rig = Rig()
    world, head = rig.world, Trajectory.to({"head_1_joint": 0.0, "head_2_joint": -0.5}, 1.0)
    start = world.time + 1.0
    world.command("/head_controller", head, start)
    tilts = []
    for moment in (start, start + 0.5, start + 1.1):
        while world.time < moment - 1e-9:
            world.tick()
        tilts.append(rig.drive.positions()["head_2_joint"])
    assert tilts == pytest.approx([0.0, -0.25, -0.5], abs=0.01)


@pytest.mark.parametrize(
    "goal", [{"head_1_joint": 0.0}, {"head_1_joint": math.nan, "head_2_joint": 0.0}]
)
def test_a_controller_refuses_a_malformed_trajectory(goal):
    with pytest.raises(InputError, match="a trajectory must"):
        Rig().world.command("/head_controller", Trajectory.to(goal, 1.0))
