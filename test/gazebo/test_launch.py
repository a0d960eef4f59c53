"""gazebo.launch.py under the real `launch`. Each program is replaced by one that notes its call."""

import json
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
from gazebo.stand_ins import LAUNCH_FILE, install_programs

from causal_robot_py.files.robot import load_robot

pytest.importorskip("launch_ros", reason="needs ROS 2's launch and launch_ros")

NOTE_CALL = """
import json, os, sys, time, yaml
notes, name, code, *arguments = sys.argv[1:]
files = [word for flag, word in zip(arguments, arguments[1:]) if flag == "--params-file"]
sections = [section for file in files for section in yaml.safe_load(open(file)).values()]
parameters = {k: v for section in sections for k, v in section["ros__parameters"].items()}
exist = [word for word in map(str, [*arguments, *parameters.values()]) if os.path.isfile(word)]
env = {k: v for k, v in os.environ.items() if k.startswith(("GZ_", "FASTRTPS_"))}
call = dict(name=name, arguments=arguments, parameters=parameters, exist=exist, env=env)
print(json.dumps(call), file=open(notes, "a"), flush=True)
# Gazebo and its companions must all be heard before the first to end stops the launch.
while code == "wait" and len(open(notes).readlines()) < 3:
    time.sleep(0.02)
sys.exit(code == "fail")
"""
OWN_WORLD = ("gz", "ros_gz_bridge/parameter_bridge", "robot_state_publisher/robot_state_publisher")


@pytest.fixture
def run_launch(tmp_path, monkeypatch):
    """Returns the calls of the programs, and the suite's nodes, which it does not start."""
    import launch

    def run(programs, behaviour, **arguments):
        notes, nodes = tmp_path / "calls", []
        commands = {n: [sys.executable, "-c", NOTE_CALL, notes, n, behaviour] for n in programs}
        variables = install_programs(tmp_path / "programs", commands)
        for name, value in (variables | {"ROS_LOG_DIR": tmp_path, "ROS_DOMAIN_ID": 9}).items():
            monkeypatch.setenv(name, str(value))
        spec = spec_from_file_location("gazebo_launch", LAUNCH_FILE)
        spec.loader.exec_module(module := module_from_spec(spec))
        module.start_nodes = lambda _, __, specs, ___: nodes.extend(specs) or []
        source = launch.LaunchDescriptionSource(module.generate_launch_description())
        include = launch.actions.IncludeLaunchDescription(
            source, launch_arguments=arguments.items()
        )
        service = launch.LaunchService()
        service.include_launch_description(launch.LaunchDescription([include]))
        assert service.run() == 0
        return [json.loads(line) for line in notes.read_text().splitlines()], nodes

    return run


@pytest.mark.parametrize(("robot", "gui"), [("tiago", "true"), ("hsr", "false")])
def test_it_starts_gazebo_the_bridge_tf_and_the_suite_on_this_machine(run_launch, robot, gui):
    calls, nodes = run_launch(OWN_WORLD, "wait", robot=robot, gui=gui, namespace="/lab")
    gazebo, tf, bridge = sorted(calls, key=lambda call: call["name"])
    assert [Path(file).name for file in gazebo["exist"]] == ["world.sdf"]
    assert ("--headless-rendering" in gazebo["arguments"]) == (gui == "false")
    assert bridge["parameters"]["config_file"] in bridge["exist"]
    assert "__ns:=/lab" in bridge["arguments"]
    assert f'<link name="{load_robot(robot).camera.frame}"' in tf["parameters"]["robot_description"]
    for call in calls:
        assert call["env"]["GZ_IP"] == "127.0.0.1"
        assert call["env"]["GZ_PARTITION"] == "causal_robot_9"
        assert call["env"]["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("fastdds_local.xml")
    assert {(n.parameters["robot"], n.parameters["use_sim_time"]) for n in nodes} == {(robot, True)}
    assert "sim" not in [node.name for node in nodes]


@pytest.mark.parametrize(
    ("simulator", "program"),
    [("classic", "gazebo_ros/spawn_entity.py"), ("gazebo", "ros_gz_sim/create")],
)
def test_it_adds_the_table_and_then_each_block_to_a_running_simulation(
    run_launch, simulator, program
):
    calls, nodes = run_launch([program], "succeed", add_to=simulator, blocks="2")
    added = [Path(call["exist"][0]).stem for call in calls]
    assert added == ["causal_robot_table", "block_0", "block_1"]
    assert "executor" in [node.name for node in nodes]
    assert "GZ_PARTITION" not in calls[0]["env"]


def test_no_block_is_added_without_the_table(run_launch):
    calls, _ = run_launch(["ros_gz_sim/create"], "fail", add_to="gazebo")
    assert len(calls) == 1
