"""The planner node, and the example package, against real processes."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from stopping import wait_for

from causal_robot.action import Plan
from causal_robot_py.blackbox.reader import read_events
from causal_robot_py.bringup.isolation import local_environment, private_domain
from causal_robot_py.bringup.nodes import NodeSpec
from causal_robot_py.bringup.supervisor import Supervisor
from causal_robot_py.ros.action_client import RemoteAction
from causal_robot_py.ros.client import connect

EXAMPLE = Path(__file__).parents[2] / "examples" / "grid_inspector"
SITE = EXAMPLE / "config" / "site.yaml"
PHOTO = f"{EXAMPLE}/grid_inspector/photo.py:model"
# Its observations are too noisy for any search to settle on an action.
MURKY = """
import numpy as np
from causal_robot_py.pomdp.tabular import TabularModel

def model():
    draw = np.random.default_rng(0).dirichlet
    return TabularModel(
        actions=["a", "b", "c"], start=[0.05] * 20, discount=0.99,
        transitions=draw([0.2] * 20, (3, 20)), rewards=draw([1] * 20, 3),
        observations=np.pad(draw([1] * 8, (3, 20)), [(0, 0), (0, 0), (0, 1)]),
    )
"""


class Elsewhere(NodeSpec):
    @property
    def command(self):
        return [*NodeSpec("planner", {}).command, "--ros-args", "-r", f"__ns:=/{self.name}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("planner")


@pytest.fixture(scope="module")
def client(folder):
    (folder / "murky.py").write_text(MURKY)
    nodes = [
        NodeSpec("planner", {"planner.model": str(SITE), "planner.transitions": "counterfactual"}),
        NodeSpec("explainer", {"model": PHOTO}),
        NodeSpec("blackbox", {"blackbox.folder": str(folder), "blackbox.name": "bag"}),
        Elsewhere("murky", {"planner.model": f"{folder}/murky.py:model"}),
    ]
    supervisor = Supervisor(folder / "nodes")
    with private_domain(None) as domain, pytest.MonkeyPatch.context() as patch:
        for name, value in local_environment({}, domain).items():
            patch.setenv(name, value)
        try:
            supervisor.start(nodes, os.environ)
            with connect() as client:
                client.murky = RemoteAction(client.node, Plan, "/murky/plan", timeout=30)
                served = client.plan, client.murky
                wait_for(lambda: supervisor.check() or all(each.is_served for each in served), 300)
                yield client
        finally:
            supervisor.stop()


def send(action, **fields):
    return action.exchange(Plan.Goal(**fields))


def belief(result):
    return {state.name: state.value for state in result.belief}


def test_an_episode_runs_to_its_end(client):
    first = send(client.plan, start=True, episode="run")
    assert (first.episode, first.step, first.action, belief(first)) == ("run", 0, "UP", {"3,0": 1})
    assert first.lower_bound == pytest.approx(first.upper_bound)
    assert send(client.plan, observation="3,1").action == "UP"
    # A reflex to go right tells of a turn to the left.
    assert send(client.plan, observation="3,2", reflex="RIGHT").action == "RIGHT"
    last = send(client.plan, episode="run", observation="3,3")
    assert (last.finished, last.step, last.action, last.error_code) == (True, 3, "", 0)
    assert "episode is over" in send(client.plan, observation="3,4").error_msg


def test_the_belief_follows_the_action_really_taken_and_survives_a_surprise(client):
    send(client.plan, start=True)
    assert not send(client.plan, observation="2,0", action_taken="LEFT").surprised
    carried = send(client.plan, observation="6,4")
    assert (carried.surprised, belief(carried)) == (True, {"6,4": 1})


@pytest.mark.parametrize(
    ("fields", "code", "message"),
    [
        ({"observation": "1,2"}, Plan.Result.IMPOSSIBLE_OBSERVATION, "1,2"),
        ({"observation": "3"}, Plan.Result.IMPOSSIBLE_OBSERVATION, "no observation '3'"),
        ({"observation": "3,2 UP"}, Plan.Result.INVALID_GOAL, "field of its own"),
        ({"observation": "3,2"}, Plan.Result.INVALID_GOAL, "need the robot's reflex"),
        ({"observation": "3,1", "action_taken": "FLY"}, Plan.Result.INVALID_GOAL, "RIGHT, UP"),
        ({"observation": "3,1", "episode": "old"}, Plan.Result.INVALID_GOAL, "holds 'kept'"),
        ({"observation": "3,1", "budget": -1.0}, Plan.Result.INVALID_GOAL, "budget"),
        ({"start": True, "observation": "9,9"}, Plan.Result.IMPOSSIBLE_OBSERVATION, "9,9"),
    ],
)
def test_a_bad_goal_is_named_and_changes_nothing(client, fields, code, message):
    send(client.plan, start=True, episode="kept")
    refused = send(client.plan, **fields)
    assert refused.error_code == code
    assert message in refused.error_msg
    again = send(client.plan)
    assert (again.episode, again.step, belief(again)) == ("kept", 0, {"3,0": 1})


def test_a_long_search_streams_its_bounds_and_answers_a_cancel(client):
    cancelled, reports = threading.Event(), []

    def hear(report):
        reports.append(report)
        if len(reports) == 2:
            cancelled.set()

    result = client.murky.exchange(Plan.Goal(start=True, budget=600.0), cancelled, hear)
    assert result.error_code == Plan.Result.CANCELLED
    assert result.action in ("a", "b", "c")
    assert (
        reports[0].lower_bound <= result.lower_bound < result.upper_bound < reports[0].upper_bound
    )
    assert send(client.murky, observation="8").error_code == Plan.Result.IMPOSSIBLE_OBSERVATION
    following = send(client.murky, observation="3", budget=0.01)
    assert (following.error_code, following.step) == (0, 1)
    assert sum(belief(following).values()) == pytest.approx(1)


def test_the_example_package_plans_logs_and_is_explained(client, folder, cli):
    script = "from grid_inspector.mission import main; main()"
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=EXAMPLE, text=True, timeout=240
    )
    answers = dict(line.split(": ", 1) for line in said.splitlines())
    drive = next(name for name, text in answers.items() if "reached the goal" in text)
    assert "blurred" in answers[f"{drive}-photo"]
    bag = folder / "bag"
    wait_for(lambda: [e.kind for e in read_events(bag)].count("question_answered") == len(answers))
    kinds = {event.kind for event in read_events(bag) if event.source == "mission"}
    assert kinds == {"inspector_moved", "model_observed"}
    for episode, text in answers.items():
        assert cli("explain", bag, "--episode", episode, "--model", PHOTO).out == f"{text}\n"
