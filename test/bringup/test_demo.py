"""`causal-robot demo`, as a user runs it."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import cv2
import pytest
from rosbags.highlevel import AnyReader
from simulated import COMMAND, NO_VIDEO, run

from causal_robot_py.blackbox.reader import read_episode, read_events
from causal_robot_py.bringup.nodes import NODES

LAB_SHELL = {
    "ROS_DOMAIN_ID": "7",
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF",
    "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
    "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp",
}


@pytest.fixture
def start_demo(tmp_path):
    started, no_video = [], tmp_path / "no_video.yaml"
    no_video.write_text(json.dumps(NO_VIDEO))

    def start(*arguments, shell=None, video=False):
        arguments += () if video else ("--params-file", no_video)
        demo = subprocess.Popen(
            [*COMMAND, "demo", "--json", "--out", str(tmp_path), *map(str, arguments)],
            env=os.environ | (shell or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(demo)
        return demo

    yield start
    for demo in started:
        demo.kill()
        demo.communicate()


def result_of(demo):
    out, err = demo.communicate(timeout=240)
    assert demo.returncode == 0, err
    return json.loads(out)


def nodes_in_mid_motion(demo):
    """Wait until the arm carries a block; then each node's process id."""
    assert any("carry" in line for line in demo.stderr)
    children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
    nodes = {Path(f"/proc/{pid}/cmdline").read_text().split("\0")[4]: int(pid) for pid in children}
    assert set(nodes) == set(NODES)
    return nodes


def alive(nodes):
    def is_running(pid):
        try:
            return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return False

    return [name for name, pid in nodes.items() if is_running(pid)]


def topics_in(bag):
    with AnyReader([Path(bag)]) as reader:
        return {c.topic for c, _, data in reader.messages() if reader.deserialize(data, c.msgtype)}


def test_two_demos_at_once_one_stands_and_one_falls(start_demo):
    steady = start_demo("--blocks", 3, "--seed", 4, shell=LAB_SHELL, video=True)
    slipping = start_demo("--placement-error", 0.06, 0, shell=LAB_SHELL)
    stood, fell = result_of(steady), result_of(slipping)

    assert (stood["outcome"], stood["height"]) == ("stood", 3)
    assert cv2.imread(stood["picture"]).shape[1] == 1280
    assert topics_in(stood["bag"]) >= {"/causal_robot/events", "/joint_states", "/tf", "/tf_static"}
    assert [step.decision.block for step in read_episode(stood["bag"]).steps] == [1, 2]

    assert (fell["outcome"], fell["height"]) == ("fell", 1)
    offline = json.loads(run("explain", fell["bag"], "--json").stdout)
    assert offline["text"] == fell["explanation"]
    assert offline["responsibility"] == fell["responsibility"]
    assert "placement" in max(fell["responsibility"], key=fell["responsibility"].get)


def test_ctrl_c_ends_every_process_and_the_log_says_so(start_demo, tmp_path):
    demo = start_demo()
    nodes = nodes_in_mid_motion(demo)
    os.killpg(demo.pid, signal.SIGINT)
    _, err = demo.communicate(timeout=60)
    assert (demo.returncode, alive(nodes)) == (130, []), err
    (bag,) = tmp_path.glob("*/bag")
    assert "/causal_robot/events" in topics_in(bag)
    assert read_episode(bag).end.outcome == "aborted"
    assert "arm_stopped" in {event.kind for event in read_events(bag)}


@pytest.mark.parametrize("victim", ["executor", "blackbox"])
def test_a_node_that_dies_ends_every_process_and_leaves_a_readable_bag(
    start_demo, tmp_path, victim
):
    demo = start_demo()
    nodes = nodes_in_mid_motion(demo)
    os.kill(nodes[victim], signal.SIGKILL)
    _, err = demo.communicate(timeout=60)
    assert (demo.returncode, alive(nodes)) == (1, [])
    assert f"the {victim} node died" in err.splitlines()[-1]
    (bag,) = tmp_path.glob("*/bag")
    assert "/causal_robot/events" in topics_in(bag)
    assert read_episode(bag).steps[0].decision.block == 1


def test_the_nodes_do_not_outlive_a_demo_that_is_killed(start_demo, tmp_path):
    demo = start_demo()
    nodes = nodes_in_mid_motion(demo)
    demo.kill()
    deadline = time.monotonic() + 30
    while alive(nodes) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert alive(nodes) == []
    assert "/causal_robot/events" in topics_in(*tmp_path.glob("*/bag"))


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["--blocks", "1"], "", "greater than or equal to 2"),
        (["--blocks", "many"], "", "--blocks"),
        (["--bloks", "3"], "", "--bloks"),
        (["--robot", "pepper"], "", "no robot 'pepper'"),
        (["--policy", "best"], "", "'best'"),
        (["--seed", "-1"], "", "--seed"),
        (["--placement-error", "nan", "0"], "", "placement_error"),
        (["--placement-error", "60", "0"], "", "placement_error"),
        (["--params-file", "absent.yaml"], "", "absent.yaml"),
        (["--out", "/dev/null/logs"], "", "--out"),
        ([], "motion: {sped: 0.1}", "did you mean motion.speed"),
        ([], "blocks: {dictionary: DICT_4X4}", "DICT_4X4"),
        ([], "blocks: {size: 0.1}", "cannot take a 0.1 m cube"),
        ([], "table: {size: [0.3, 0.2]}", "off the table"),
        ([], "model: absent:model", "absent"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(cli, tmp_path, arguments, settings, cause):
    (tmp_path / "params.yaml").write_text(settings)
    usual = ["--out", tmp_path / "logs", "--params-file", tmp_path / "params.yaml"]
    assert cause in cli("demo", *usual, *arguments).refusal
    assert not (tmp_path / "logs").exists()


def test_a_node_refuses_a_misspelt_parameter():
    refused = run("node", "task", "--", "--ros-args", "-p", "polcy:=centre")
    assert refused.returncode == 2
    assert refused.stderr.splitlines()[-1].endswith("no setting polcy; did you mean policy?")
