"""Stands in for ros_gz_bridge or robot_state_publisher, and takes the same ROS parameters.

    python relay.py parameter_bridge --ros-args -p config_file:=bridge.yaml
    python relay.py robot_state_publisher --ros-args -p robot_description:=URDF_TEXT

It bridges only what the bridge file lists. Unlike the real bridge it thins out the topics that
Gazebo publishes at every physics step, which Python could not keep up with.
"""

import os
import sys
from array import array
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import rclpy
from gz import transport
from rclpy.executors import ExternalShutdownException
from ruamel.yaml import YAML
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from causal_robot_py.core.pose import Pose
from causal_robot_py.ros import convert, qos

MESSAGES_A_SECOND = 50
EVERY_STEP = ("gz.msgs.Clock", "gz.msgs.Model")
GZ_MODULES = {"CameraInfo": "camera_info", "JointTrajectory": "joint_trajectory"}


def copy_header(gz, ros):
    ros.header.stamp.sec, ros.header.stamp.nanosec = gz.header.stamp.sec, gz.header.stamp.nsec
    ros.header.frame_id = next((d.value[0] for d in gz.header.data if d.key == "frame_id"), "")


def copy_fields(gz, ros, names):
    for name in names:
        setattr(ros, name, getattr(gz, name))


def clock(gz, ros):
    ros.clock.sec, ros.clock.nanosec = gz.sim.sec, gz.sim.nsec


def joint_state(gz, ros):
    copy_header(gz, ros)
    ros.name = [joint.name for joint in gz.joint]
    ros.position = [joint.axis1.position for joint in gz.joint]
    ros.velocity = [joint.axis1.velocity for joint in gz.joint]


def odometry(gz, ros):
    copy_header(gz, ros)
    copy_fields(gz.pose.position, ros.pose.pose.position, "xyz")
    copy_fields(gz.pose.orientation, ros.pose.pose.orientation, "xyzw")
    copy_fields(gz.twist.linear, ros.twist.twist.linear, "xyz")
    copy_fields(gz.twist.angular, ros.twist.twist.angular, "xyz")


def image(gz, ros):
    copy_header(gz, ros)
    copy_fields(gz, ros, ("width", "height", "step"))
    ros.encoding, ros.data = "rgb8", array("B", gz.data)


def camera_info(gz, ros):
    copy_header(gz, ros)
    copy_fields(gz, ros, ("width", "height"))
    ros.distortion_model, ros.d = "plumb_bob", list(gz.distortion.k)
    ros.k, ros.p = list(gz.intrinsics.k), list(gz.projection.p)
    ros.r = list(gz.rectification_matrix)


def joint_trajectory(ros, gz):
    gz.header.stamp.sec, gz.header.stamp.nsec = ros.header.stamp.sec, ros.header.stamp.nanosec
    gz.joint_names.extend(ros.joint_names)
    for point in ros.points:
        time = {"sec": point.time_from_start.sec, "nsec": point.time_from_start.nanosec}
        gz.points.add(positions=point.positions, velocities=point.velocities, time_from_start=time)


CONVERSIONS = {
    ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS"): clock,
    ("sensor_msgs/msg/JointState", "gz.msgs.Model", "GZ_TO_ROS"): joint_state,
    ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS"): odometry,
    ("sensor_msgs/msg/Image", "gz.msgs.Image", "GZ_TO_ROS"): image,
    ("sensor_msgs/msg/CameraInfo", "gz.msgs.CameraInfo", "GZ_TO_ROS"): camera_info,
    (
        "trajectory_msgs/msg/JointTrajectory",
        "gz.msgs.JointTrajectory",
        "ROS_TO_GZ",
    ): joint_trajectory,
}


