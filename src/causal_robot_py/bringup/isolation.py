"""Keeping a simulation away from real robots, whose topic names it shares."""

import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.files.resources import resource_folder

# Labs use 0 to 101. These are the other ids whose ports Linux does not hand out at random.
_DOMAINS = range(215, 233)
_MIDDLEWARE_PREFIXES = ("ROS_", "RMW_", "FASTRTPS_", "FASTDDS_", "CYCLONEDDS_", "SKIP_DEFAULT_XML")
_HARMLESS = ("ROS_DISTRO", "ROS_VERSION", "ROS_HOME", "ROS_LOG_DIR", "ROS_PYTHON_CHECK_FIELDS")


def local_environment(environment: Mapping[str, str], domain: int | str) -> dict[str, str]:
    """`environment` with nothing that could lead ROS traffic off this machine."""
    kept = {
        name: value
        for name, value in environment.items()
        if name in _HARMLESS or not name.startswith(_MIDDLEWARE_PREFIXES)
    }
    if environment.get("ROS_DISTRO") == "humble":  # Later releases warn of this variable.
        kept["ROS_LOCALHOST_ONLY"] = "1"
    return kept | {
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(resource_folder("config") / "fastdds_local.xml"),
    }


@contextmanager
def private_domain(shell_domain: str | None) -> Iterator[int]:
    """Reserve a ROS domain that is not the shell's, and that nothing on this machine uses."""
    for domain in _DOMAINS:
        with socket.socket(socket.AF_UNIX) as lock:
            try:
                # The kernel frees an abstract address when its holder dies, however it dies.
                lock.bind(f"\0causal_robot/domain/{domain}")
                _bind_discovery_ports(domain)
            except OSError:
                continue
            if str(domain) != shell_domain:
                yield domain
                return
    raise CausalRobotError(f"all {len(_DOMAINS)} private ROS domains are in use; end a demo first")


def _bind_discovery_ports(domain: int) -> None:
    """Raise if a DDS participant holds one of the ports that RTPS gives this domain."""
    first = 7400 + 250 * domain
    with ExitStack() as probes:
        for port in (first, *range(first + 10, first + 130, 2)):
            probe = probes.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            probe.bind(("127.0.0.1", port))
