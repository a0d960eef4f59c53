"""The settings as ROS parameters."""

from collections.abc import Collection

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from causal_robot_py.files.settings import Settings, describe_settings

_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")


def declare_settings(node: Node, sections: Collection[str]) -> Settings:
    """Check all that the node was given, and declare the sections that it uses, read-only.

    The node must have declared its overrides automatically; that is how unknown ones show.
    """
    given = {
        name: parameter.value
        for name, parameter in node.get_parameters_by_prefix("").items()
        if not name.startswith(_ROS_OWN)
    }
    settings = Settings.from_parameters(given)
    for name in given:
        node.undeclare_parameter(name)
    descriptions = describe_settings()
    for name, value in settings.parameters().items():
        if name.partition(".")[0] in sections:
            descriptor = ParameterDescriptor(description=descriptions[name], read_only=True)
            node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings
