"""The embedded robot's faults, and what the loop makes of them through rendered images."""

import math

import numpy as np
import pytest

from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import FIRST_UNKNOWN_ID
from causal_robot_py.explanation.answers import answer
from causal_robot_py.sim.robot import EmbeddedRobot


def robot_with(skip_transit=True, **faults):
    parameters = {f"sim.faults.{name}": value for name, value in faults.items()}
    settings = simulation_settings(None, parameters | {"motion.speed": 1.0})
    return EmbeddedRobot(settings, skip_transit=skip_transit)


def build(robot):
    attempt = robot.attempt()
    attempt.build(0, [1])
    return robot.episode(attempt.id)


def test_a_miss_of_the_arm_and_of_the_grasp_is_corrected():
    robot = robot_with(False, arm_offset=(0.03, 0.04), grasp_error=0.008, image_noise=3.0)
    (step,) = build(robot).steps
    first, base, top = step.looks[0].report, *robot.true_blocks()[:2]
    assert math.dist(first.measured.xy, first.commanded.xy) > 0.04
    assert step.judgement.stood
    assert math.dist(base.pose.xy, top.pose.xy) < 0.007


def test_a_knock_is_named():
    robot = robot_with(knock=0.1)
    why = answer(build(robot), Question())
    assert (why.outcome, list(why.responsibility)) == ("fell", ["knock"])


def test_camera_faults_follow_the_seed_and_are_seen_through():
    faults = {"image_noise": 4.0, "image_blur": 0.7, "occlusion": 0.3}
    one, other = robot_with(**faults), robot_with(**faults)
    scene = one.look()
    assert other.look().blocks == scene.blocks
    assert np.std(one.frame()[0][:20].astype(float) - one.frame()[0][:20]) > 4
    for true in one.true_blocks():
        assert math.dist(scene.block(true.id).pose.xy, true.pose.xy) < 0.002


def test_a_base_under_an_overhang_is_placed_by_the_foot_of_its_marker():
    robot = robot_with()
    base, top, spare = robot.true_blocks()
    x, y = np.add(base.pose.xy, (-0.026, 0.015))
    robot.reset(0, [base, top.at(Pose.upright(x, y, base.top + 0.0375, base.pose.yaw)), spare])
    scene = robot.look()
    assert scene.find(0) is None
    assert math.dist(scene.block(FIRST_UNKNOWN_ID).pose.position, base.pose.position) < 0.004
    attempt = robot.attempt()
    attempt.build(0, [2])
    assert attempt.height == 3
    assert robot.true_blocks()[2].top == pytest.approx(base.top + 0.15, abs=0.002)
