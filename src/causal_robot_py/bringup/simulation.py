"""A whole simulated suite, private to this process."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from causal_robot_py.blackbox.repair import finish_if_cut
from causal_robot_py.bringup.isolation import local_environment, private_domain
from causal_robot_py.bringup.nodes import NODES, simulated_suite
from causal_robot_py.bringup.supervisor import Supervisor
from causal_robot_py.files.settings import Settings


@dataclass(frozen=True)
class Simulation:
    """Nodes that have been started, and may not be ready yet."""

    supervisor: Supervisor
    domain: int
    bag: Path


@contextmanager
def run_simulation(
    settings: Settings, folder: Path, only: Collection[str] = NODES
) -> Iterator[Simulation]:
    """Run the embedded robot and the suite, which leave `bag/` and `nodes/` in `folder`.

    Meanwhile this process has the nodes' environment, so a ROS client in it finds them alone.
    """
    bag = folder.resolve() / "bag"
    # A simulation must not sign with the key that vouches for the real robot's logs.
    key = settings.blackbox.key or str(bag.parent / "nodes" / "signing.key")
    where = {"folder": str(bag.parent), "name": bag.name, "key": key}
    blackbox = settings.blackbox.model_copy(update=where)
    nodes = simulated_suite(settings.model_copy(update={"blackbox": blackbox}))
    supervisor, shell = Supervisor(folder / "nodes"), dict(os.environ)
    with private_domain(shell.get("ROS_DOMAIN_ID")) as domain:
        try:
            _replace_environment(local_environment(shell, domain))
            supervisor.start([node for node in nodes if node.name in only], os.environ)
            yield Simulation(supervisor, domain, bag)
        finally:
            supervisor.stop()
            _replace_environment(shell)
            finish_if_cut(bag)


def _replace_environment(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
