"""A robot as Gazebo runs it: its URDF, a camera, and a plugin for each topic of its profile."""

from pathlib import Path
from xml.etree.ElementTree import Element

from causal_robot_py.bringup.gazebo.cameras import camera_sensor
from causal_robot_py.bringup.gazebo.elements import element, leaf, save, system
from causal_robot_py.bringup.gazebo.servos import Servo, arm_servo, finger_servo, yielding_joints
from causal_robot_py.bringup.gazebo.urdf import GazeboUrdf
from causal_robot_py.files.robot import RobotProfile

_STATES_A_SECOND = 50


def robot_model(robot: RobotProfile, step: float, urdf_file: Path) -> Element:
    """The model, for a world with this physics step. It includes `urdf_file`, written here."""
    urdf = GazeboUrdf(robot)
    groups = dict(robot.controllers)
    if robot.gripper.springs:
        # The engine has no springs, but a controller that nobody commands is one.
        groups["/finger_springs"] = robot.gripper.springs
    controllers = [
        _controller(name, {joint: _fit_servo(urdf, robot, joint, step) for joint in joints}, robot)
        for name, joints in groups.items()
    ]
    urdf.root.append(
        element("gazebo", {"reference": robot.camera.frame}, camera_sensor(robot.camera))
    )

    model = element(
        "model",
        {"name": "robot"},
        element("include", {"merge": "true"}, uri=save(urdf.root, urdf_file)),
        element("joint", {"name": "anchor", "type": "fixed"}, parent="world", child=robot.frame),
        system(
            *("JointStatePublisher", "joint-state-publisher"),
            *(leaf("joint_name", joint) for joint in (*urdf.limits, *urdf.mimics)),
            topic=robot.joint_states,
            update_rate=_STATES_A_SECOND,
        ),
        *controllers,
    )
    if robot.base:
        # Odometry is the pose of the model, which is that of its canonical link.
        chassis = urdf.child(robot.base.joints[-1])
        model.set("canonical_link", chassis)
        model.append(
            system(
                *("OdometryPublisher", "odometry-publisher"),
                odom_topic=robot.base.odometry,
                odom_frame=robot.frame,
                robot_base_frame=chassis,
                odom_publish_frequency=_STATES_A_SECOND,
            )
        )
    return model


def _fit_servo(urdf: GazeboUrdf, robot: RobotProfile, joint: str, step: float) -> Servo:
    is_finger = joint in yielding_joints(robot.gripper)
    servo = finger_servo(robot.gripper, step) if is_finger else arm_servo(urdf, joint, step)
    if not urdf.slides(joint):
        urdf.weigh_at_least(urdf.child(joint), moment=servo.inertia)
    elif is_finger:
        urdf.weigh_at_least(urdf.child(joint), mass=servo.inertia)
    return servo


def _controller(name: str, servos: dict[str, Servo], robot: RobotProfile) -> Element:
    """Gazebo starts each joint at zero, and this takes the arm from there to its stow pose."""
    start = robot.arm.pose("stow")
    plugin = system(
        "JointTrajectoryController", "joint-trajectory-controller", topic=f"{name}/joint_trajectory"
    )
    for joint, servo in servos.items():
        values = {"joint_name": joint, "initial_position": start.get(joint, 0.0)}
        plugin.extend(leaf(*item) for item in (values | servo.parameters()).items())
    return plugin
