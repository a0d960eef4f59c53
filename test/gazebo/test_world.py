"""The files for Gazebo, checked without it."""

import math
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pybullet
import pytest
from ruamel.yaml import YAML
from scipy.spatial.transform import Rotation

from causal_robot_py.bringup.gazebo.props import Prop, write_props
from causal_robot_py.bringup.gazebo.servos import GRIP_FORCE
from causal_robot_py.bringup.gazebo.spawning import SPAWNERS
from causal_robot_py.bringup.gazebo.world import gazebo_environment, write_world
from causal_robot_py.core.pose import Pose
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.physics.bullet import connect
from causal_robot_py.sim.layout import scatter_blocks

UNUSUAL = Settings.from_parameters(
    {
        "table.height": 0.7,
        "table.centre": [0.85, 0.1],
        "blocks.dictionary": "DICT_5X5_100",
        "blocks.size": 0.06,
        "blocks.marker_size": 0.04,
        "blocks.mass": 0.2,
        "sim.blocks": 5,
        "sim.seed": 7,
    }
)


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def plugins(world, name):
    return world.findall(f".//plugin[@name='gz::sim::systems::{name}']")


def servos(world):
    """Each driven joint's parameters, matched by order as Gazebo matches them."""
    found = {}
    for plugin in plugins(world, "JointTrajectoryController"):
        joints = [name.text for name in plugin.findall("joint_name")]
        for tag in {child.tag for child in plugin} - {"topic", "joint_name"}:
            for joint, value in zip(joints, plugin.findall(tag), strict=True):
                found.setdefault(joint, {})[tag] = float(value.text)
    return found


def renamed_tiago(folder, *replacements):
    """A third robot: the TIAGo's files with some words changed."""
    source = load_robot("tiago").urdf
    for file in (source, source.with_suffix(".yaml")):
        text = file.read_text()
        for suffixes, old, new in replacements:
            text = text.replace(old, new) if file.suffix in suffixes else text
        (folder / file.name).write_text(text)
    return str(folder / "tiago.yaml")


@pytest.fixture(params=["tiago", "hsr", "third"])
def written(request, tmp_path):
    name = request.param
    if name == "third":
        words = ("arm_", "limb_"), ("head_", "neck_"), ("/joint_states", "/third/joints")
        name = renamed_tiago(tmp_path, *((".urdf .yaml", *pair) for pair in words))
    files = write_world(Settings(robot=name), tmp_path / "world")
    return load_robot(name), files, ElementTree.parse(files.world)


def test_the_bridge_joins_each_topic_of_the_profile_to_one_in_the_world(written):
    robot, files, world = written
    bridge = YAML().load(files.bridge)
    to_ros = {e["topic_name"] for e in bridge if e["direction"] == "GZ_TO_ROS"}
    to_gazebo = {e["topic_name"] for e in bridge if e["direction"] == "ROS_TO_GZ"}
    odometry = {robot.base.odometry} if robot.base else set()
    sensed = {robot.joint_states, robot.camera.image, robot.camera.info, "overview/image"}
    assert to_ros == {"/clock", *sensed, *odometry}
    assert to_gazebo == {f"{name}/joint_trajectory" for name in robot.controllers}
    parts = [*world.iter(), *ElementTree.parse(files.urdf).iter()]
    assert {
        part.text for part in parts if part.tag.endswith("topic")
    } >= to_gazebo | sensed | odometry
    assert {e["topic_name"] for e in bridge if e.get("lazy")} == {
        robot.camera.image,
        "overview/image",
    }


def test_every_moving_joint_is_reported_and_either_driven_or_a_mimic(written):
    robot, files, world = written
    moving = [j for j in ElementTree.parse(files.urdf).findall("joint") if j.get("type") != "fixed"]
    (publisher,) = plugins(world, "JointStatePublisher")
    assert {name.text for name in publisher.findall("joint_name")} == {
        j.get("name") for j in moving
    }
    driven = servos(world)
    assert driven.keys() == {j.get("name") for j in moving if j.find("mimic") is None}
    assert {j: driven[j]["initial_position"] for j in robot.arm.joints} == robot.arm.pose("stow")


def test_no_servo_is_too_stiff_for_the_physics_step(written):
    """With semi-implicit Euler, P dt^2 + 2 D dt must stay below four times the mass matrix."""
    robot, files, world = written
    (step,), gains, client = numbers(world, ".//max_step_size"), servos(world), connect()
    body = client.loadURDF(
        str(files.urdf), useFixedBase=True, flags=pybullet.URDF_USE_INERTIA_FROM_FILE
    )
    details = [client.getJointInfo(body, i) for i in range(client.getNumJoints(body))]
    names = [joint[1].decode() for joint in details if joint[2] != pybullet.JOINT_FIXED]
    # Each joint's motion for a unit motion of each driven one.
    coupling = np.array([[float(name == driven) for driven in gains] for name in names])
    for joint in ElementTree.parse(files.urdf).findall("joint[mimic]"):
        mimic = joint.find("mimic")
        leader = list(gains).index(mimic.get("joint"))
        coupling[names.index(joint.get("name")), leader] = float(mimic.get("multiplier"))
    push = [
        g["position_p_gain"] * step**2 + 2 * g["velocity_p_gain"] * step for g in gains.values()
    ]
    for pose in ("stow", "ready"):
        positions = [robot.arm.pose(pose).get(name, 0.0) for name in names]
        mass = coupling.T @ np.array(client.calculateMassMatrix(body, positions)) @ coupling
        assert np.linalg.eigvals(np.linalg.solve(mass, np.diag(push))).real.max() < 4


