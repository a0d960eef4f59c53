"""The running nodes, through their actions. The tests share one robot, and go in order."""

import json
import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import DescribeParameters
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from simulated import run, running_suite
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from stopping import wait_for

from causal_robot.action import (
    BuildTower,
    CausalQuery,
    Explain,
    GoToPose,
    LatchScene,
    PickAndPlace,
    PlaceBlock,
    PredictStability,
    SelectPlacement,
)
from causal_robot.msg import Event
from causal_robot_py.blackbox.reader import read_episode
from causal_robot_py.bringup.nodes import NODES
from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.core.events import ModelObserved, StageStarted
from causal_robot_py.core.explanation import Question
from causal_robot_py.explanation.answers import answer
from causal_robot_py.files.robot import load_robot
from causal_robot_py.motion.stages import STAGES
from causal_robot_py.ros import convert, qos
from causal_robot_py.ros.spinning import call_service, listening, on_spin_thread

MODEL = f"{Path(__file__).parents[2]}/examples/pouring.py:model"


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    settings = {"sim.blocks": 4, "sim.max_speed": 8.0, "model": MODEL}
    with running_suite(tmp_path_factory.mktemp("suite"), settings, NODES) as suite:
        yield suite


@pytest.fixture
def client(suite):
    yield suite.client
    suite.simulation.supervisor.check()


def look(client):
    for name in ("ready", "look"):
        client.go_to.call(GoToPose.Goal(name=name))
    return client.latch.call(LatchScene.Goal()).scene


def recorded(suite, episode):
    """The episode, once the recorder has caught up with its end."""
    wait_for(lambda: read_episode(suite.simulation.bag, episode).end)
    return read_episode(suite.simulation.bag, episode)


def joint_positions(client):
    return list(client.receive(JointState, "/joint_states", QoSProfile(depth=1), 10).position)


def test_the_robot_starts_looking_away(client):
    assert list(client.latch.call(LatchScene.Goal()).scene.blocks) == []
    assert "no episode" in client.explainer.exchange(Explain.Goal()).error_msg


def test_goals_in_a_row_on_one_scene(client):
    scene = look(client)
    assert sorted(block.id for block in scene.blocks) == [0, 1, 2, 3]
    assert client.latch.call(LatchScene.Goal()).scene.id != scene.id
    assert client.predict.call(PredictStability.Goal(scene=scene, base=0)).p_stable == 1.0
    base = convert.to_scene(scene).block(0)
    for seed in range(20):
        goal = SelectPlacement.Goal(scene=scene, block=1, base=0, seed=seed)
        decision = convert.to_decision(client.select.call(goal).decision)
        assert math.dist(decision.pose.xy, base.pose.xy) < 0.004
        assert decision.accepted
        assert decision.candidates


def test_the_doctor_passes_a_sound_system_and_names_a_wrong_table(client, tmp_path):
    sound = run("doctor", "--look", "--json")
    assert sound.returncode == 0, sound.stdout + sound.stderr
    assert {check["check"] for check in json.loads(sound.stdout)["checks"]} >= {
        *(
            "camera",
            "calibration",
            "tf",
            "controllers",
            "planner",
            "clock",
            "disk",
            "table",
            "cubes",
        )
    }
    (tmp_path / "far.yaml").write_text("table: {focus: [1.1, 0.45], height: 1.2}")
    unsound = run("doctor", "--params-file", tmp_path / "far.yaml")
    assert unsound.returncode == 1
    assert "FAIL  table" in unsound.stdout


