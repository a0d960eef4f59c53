import socket

from causal_robot_py.bringup.isolation import local_environment, private_domain


def test_no_setting_of_the_shell_survives():
    shell = {
        "ROS_DOMAIN_ID": "7",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_STATIC_PEERS": "localhost",
        "ROS_DISCOVERY_SERVER": "localhost:11811",
        "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": "lab.xml",
        "FASTDDS_ENVIRONMENT_FILE": "lab.json",
    }
    environment = local_environment(shell | {"HOME": "/home/robot"}, 220)
    assert not shell.items() & environment.items()
    assert environment["ROS_DOMAIN_ID"] == "220"
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert environment["HOME"] == "/home/robot"


def test_a_private_domain_is_not_the_shells_nor_held_nor_in_use():
    with private_domain(None) as first, private_domain(None) as second:
        assert first != second
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as participant:
        participant.bind(("127.0.0.1", 7410 + 250 * first))
        with private_domain(str(second)) as third:
            assert third not in (first, second)
