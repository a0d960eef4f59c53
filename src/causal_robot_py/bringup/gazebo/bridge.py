"""Which topics cross between Gazebo and ROS, in the form that ros_gz_bridge reads."""

from typing import Any

from causal_robot_py.bringup.gazebo.cameras import OVERVIEW
from causal_robot_py.files.robot import RobotProfile


def bridged_topics(robot: RobotProfile) -> list[dict[str, Any]]:
    """Each has one name on both sides: the real robot's."""
    topics = [
        _topic("/clock", "rosgraph_msgs/msg/Clock", "Clock"),
        _topic(robot.joint_states, "sensor_msgs/msg/JointState", "Model"),
        _topic(robot.camera.info, "sensor_msgs/msg/CameraInfo", "CameraInfo"),
    ]
    if robot.base:
        topics.append(_topic(robot.base.odometry, "nav_msgs/msg/Odometry", "Odometry"))
    for camera in (robot.camera, OVERVIEW):
        # A lazy bridge subscribes only for a subscriber of its own, which spares the rendering.
        topics.append(_topic(camera.image, "sensor_msgs/msg/Image", "Image") | {"lazy": True})
    for controller in robot.controllers:
        name, ros_type = f"{controller}/joint_trajectory", "trajectory_msgs/msg/JointTrajectory"
        topics.append(_topic(name, ros_type, "JointTrajectory", "ROS_TO_GZ"))
    return topics


def _topic(name: str, ros_type: str, gz_type: str, direction: str = "GZ_TO_ROS") -> dict[str, Any]:
    return {
        "topic_name": name,
        "ros_type_name": ros_type,
        "gz_type_name": f"gz.msgs.{gz_type}",
        "direction": direction,
    }