def test_bad_goals_get_named_errors_and_the_nodes_live(client):
    scene = look(client)
    broken = convert.scene_msg(convert.to_scene(scene))
    broken.blocks[0].pose.pose.position.x = math.nan
    invalid, unseen = ErrorCode.INVALID_GOAL, ErrorCode.BLOCK_NOT_SEEN
    for action, goal, code, cause in [
        (client.select, SelectPlacement.Goal(scene=scene, block=9), unseen, "block 9"),
        (client.select, SelectPlacement.Goal(scene=scene, policy="best"), invalid, "'best'"),
        (client.predict, PredictStability.Goal(scene=broken), invalid, "finite"),
        (client.query, CausalQuery.Goal(target="nothing"), invalid, "nothing"),
        (client.go_to, GoToPose.Goal(name="wave"), invalid, "stow, ready, look and show"),
        (client.pick, PickAndPlace.Goal(scene=scene, block=1), ErrorCode.UNREACHABLE, "table"),
        (client.explainer, Explain.Goal(question="how"), invalid, "'how'"),
        (client.build_tower, BuildTower.Goal(base=0, queue=[1, 1]), invalid, "twice"),
        (client.build_tower, BuildTower.Goal(base=0, queue=[0]), invalid, "part of the tower"),
        (client.build_tower, BuildTower.Goal(base=8), unseen, "block 8"),
        (client.place_block, PlaceBlock.Goal(mode=PlaceBlock.Goal.CARRY_OUT), invalid, "DECIDE"),
    ]:
        result = action.exchange(goal)
        assert (result.error_code, cause in result.error_msg) == (code, True), result.error_msg


@pytest.mark.parametrize("trigger", ["stop", "run-stop"])
def test_a_stop_between_motions_ends_the_episode(client, trigger):
    node, statuses = client.node, []
    look(client)
    button = on_spin_thread(node, node.create_publisher, Bool, "/power/is_emergency", 10)
    wait_for(button.get_subscription_count)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            client.build_tower.exchange,
            BuildTower.Goal(),
            None,
            lambda f: statuses.append(f.status),
        )
        wait_for(lambda: statuses)
        time.sleep(0.15)  # The arm is ready already, so the robot is latching by now.
        if trigger == "stop":
            call_service(node, Trigger, "stop", Trigger.Request())
        else:
            for pressed in (True, False):
                button.publish(Bool(data=pressed))
    assert running.result().outcome == "aborted"
    assert not any(status.endswith("grasp") for status in statuses)


def test_a_cancel_stops_the_arm_and_a_second_goal_meanwhile_is_busy(client):
    carrying, cancel, second = threading.Event(), threading.Event(), []

    def intrude():
        assert carrying.wait(60)
        second.append(client.place_block.exchange(PlaceBlock.Goal()))
        cancel.set()

    intruder = threading.Thread(target=intrude)
    intruder.start()
    result = client.build_tower.exchange(
        BuildTower.Goal(), cancel, lambda f: f.status.endswith("lift") and carrying.set()
    )
    intruder.join()
    assert second[0].error_code == PlaceBlock.Result.BUSY
    assert (result.error_code, result.outcome) == (BuildTower.Result.CANCELLED, "aborted")
    stopped = joint_positions(client)
    time.sleep(0.5)
    assert joint_positions(client) == pytest.approx(stopped, abs=0.001)
    assert client.explain(Question(), result.episode).outcome == "aborted"


def test_decide_then_carry_out_after_the_cancel(client, suite):
    decided = client.place_block.call(PlaceBlock.Goal(base=0, block=2))
    assert (decided.outcome, decided.decision.block) == ("", 2)
    assert client.explain(Question(kind="decision")).text
    placed = client.place_block.call(PlaceBlock.Goal(mode=PlaceBlock.Goal.CARRY_OUT))
    assert (placed.episode, placed.outcome) == (decided.episode, "stood")
    assert placed.height == decided.height + 1
    landed = convert.to_scene(look(client)).block(2).pose.position
    assert landed == pytest.approx(convert.to_pose(decided.decision.pose).position, abs=0.002)
    logged = recorded(suite, placed.episode)
    assert [event.stage for event in logged.every(StageStarted)] == list(STAGES)
    assert logged.steps[0].decision == convert.to_decision(decided.decision)


