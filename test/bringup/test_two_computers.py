"""The suite across a network of two namespaces that the test makes, joined by one cable."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from simulated import COMMAND, NO_VIDEO

from causal_robot_py.blackbox.reader import read_episode, read_events
from causal_robot_py.bringup.isolation import local_environment
from causal_robot_py.bringup.nodes import NodeSpec, simulated_suite, suite
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.supervisor import Supervisor

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("ip"), reason="needs root and iproute2"
)

# Linux has no namespace for the wall clock, and libfaketime breaks Python's timed waits.
FAST_CLOCK = """
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
extern "C" int clock_gettime(clockid_t clock, timespec *time) noexcept {
    int status = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME && (time->tv_nsec += SKEW) >= 1000000000) {
        time->tv_nsec -= 1000000000;
        time->tv_sec += 1;
    }
    return status;
}
"""
NETWORKED = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_DOMAIN_ID": "42"}


@dataclass(frozen=True)
class Computer:
    name: str
    address: str

    @property
    def enter(self):
        return ["ip", "netns", "exec", self.name]

    def run(self, *arguments, environment):
        command = [*self.enter, *COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


@dataclass(frozen=True)
class NodeOn(NodeSpec):
    computer: Computer

    @property
    def command(self):
        return [*self.computer.enter, *super().command]


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


@pytest.fixture
def computers():
    robot = Computer(f"robot{os.getpid()}", "192.0.2.1")
    desk = Computer(f"desk{os.getpid()}", "192.0.2.2")
    with ExitStack() as cleanup:
        for computer in (robot, desk):
            ip(f"netns add {computer.name}")
            cleanup.callback(ip, f"netns delete {computer.name}")
        ip(f"-n {robot.name} link add cable type veth peer name cable netns {desk.name}")
        for computer in (robot, desk):
            ip(f"-n {computer.name} address add {computer.address}/24 dev cable")
            ip(f"-n {computer.name} link set cable up")
            ip(f"-n {computer.name} link set lo up")
            ip(f"-n {computer.name} route add 224.0.0.0/4 dev cable")
        yield robot, desk


@pytest.fixture
def start(tmp_path):
    with ExitStack() as cleanup:

        def start(computer, nodes, environment):
            supervisor = Supervisor(tmp_path / computer.name)
            cleanup.callback(supervisor.stop)
            supervisor.start([NodeOn(n.name, n.parameters, computer) for n in nodes], environment)
            return supervisor

        yield start


def clock_ahead_by(seconds, folder):
    library = folder / "clock.so"
    compiler = [
        "c++",
        "-shared",
        "-fPIC",
        f"-DSKEW={seconds * 1e9:.0f}",
        "-xc++",
        "-",
        "-o",
        library,
    ]
    subprocess.run(compiler, input=FAST_CLOCK, text=True, check=True)
    environment = {"LD_PRELOAD": str(library)}
    assert (
        float(subprocess.check_output(["date", "+%s.%N"], env=environment))
        > time.time() + seconds - 0.2
    )
    return environment


def settings_in(folder):
    return simulation_settings(None, NO_VIDEO | {"sim.blocks": 2, "blackbox.folder": str(folder)})


@pytest.mark.parametrize("skew", [0.0, 0.5])
def test_builds_a_tower_with_the_reasoning_on_another_computer(computers, start, tmp_path, skew):
    robot, desk = computers
    settings, networked = settings_in(tmp_path), os.environ | NETWORKED
    sim = simulated_suite(settings)[-1]
    start(robot, [sim, *suite(settings, "robot")], networked)
    wrong_clock = clock_ahead_by(skew, tmp_path)
    start(desk, suite(settings, "reasoning"), networked | wrong_clock)
    arguments = ("build", "--wait", 180, "--out", tmp_path, "--json")
    built = desk.run(*arguments, environment=networked | wrong_clock)
    assert built.returncode == 0, built.stderr
    result = json.loads(built.stdout)
    assert (result["outcome"], result["height"]) == ("stood", 2)
    assert read_episode(result["bag"]).end.outcome == "stood"
    assert {event.source for event in read_events(result["bag"])} >= {"task", "executor"}


def test_an_isolated_simulation_ignores_a_peer_that_seeks_it_out(computers, start, tmp_path):
    """The peer lists it as a static peer, on its very domain."""
    robot, desk = computers
    sim = simulated_suite(settings_in(tmp_path))[-1]
    isolated = local_environment(os.environ | {"ROS_STATIC_PEERS": robot.address}, 42)
    seeking = os.environ | NETWORKED | {"ROS_STATIC_PEERS": desk.address}
    supervisors = [start(desk, [sim], isolated), start(robot, [sim], seeking)]
    examined = desk.run("doctor", "--robot", "tiago", environment=isolated)
    assert "ok    joint states" in examined.stdout
    # A simulator that hears another robot's joint states exits.
    time.sleep(2)
    for supervisor in supervisors:
        supervisor.check()
