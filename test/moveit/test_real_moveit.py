"""Both drivers with real MoveIt 2."""

import signal
import threading
from contextlib import closing, contextmanager

import pytest
from embedded import SETTINGS
from moveit_rig import (
    BLOCK,
    GRASP,
    READY,
    REAL_DRIVERS,
    TABLE,
    TIAGO,
    fails,
    moveit_beside,
    needs,
    postures_of,
    private_node,
)
from simulated import running_suite
from stopping import PLANNING, StopRig, wait_for

from causal_robot.action import GoToPose
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.simulation import run_simulation
from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.transforms import to_matrix, to_pose
from causal_robot_py.motion.surroundings import Box, Surroundings
from causal_robot_py.ros.client import connect
from causal_robot_py.ros.moveit.planners import make_moveit_planner


@contextmanager
def planner_of(kind):
    with (
        private_node() as node,
        moveit_beside(kind, "tiago", node) as process,
        closing(make_moveit_planner(kind, node, TIAGO, SETTINGS.motion)) as planner,
    ):
        yield planner, process


@pytest.fixture(scope="class", params=REAL_DRIVERS)
def planner(request):
    with planner_of(request.param) as (planner, _):
        yield planner


class TestPlanning:
    """There is no robot, and so no joint state or clock."""

    @pytest.mark.parametrize(("distance", "collides"), [(0.03, True), (0.045, False)])
    def test_the_held_block_is_where_the_hand_holds_it(self, planner, distance, collides):
        closed = READY | TIAGO.gripper.joints_at(0.06)
        probe = planner.frame_pose(closed, TIAGO.gripper.frame) @ to_matrix(TIAGO.gripper.grip)
        probe[:3, 3] += distance * probe[:3, 0]
        speck = Surroundings((Box("probe", to_pose(probe), (0.002,) * 3),))
        assert planner.collides(closed, speck.holding(GRASP.block_in_hand)) == collides
        assert not planner.collides(closed, speck)

    def test_the_held_block_goes_round_a_wall(self, planner):
        wall = Box("wall", Pose.upright(0.65, -0.2, 0.7), (0.3, 0.02, 0.4))
        around = Surroundings((*TABLE.obstacles, wall)).holding(GRASP.block_in_hand)
        roomy = around.padded(SETTINGS.motion.clearance)
        goal = next(planner.postures(READY, GRASP.hand(BLOCK.pose, up=0.1), roomy))
        start = READY | {"torso_lift_joint": 0.350001}
        trajectory = planner.plan(start, goal, roomy)
        assert not any(planner.collides(posture, around) for posture in postures_of(trajectory))

    def test_a_block_lifts_off_the_table_and_does_not_sink_into_it(self, planner):
        holding = TABLE.holding(GRASP.block_in_hand)
        start = next(planner.postures(READY, GRASP.hand(BLOCK.pose), holding))
        assert planner.plan_straight(start, GRASP.hand(BLOCK.pose, up=0.05), holding)
        assert not planner.plan_straight(start, GRASP.hand(BLOCK.pose, up=-0.005), holding)


@needs("moveit_ros_move_group")
def test_the_robots_own_objects_count_and_stay_and_a_dead_move_group_is_named():
    from moveit_msgs.msg import PlanningScene

    from causal_robot_py.ros.moveit import messages

    with planner_of("move_group") as (planner, move_group):
        assert not planner.collides(READY, TABLE)
        hand = to_pose(planner.frame_pose(READY, TIAGO.gripper.frame))
        lamp = Surroundings((Box("lamp", hand, (0.2, 0.2, 0.2)),))
        theirs = messages.scene_diff(PlanningScene(), lamp, TIAGO, [])
        theirs.world.collision_objects[0].id = "lamp"
        planner._backend.apply(theirs)
        assert planner.collides(READY, TABLE)
        assert planner.collides(READY, Surroundings(()))
        assert [body.id for body in planner._backend.scene().world.collision_objects] == ["lamp"]
        move_group.send_signal(signal.SIGINT)
        move_group.wait(60)
        with fails(ErrorCode.NOT_READY, "/get_planning_scene"):
            planner.collides(READY, TABLE)


@pytest.mark.parametrize("robot", ["tiago", "hsr"])
@pytest.mark.parametrize("kind", REAL_DRIVERS)
def test_the_nodes_build_a_tower(tmp_path, kind, robot):
    settings = {"robot": robot, "motion.planner": kind, "sim.blocks": 3}
    with running_suite(tmp_path, settings) as suite, moveit_beside(kind, robot, suite.client.node):
        supervisor = suite.simulation.supervisor
        built = suite.client.build(threading.Event(), print, supervisor.check)
    assert (built.error_msg, built.outcome, built.height) == ("", "stood", 3)
    assert supervisor.processes["executor"].returncode == 0


def assert_stays_still(rig):
    stamp = rig.feed.stamp
    positions = rig.feed.positions
    wait_for(lambda: rig.feed.stamp > stamp + 0.5)
    assert rig.feed.positions == pytest.approx(positions, abs=0.002)


@pytest.mark.parametrize("kind", REAL_DRIVERS)
def test_the_arm_stops_in_mid_motion_and_recovers(tmp_path, kind):
    settings = simulation_settings(
        None, {"motion.planner": kind, "sim.blocks": 2, "sim.max_speed": 3.0}
    )
    with (
        run_simulation(settings, tmp_path, ("sim", "executor")) as simulation,
        connect() as client,
        moveit_beside(kind, settings.robot, client.node),
    ):
        rig = StopRig(settings, simulation, client)
        client.go_to.call(GoToPose.Goal(name="ready"))
        for stage, trigger in [("reach", "run-stop"), ("carry", "cancel"), (PLANNING, "run-stop")]:
            stop = rig.stop(stage, trigger)
            print(kind, stage, stop.latency)
            code = ErrorCode.CANCELLED if trigger == "cancel" else ErrorCode.STOPPED
            assert stop.result.error_code == code, stop.result.error_msg
            assert rig.stages[-1:] == ([] if stage == PLANNING else [stage])
            rig.release_run_stop()
            assert_stays_still(rig)
            if stage == "carry":
                assert rig.gap == pytest.approx(rig.block.size[0], abs=0.001)
            rig.recover()
    assert simulation.supervisor.processes["executor"].returncode == 0
