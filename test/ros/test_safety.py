"""Stopping the arm, and the modes that keep it from moving."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from simulated import running_suite
from std_srvs.srv import Trigger
from stopping import PLANNING, stop_rig, wait_for
from visualization_msgs.msg import MarkerArray

from causal_robot.action import BuildTower, GoToPose, LatchScene
from causal_robot_py.blackbox.reader import read_episode, read_events
from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.ros import convert, qos
from causal_robot_py.ros.spinning import call_service

RETREAT = 0.1
CODES = {
    "cancel": ErrorCode.CANCELLED,
    "run-stop": ErrorCode.STOPPED,
    "stale joint states": ErrorCode.EXECUTION_FAILED,
    "death of task": ErrorCode.STOPPED,
}
# Each stage meets one trigger here; benchmarks/stop_latency.py tries every pair.
CASES = [
    (PLANNING, "run-stop"),
    ("open", "cancel"),
    ("reach", "death of task"),
    ("approach", "stale joint states"),
    ("grasp", "run-stop"),
    ("lift", "cancel"),
    ("carry", "death of task"),
    ("lower", "run-stop"),
    ("release", "stale joint states"),
    ("retreat", "cancel"),
]


def assert_stays_still(rig):
    stamp = rig.feed.stamp
    wait_for(lambda: rig.feed.stamp > stamp + 0.4)
    positions = rig.feed.positions
    wait_for(lambda: rig.feed.stamp > stamp + 0.8)
    assert rig.feed.positions == pytest.approx(positions, abs=0.002)


class TestStops:
    @pytest.fixture(scope="class")
    @classmethod
    def rig(cls, tmp_path_factory):
        timeouts = {"safety.joint_state_timeout": 1.0, "safety.heartbeat_timeout": 0.6}
        with stop_rig(tmp_path_factory.mktemp("stops"), {"sim.max_speed": 5.0} | timeouts) as rig:
            yield rig

    @pytest.mark.parametrize(("stage", "trigger"), CASES)
    def test_the_arm_stops_keeps_its_block_and_recovers(self, rig, stage, trigger):
        stop = rig.stop(stage, trigger)
        assert stop.result.error_code == CODES[trigger], stop.result.error_msg
        if trigger == "run-stop":
            refused = rig.client.go_to.exchange(GoToPose.Goal(name="stow"))
            assert refused.error_code == ErrorCode.STOPPED
            rig.release_run_stop()
        assert_stays_still(rig)
        if rig.stages and rig.stages[-1] in ("lift", "carry", "lower"):
            assert rig.gap == pytest.approx(rig.block.size[0], abs=0.001)
        rig.recover()

    def test_the_stop_service_stops_and_the_block_is_still_where_it_belongs(self, rig):
        with ThreadPoolExecutor() as pool:
            running = pool.submit(
                rig.client.pick.exchange, rig.goal(), None, lambda f: rig.stages.append(f.stage)
            )
            wait_for(lambda: "carry" in rig.stages)
            assert call_service(rig.client.node, Trigger, "stop", Trigger.Request()).success
        assert running.result().error_code == ErrorCode.CANCELLED
        assert_stays_still(rig)
        rig.client.pick.call(rig.goal())


def test_a_dry_run_shows_the_motion_and_makes_none(tmp_path):
    with stop_rig(tmp_path, {"safety.dry_run": True}) as rig:
        assert rig.client.pick.exchange(rig.goal()).error_code == ErrorCode.DRY_RUN
        shown = rig.client.receive(MarkerArray, "markers", qos.LATEST, 10)
        markers = {marker.ns: marker for marker in shown.markers}
        assert markers["target"].pose.position.y == rig.other_spot.position[1]
        # The hand backs straight away from the target, at whatever tilt it holds the block.
        path = np.array([(point.x, point.y, point.z) for point in markers["hand_path"].points])
        back = path[np.linalg.norm(path - path[-1], axis=1) > 0.05][-1] - path[-1]
        reach = RETREAT + np.linalg.norm(rig.robot.gripper.grip.position)
        left = path[-1] + reach * back / np.linalg.norm(back)
        assert left == pytest.approx(rig.other_spot.position, abs=0.01)
        assert_stays_still(rig)
        for joint, stowed in rig.robot.arm.pose("stow").items():
            assert rig.feed.positions[joint] == pytest.approx(stowed, abs=0.001)


def test_step_waits_for_a_person_before_each_stage(tmp_path):
    with (
        stop_rig(tmp_path, {"safety.step": True}, start="stow") as rig,
        ThreadPoolExecutor() as pool,
    ):

        def next_stage():
            return call_service(rig.client.node, Trigger, "next_stage", Trigger.Request()).success

        assert not next_stage()
        waits = []
        running = pool.submit(
            rig.client.pick.call,
            rig.goal(stop_after="reach"),
            None,
            lambda feedback: feedback.waiting and waits.append(feedback.stage),
        )
        for expected in (["open"], ["open", "reach"]):
            wait_for(lambda expected=expected: waits == expected)
            assert_stays_still(rig)
            assert next_stage()
        running.result(60)


def test_when_task_is_killed_the_arm_stops_and_stow_puts_the_block_back(tmp_path):
    settings = {"sim.blocks": 2, "sim.max_speed": 2.0, "safety.heartbeat_timeout": 1.0}
    with running_suite(tmp_path, settings) as suite, ThreadPoolExecutor() as pool:
        client, task = suite.client, suite.simulation.supervisor.processes["task"]
        pool.submit(
            client.build_tower.exchange,
            BuildTower.Goal(),
            on_feedback=lambda feedback: feedback.status.endswith("lift") and task.kill(),
            check=suite.simulation.supervisor.check,
        )
        bag = suite.simulation.bag
        wait_for(lambda: task.poll() is not None, 180)
        wait_for(lambda: any("fell silent" in event.payload for event in read_events(bag)))
        for pose in ("stow", "ready", "look"):
            client.go_to.call(GoToPose.Goal(name=pose))
        now = convert.to_scene(client.latch.call(LatchScene.Goal()).scene).block(1)
        before = read_episode(bag).steps[0].before.block(1)
        assert now.pose.position == pytest.approx(before.pose.position, abs=0.003)