def test_the_command_line_builds_on_the_running_system(client, tmp_path):
    built = run("build", "--blocks", 3, "--out", tmp_path, "--json")
    assert built.returncode == 0, built.stderr
    result = json.loads(built.stdout)
    assert (result["outcome"], result["height"]) == ("stood", 3)
    assert json.loads(run("explain", "--live", "--json").stdout)["text"] == result["explanation"]


def test_a_placement_told_over_the_edge_falls_and_the_bag_answers_as_the_node(client, suite):
    x, y = convert.to_scene(look(client)).block(0).pose.xy
    goal = PlaceBlock.Goal(mode=PlaceBlock.Goal.PLACE_AT, base=0, position=[x, y + 0.055])
    result = client.place_block.call(goal)
    assert result.outcome == "fell"
    for kind in ("outcome", "describe", "decision", "least-change"):
        live = client.explain(Question(kind=kind), result.episode)
        episode = recorded(suite, result.episode)
        assert answer(episode, Question(kind=kind)) == live
    blame = client.explain(Question(), result.episode).responsibility
    assert "choice" in max(blame, key=blame.get)


def test_parameters_are_declared_with_descriptions(client):
    request = DescribeParameters.Request(names=["motion.speed"])
    described = call_service(
        client.node, DescribeParameters, "executor/describe_parameters", request
    )
    (speed,) = described.descriptors
    assert speed.read_only
    assert "top speed" in speed.description


def test_each_node_reports_its_health(client):
    levels = {}
    with listening(client.node, DiagnosticArray, "/diagnostics", QoSProfile(depth=20)) as take:
        for _ in range(100):
            (status,) = take(10).status
            levels[status.name.rpartition("/")[2]] = status.level
            if len(levels) == len(NODES):
                break
    assert levels == dict.fromkeys(NODES, DiagnosticStatus.OK)


def test_stow_tucks_the_arm_in(client):
    assert run("stow").returncode == 0
    states = client.receive(JointState, "/joint_states", QoSProfile(depth=1), 10)
    positions = dict(zip(states.name, states.position, strict=True))
    for joint, stowed in load_robot("tiago").arm.pose("stow").items():
        assert positions[joint] == pytest.approx(stowed, abs=0.01)


def test_a_model_of_ones_own_answers_queries_and_explains_its_events(client):
    fast = convert.quantities_msg({"fast": 1})
    seen = client.query.call(CausalQuery.Goal(target="bumped", evidence=fast))
    made = client.query.call(CausalQuery.Goal(target="bumped", interventions=fast))
    # A busy room causes both, so seeing a fast pour says more of a bump than making one does.
    assert seen.value == pytest.approx(0.01 + 0.14 * 0.24 / 0.31, abs=0.015)
    assert made.value == pytest.approx(0.01 + 0.14 * 0.3, abs=0.01)

    values = {"vessel": 2, "fast": 0, "glare": 0, "bumped": 1, "spilled": 1}
    pour = ModelObserved(values=values, outcome="spilled")
    events = on_spin_thread(client.node, client.node.create_publisher, Event, "events", qos.EVENTS)
    wait_for(lambda: events.get_subscription_count() == 3)  # Explainer, recorder and viewer.
    events.publish(Event(episode="pour", kind=pour.kind, payload=pour.model_dump_json()))
    blame = client.explain(Question(), "pour").responsibility
    assert max(blame, key=blame.get) == "bumped"


def test_a_result_can_be_fetched_long_after_its_goal_ended(client):
    node = client.node
    plain = on_spin_thread(node, ActionClient, node, CausalQuery, "causal_query")
    assert plain.wait_for_server(10)
    accepted = on_spin_thread(node, plain.send_goal_async, CausalQuery.Goal(target="glare"))
    wait_for(accepted.done)
    time.sleep(2)
    fetched = on_spin_thread(node, accepted.result().get_result_async)
    wait_for(fetched.done)
    assert fetched.result().result.value == pytest.approx(0.2, abs=0.02)