def test_a_finger_presses_with_the_grip_force_at_the_squeeze_of_a_grasp(tmp_path):
    finger = servos(ElementTree.parse(write_world(Settings(), tmp_path).world))[
        "gripper_left_finger_joint"
    ]
    travel = load_robot("tiago").gripper.squeeze / 2
    assert finger["position_p_gain"] * travel == pytest.approx(GRIP_FORCE)
    assert (finger["position_cmd_max"], finger["position_i_gain"]) == (GRIP_FORCE, 0)


def test_the_camera_is_the_profiles_and_looks_along_its_optical_frame(written):
    robot, files, _ = written
    sensor = ElementTree.parse(files.urdf).find(f"gazebo[@reference='{robot.camera.frame}']/sensor")
    forward, _, up = Rotation.from_euler("xyz", numbers(sensor, "pose")[3:]).as_matrix().T
    np.testing.assert_allclose([forward, up], [(0, 0, 1), (0, -1, 0)], atol=1e-9)
    assert sensor.findtext("camera/optical_frame_id") == robot.camera.frame
    assert numbers(sensor, "camera/horizontal_fov") == [robot.camera.field_of_view]


def test_the_table_and_the_blocks_are_where_the_embedded_simulator_has_them(tmp_path):
    table, *blocks = ElementTree.parse(write_world(UNUSUAL, tmp_path).world).findall(
        "world/include"
    )
    top = ElementTree.parse(table.findtext("uri")).find(".//collision")
    assert numbers(table, "pose") == [0.85, 0.1, 0, 0, 0, 0]
    assert numbers(top, "pose")[2] + numbers(top, ".//size")[2] / 2 == pytest.approx(0.7)
    for block, laid in zip(
        blocks, scatter_blocks(5, UNUSUAL.blocks, UNUSUAL.table, 7), strict=True
    ):
        assert numbers(block, "pose") == pytest.approx([*laid.pose.position, 0, 0, laid.pose.yaw])
        model = ElementTree.parse(block.findtext("uri"))
        assert (numbers(model, ".//size"), numbers(model, ".//mass")) == ([0.06] * 3, [0.2])


def test_each_face_of_a_block_shows_its_marker_at_its_size(tmp_path):
    for block_id, prop in enumerate(write_props(UNUSUAL, tmp_path)[1:]):
        faces = ElementTree.parse(prop.file).findall(".//visual")
        normals = Rotation.from_euler("xyz", [numbers(f, "pose")[3:] for f in faces]).apply(
            (0, 0, 1)
        )
        assert len(np.unique(normals.round().astype(int), axis=0)) == 6
        (mesh,) = {Path(face.findtext(".//uri").removeprefix("file://")) for face in faces}
        texture = cv2.imread(str(mesh.with_suffix(".png")), cv2.IMREAD_GRAYSCALE)
        (marker,) = MarkerDetector("DICT_5X5_100").detect(texture)
        assert marker.id == block_id
        side = math.dist(*marker.corners[:2]) / len(texture) * 0.06
        assert side == pytest.approx(0.04, abs=2e-4)


def test_a_makers_plugins_and_wheels_stay_out_of_the_model(tmp_path):
    extras = """
        <gazebo><plugin name="control" filename="libgazebo_ros2_control.so"/></gazebo>
        <joint name="wheel_joint" type="continuous">
          <parent link="base_link"/><child link="wheel"/>
        </joint>
        <link name="wheel"/>
    </robot>"""
    robot = renamed_tiago(tmp_path, (".urdf", "</robot>", extras))
    urdf = ElementTree.parse(write_world(Settings(robot=robot), tmp_path / "world").urdf)
    assert urdf.find(".//plugin") is None
    assert urdf.find("joint[@name='wheel_joint']").get("type") == "fixed"
    assert min(float(link.find(".//mass").get("value")) for link in urdf.findall("link")) > 0


def test_a_spawner_gets_the_pose_in_words_that_no_parser_takes_for_flags():
    prop = Prop(Path("/models/block_1.sdf"), Pose.upright(0.5, -1e-5, 0.6, -0.25))
    assert " ".join(SPAWNERS["classic"].arguments(prop)) == (
        "-file /models/block_1.sdf -entity block_1 "
        "-x 0.500000 -y -0.000010 -z 0.600000 -Y -0.250000"
    )


def test_nothing_in_the_shell_leads_traffic_off_the_machine():
    shell = {"GZ_IP": "192.0.2.1", "GZ_RELAY": "192.0.2.2", "ROS_STATIC_PEERS": "192.0.2.3"}
    environment = gazebo_environment(shell, 3)
    assert not [value for value in environment.values() if "192.0.2" in value]
    assert environment["GZ_IP"] == "127.0.0.1"
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
