"""All the checks, in the order in which their faults are best fixed."""

from collections.abc import Iterator
from contextlib import suppress

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.doctor.finding import Finding, failed, passed
from causal_robot_py.ros.doctor.hardware import HardwareChecks
from causal_robot_py.ros.doctor.reach import check_cubes, check_planner
from causal_robot_py.ros.parameters import remote_settings

_DISCOVERY_SECONDS = 5.0
_GIGABYTE = 1e9


def examine(client: Client, settings: Settings | None) -> Iterator[Finding]:
    """Check the system against `settings`; by default, those of its executor."""
    with suppress(CausalRobotError):
        client.wait_until_ready(_DISCOVERY_SECONDS)
    if absent := client.absent():
        fix = "Start bringup.launch.py, and check that ROS_DOMAIN_ID and the namespace match."
        yield failed("nodes", f"missing: {', '.join(absent)}", fix)
    else:
        yield passed("nodes", "all are up")
    if client.recorder.is_recording:
        yield _check_disk(client)
    if settings is None:
        if not client.pick.is_served:
            yield failed("robot", "unknown", "With the executor down, give --robot to check it.")
            return
        settings = remote_settings(client.node, "executor")
    robot = load_robot(settings.robot)
    yield from HardwareChecks(client, robot).run()
    if client.pick.is_served:
        planning = list(check_planner(client, settings, robot))
        yield from planning
        if planning[0].ok and client.latch.is_served:
            yield check_cubes(client, settings)


def _check_disk(client: Client) -> Finding:
    free = client.recorder.free_bytes
    detail = f"{free / _GIGABYTE:.1f} GB free for {client.recorder.bag}"
    if client.recorder.refusal:
        return failed("disk", detail, "Free some space, or set blackbox.folder to another disk.")
    return passed("disk", detail)