class Bridge:
    """One entry of the bridge file."""

    def __init__(self, node, entry):
        self.topic, self.gz_node = entry["topic_name"], transport.Node()
        self.convert = CONVERSIONS[
            entry["ros_type_name"], entry["gz_type_name"], entry["direction"]
        ]
        package, _, name = entry["ros_type_name"].split("/")
        self.ros_type = getattr(import_module(f"{package}.msg"), name)
        name = entry["gz_type_name"].removeprefix("gz.msgs.")
        module = import_module(f"gz.msgs.{GZ_MODULES.get(name, name.lower())}_pb2")
        self.gz_type = getattr(module, name)
        if entry["direction"] == "ROS_TO_GZ":
            self.publisher = self.gz_node.advertise(self.topic, self.gz_type)
            node.create_subscription(self.ros_type, self.topic, self.to_gz, 10)
            return
        self.publisher = node.create_publisher(self.ros_type, self.topic, 10)
        self.options = transport.SubscribeOptions()
        if entry["gz_type_name"] in EVERY_STEP:
            self.options.msgs_per_sec = MESSAGES_A_SECOND
        node.create_timer(0.1, partial(self.follow_demand, entry.get("lazy", False)))

    def follow_demand(self, lazy):
        wanted = not lazy or self.publisher.get_subscription_count() > 0
        if wanted and not self.gz_node.subscribed_topics():
            self.gz_node.subscribe(self.gz_type, self.topic, self.to_ros, self.options)
        elif not wanted and self.gz_node.subscribed_topics():
            self.gz_node.unsubscribe(self.topic)

    def to_ros(self, message):
        self.convert(message, converted := self.ros_type())
        self.publisher.publish(converted)

    def to_gz(self, message):
        self.convert(message, converted := self.gz_type())
        self.publisher.publish(converted)


class StatePublisher:
    """Like robot_state_publisher, it trusts the URDF for mimic joints, and runs at 20 Hz."""

    def __init__(self, node):
        urdf = node.declare_parameter("robot_description", "").value
        self.joints = ElementTree.fromstring(urdf).findall("joint")
        node.create_subscription(JointState, "joint_states", self.publish, 10)
        self.moving = node.create_publisher(TFMessage, "/tf", 100)
        self.last = -1.0
        fixed = [self.transform(j, 0.0, 0.0) for j in self.joints if j.get("type") == "fixed"]
        node.create_publisher(TFMessage, "/tf_static", qos.LATEST).publish(
            TFMessage(transforms=fixed)
        )

    def publish(self, state):
        if (stamp := convert.seconds(state.header.stamp)) < self.last + 0.05:
            return
        self.last, positions = stamp, dict(zip(state.name, state.position, strict=True))
        transforms = []
        for joint in self.joints:
            if (mimic := joint.find("mimic")) is not None:
                position = positions[mimic.get("joint")] * float(mimic.get("multiplier", 1))
                positions[joint.get("name")] = position + float(mimic.get("offset", 0))
            if joint.get("type") != "fixed":
                transforms.append(self.transform(joint, positions[joint.get("name")], stamp))
        self.moving.publish(TFMessage(transforms=transforms))

    def transform(self, joint, position, stamp):
        def vector(tag, name):
            found = joint.find(f"{tag}[@{name}]")
            return np.zeros(3) if found is None else np.array(found.get(name).split(), float)

        shift, turn = vector("origin", "xyz"), Rotation.from_euler("xyz", vector("origin", "rpy"))
        if joint.get("type") == "prismatic":
            shift += turn.apply(position * vector("axis", "xyz"))
        else:
            turn *= Rotation.from_rotvec(position * vector("axis", "xyz"))
        pose = Pose(position=shift.tolist(), orientation=turn.as_quat().tolist())
        parent, child = (joint.find(end).get("link") for end in ("parent", "child"))
        return convert.transform_msg(pose, parent, child, stamp)


def main(role, *_):
    rclpy.init()
    node = rclpy.create_node(role)
    if role == "parameter_bridge":
        for entry in YAML().load(Path(node.declare_parameter("config_file", "").value)):
            Bridge(node, entry)
    else:
        StatePublisher(node)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
    os._exit(0)  # Gazebo's threads would call into an interpreter that is shutting down.


if __name__ == "__main__":
    main(*sys.argv[1:])
