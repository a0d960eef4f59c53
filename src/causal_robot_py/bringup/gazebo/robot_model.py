"""A robot as Gazebo runs it: its URDF, a camera, and a plugin for each topic of its profile."""

from pathlib import Path
from xml.etree.ElementTree import Element

from causal_robot_py.bringup.gazebo.cameras import camera_sensor
from causal_robot_py.bringup.gazebo.elements import element, leaf, save, system
from causal_robot_py.bringup.gazebo.servos import Servo, arm_servo, finger_servo, yielding_joints
from causal_robot_py.bringup.gazebo.urdf import Urdf
from causal_robot_py.files.robot import RobotProfile

_SHELL, _TRIM = "0.85 0.85 0.88 1", "0.2 0.22 0.26 1"
_STATES_A_SECOND = 50
# Gazebo cannot read a link that weighs nothing.
_LEAST_MASS, _LEAST_MOMENT = 0.01, 1e-5


def robot_model(robot: RobotProfile, step: float, urdf_file: Path) -> Element:
    """The model, for a world with this physics step. It includes `urdf_file`, written here."""
    urdf = Urdf(robot.urdf)
    for link in urdf.links:
        urdf.weigh_at_least(link, _LEAST_MASS, _LEAST_MOMENT)
    groups = dict(robot.controllers)
    if robot.gripper.springs:
        # The engine has no springs, but a controller that nobody commands is one.
        groups["/finger_springs"] = robot.gripper.springs
    controllers = [
        _controller(name, {joint: _fit_servo(urdf, robot, joint, step) for joint in joints}, robot)
        for name, joints in groups.items()
    ]
    for number, link in enumerate(urdf.links):
        is_trim = link in robot.gripper.links or number % 3 == 2
        urdf.show_collisions(link, _TRIM if is_trim else _SHELL)
    mount = urdf.find("link", robot.camera.frame).attrib["name"]
    urdf.root.append(element("gazebo", {"reference": mount}, camera_sensor(robot.camera)))

    model = element(
        "model",
        {"name": "robot"},
        element("include", {"merge": "true"}, uri=save(urdf.root, urdf_file)),
        element("joint", {"name": "anchor", "type": "fixed"}, parent="world", child=urdf.base_link),
        system(
            *("JointStatePublisher", "joint-state-publisher"),
            *(leaf("joint_name", joint) for joint in urdf.moving_joints),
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


def _fit_servo(urdf: Urdf, robot: RobotProfile, joint: str, step: float) -> Servo:
    is_finger = joint in yielding_joints(robot.gripper)
    servo = finger_servo(robot.gripper, step) if is_finger else arm_servo(urdf, joint, step)
    if not urdf.slides(joint):
        urdf.weigh_at_least(urdf.child(joint), mass=0.0, moment=servo.inertia)
    elif is_finger:
        urdf.weigh_at_least(urdf.child(joint), mass=servo.inertia, moment=0.0)
    urdf.lift_effort_limit(joint)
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
