"""Each driver's own logic, with no MoveIt behind it."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from embedded import SETTINGS
from moveit_rig import GRASP, READY, TABLE, TIAGO, fails, private_node, publish
from std_srvs.srv import Trigger
from stopping import wait_for

from causal_robot_py.core.errors import CancelledError, ErrorCode
from causal_robot_py.files.moveit_profile import MoveItProfile
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros.moveit import configuration, waiting
from causal_robot_py.ros.moveit.planners import make_moveit_planner
from causal_robot_py.ros.moveit.side_node import SideNode
from causal_robot_py.ros.spinning import on_spin_thread

GOAL = READY | {"arm_1_joint": 1.15}
NOT_READY = ErrorCode.NOT_READY


@pytest.fixture(scope="module")
def node():
    with private_node() as node:
        publish(node, TIAGO.moveit.description, TIAGO.urdf.read_text())
        yield node


def children():
    files = Path("/proc/self/task").glob("*/children")
    return {pid for file in files for pid in file.read_text().split()}


@pytest.mark.parametrize("kind", ["move_group", "moveit_py"])
def test_without_moveit_the_error_says_so(node, monkeypatch, kind):
    monkeypatch.setitem(sys.modules, "moveit_msgs", None)
    with fails(NOT_READY, f"the {kind} planner needs MoveIt 2"):
        make_moveit_planner(kind, node, TIAGO, SETTINGS.motion)


def test_the_drivers_load_without_roboplan_or_torch(stand_ins):
    modules = ", ".join(f"causal_robot_py.ros.moveit.{m}" for m in ("move_group", "planner"))
    check = f"import sys, {modules}; assert not {{'roboplan', 'torch'}} & sys.modules.keys()"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


class TestCalls:
    @pytest.fixture
    def side(self, node):
        with closing(SideNode(node, waiting.Patience(lambda: None))) as side:
            yield side

    def test_what_is_absent_is_named(self, side, monkeypatch):
        monkeypatch.setattr(waiting, "DISCOVERY_SECONDS", 0.1)
        with fails(NOT_READY, "no node serves /absent"):
            side.service(Trigger, "/absent")(Trigger.Request())
        with fails(NOT_READY, "/silent, and no node publishes it"):
            side.latched_text("/silent")

    def test_a_late_answer_is_given_up_and_not_taken_for_the_next(self, node, side, monkeypatch):
        go_on, answers = threading.Event(), iter(["first", "second"])

        def answer(request, response):
            go_on.wait(30)
            return Trigger.Response(message=next(answers))

        on_spin_thread(node, node.create_service, Trigger, "/slow", answer)
        call = side.service(Trigger, "/slow")
        monkeypatch.setattr(waiting, "ANSWER_SECONDS", 0.2)
        with fails(ErrorCode.TIMEOUT, "/slow did not answer"):
            call(Trigger.Request())
        go_on.set()
        assert call(Trigger.Request(), 30).message == "second"


def test_move_group_is_only_asked_to_plan_and_only_in_its_namespace(stand_ins, monkeypatch):
    from scripted_moveit import ScriptedMoveIt

    from causal_robot_py.ros.moveit import move_group

    moveit, reply = ScriptedMoveIt(), SimpleNamespace
    moveit.collides = lambda joints: joints["head_1_joint"] > 1
    # As on TIAGo, the URDF is on its topic and the SRDF is a parameter.
    srdf = [reply(string_value=configuration.own_srdf(TIAGO))]
    services = {
        "/pal/mg/get_parameters": lambda r: reply(
            values=[] if "robot_description" in r.names else srdf
        ),
        "/pal/get_planning_scene": lambda _: reply(scene=moveit.scene()),
        "/pal/apply_planning_scene": lambda request: moveit.apply(request.scene),
        "/pal/check_state_validity": lambda r: reply(
            valid=not moveit.any_collides([r.robot_state])
        ),
        "/pal/plan_kinematic_path": lambda request, _: reply(
            motion_plan_response=moveit.plan(request.motion_plan_request)
        ),
    }
    side = reply(
        service=lambda kind, name: services[name],
        latched_text={"/robot_description": TIAGO.urdf.read_text()}.get,
        close=moveit.close,
    )
    monkeypatch.setattr(move_group, "SideNode", lambda *_: side)
    robot = TIAGO.model_copy(update={"moveit": MoveItProfile(group="hand", move_group="/pal/mg")})
    with fails(NOT_READY, "no group hand"):
        make_moveit_planner("move_group", None, robot, SETTINGS.motion)
    assert moveit.closed

    profile = robot.moveit.model_copy(update={"group": TIAGO.moveit.group})
    robot = robot.model_copy(update={"moveit": profile})
    planner = make_moveit_planner("move_group", None, robot, SETTINGS.motion)
    assert planner.plan(READY, GOAL, TABLE).end["arm_1_joint"] == GOAL["arm_1_joint"]
    assert planner.collides(READY | {"head_1_joint": 1.2}, TABLE)


class TestChild:
    @pytest.fixture
    def plans(self, stand_ins, tmp_path, monkeypatch):
        script = tmp_path / "plans"
        script.touch()
        monkeypatch.setenv("STAND_IN_PLANS", str(script))
        return script

    @pytest.fixture
    def stop(self):
        return threading.Event()

    @pytest.fixture
    def planner(self, node, plans, stop):
        def raise_if_stopped():
            if stop.is_set():
                raise CancelledError

        before = children()
        planner = make_moveit_planner("moveit_py", node, TIAGO, SETTINGS.motion, raise_if_stopped)
        yield planner
        planner.close()
        assert children() <= before

    def test_it_plans_but_never_with_a_failed_plans_trajectory(self, planner, plans):
        assert planner.plan(READY, GOAL, TABLE.holding(GRASP.block_in_hand))
        assert planner.collides(READY | {"head_1_joint": 1.2}, TABLE)
        plans.write_text("fail " * 100)
        assert planner.plan(READY, GOAL, TABLE) is None

    def test_a_crash_or_a_hang_fails_one_plan(self, planner, plans, monkeypatch):
        plans.write_text("crash 600")
        with fails(NOT_READY, "moveit_py ended with status 139"):
            planner.plan(READY, GOAL, TABLE)
        with monkeypatch.context() as patch, fails(ErrorCode.TIMEOUT, "moveit_py did not answer"):
            patch.setattr(waiting, "ANSWER_SECONDS", 1.0)
            planner.plan(READY, GOAL, TABLE)
        assert planner.plan(READY, GOAL, TABLE)

    def test_a_stop_ends_the_wait_and_the_abandoned_plan_is_dropped(self, planner, plans, stop):
        plans.write_text("2")
        with ThreadPoolExecutor() as pool:
            planning = pool.submit(planner.plan, READY, GOAL, TABLE)
            wait_for(lambda: not plans.read_text())
            stop.set()
            assert isinstance(planning.exception(), CancelledError)
        stop.clear()
        assert planner.plan(GOAL, READY, TABLE).end == TIAGO.arm.pose("ready")

    def test_closing_ends_another_threads_plan(self, planner, plans):
        plans.write_text("600")
        with ThreadPoolExecutor() as pool:
            planning = pool.submit(planner.plan, READY, GOAL, TABLE)
            wait_for(lambda: not plans.read_text())
            planner.close()
            assert isinstance(planning.exception(), CancelledError)

    def test_it_exits_with_0_by_itself_when_its_parent_goes(self, planner):
        child = planner._backend._child
        child._pipe.close()
        assert child._process.wait(30) == 0

    def test_without_the_bindings_the_error_points_to_move_group(self, node, stand_ins):
        (stand_ins / "moveit").unlink()
        (stand_ins / "moveit.py").touch()
        with fails(NOT_READY, "moveit_py is not installed.*move_group"):
            make_moveit_planner("moveit_py", node, TIAGO, SETTINGS.motion)


def test_a_makers_urdf_takes_the_makers_srdf_and_gains_the_base(tmp_path, monkeypatch):
    hsr = load_robot("hsr")
    urdf = ElementTree.parse(hsr.urdf).getroot()
    urdf[:] = [part for part in urdf if not part.get("name").startswith("odom")]
    published = ElementTree.tostring(urdf, encoding="unicode")
    monkeypatch.setenv("AMENT_PREFIX_PATH", os.fspath(tmp_path))
    with fails(NOT_READY, "the package hsrb_moveit_config"):
        configuration.descriptions(hsr, published)

    share = tmp_path / "share"
    index = share / "ament_index/resource_index/packages/hsrb_moveit_config"
    srdf = share / "hsrb_moveit_config/config/hsrb.srdf"
    for file in (index, srdf):
        file.parent.mkdir(parents=True)
    index.touch()
    with fails(NOT_READY, re.escape(str(srdf))):
        configuration.descriptions(hsr, published)

    srdf.write_text("<robot/>")
    whole, semantic = configuration.descriptions(hsr, published)
    assert semantic == "<robot/>"
    names = [
        {p.get("name") for p in ElementTree.fromstring(u)} for u in (whole, hsr.urdf.read_text())
    ]
    assert names[0] == names[1]
