"""The settings as ROS parameters."""

from collections.abc import Collection

from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.msg import ParameterDescriptor
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from causal_robot_py.files.settings import Settings, describe_settings
from causal_robot_py.ros.spinning import call_service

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


def remote_settings(node: Node, other: str) -> Settings:
    """The settings that another node declared, with defaults for the rest. `node` is spinning."""
    listed = call_service(
        node, ListParameters, f"{other}/list_parameters", ListParameters.Request()
    )
    names = [name for name in listed.result.names if not name.startswith(_ROS_OWN)]
    got = call_service(
        node, GetParameters, f"{other}/get_parameters", GetParameters.Request(names=names)
    )
    parameters = (
        Parameter.from_parameter_msg(ParameterMessage(name=name, value=value))
        for name, value in zip(names, got.values, strict=True)
    )
    return Settings.from_parameters({parameter.name: parameter.value for parameter in parameters})
