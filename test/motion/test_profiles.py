from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from embedded import SETTINGS, Rig, each_robot

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.urdf import Urdf
from causal_robot_py.motion.builtin_planner import BuiltinPlanner
from causal_robot_py.motion.chain import Chain
from causal_robot_py.motion.surroundings import Surroundings

MAKERS = {"tiago": "tiago_kinematics.urdf", "hsr": "hsrb_kinematics.urdf"}
MESH = "v 0 0 0\nv 0.01 0 0\nv 0 0.01 0\nv 0 0 0.01\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def random_postures(robot, count):
    random, limits = np.random.default_rng(0), Urdf(robot).limits
    return [{j: random.uniform(*limits[j].soft) for j in limits} for _ in range(count)]


def variant(folder, name, urdf=lambda text: text, **changes):
    """The path of a changed copy of a built-in profile."""
    built_in = resource_folder("config") / "robots"
    profile = yaml.safe_load((built_in / f"{name}.yaml").read_text()) | changes
    (folder / profile["urdf"]).write_text(urdf((built_in / f"{name}.urdf").read_text()))
    (folder / "mine.yaml").write_text(yaml.safe_dump(profile))
    return str(folder / "mine.yaml")


@each_robot
def test_kinematics_limits_and_mimics_are_the_makers(name, reference, tmp_path):
    robot = load_robot(name)
    ours = Urdf(robot)
    tree = ElementTree.parse(reference / "robots" / MAKERS[name])
    for joint in ours.chain("base_footprint"):
        parent = ElementTree.Element("link", name=joint.find("parent").get("link"))
        tree.getroot().extend([joint, parent])
    tree.write(tmp_path / "makers.urdf")
    original = robot.model_copy(update={"urdf": tmp_path / "makers.urdf", "touching_links": ()})
    theirs = Urdf(original)
    assert ours.mimics == theirs.mimics
    for joint, mine in ours.limits.items():
        limits = theirs.limits[joint]
        expected = (*limits.hard, *limits.soft, limits.speed)
        assert (*mine.hard, *mine.soft, mine.speed) == pytest.approx(expected, abs=1e-6)
    planners = BuiltinPlanner(robot, 1.0), BuiltinPlanner(original, 1.0)
    for joints in random_postures(robot, 20):
        for link in ours.root.iterfind("link"):
            mine, expected = (planner.frame_pose(joints, link.get("name")) for planner in planners)
            assert mine == pytest.approx(expected, abs=2e-5), link.get("name")


@each_robot
def test_the_solver_and_the_simulator_agree_with_the_planner(name):
    rig = Rig(name=name)
    arm, hand, finger = rig.robot.arm.joints, rig.robot.gripper.frame, rig.robot.gripper.links[0]
    chain = Chain(Urdf(rig.robot), hand, arm[::-1])
    for joints in random_postures(rig.robot, 5):
        posture = np.array([joints[joint] for joint in arm[::-1]])
        poses, jacobians = chain.tip(posture + np.eye(len(arm) + 1, len(arm), -1) * 1e-6)
        assert poses[0] == pytest.approx(rig.planner.frame_pose(joints, hand))
        slopes = (poses[1:, :3, 3] - poses[0, :3, 3]).T / 1e-6
        assert jacobians[0, :3] == pytest.approx(slopes, abs=1e-4)
        rig.world.robot.teleport(joints)
        for link in (finger, rig.robot.camera.frame):
            expected = rig.planner.frame_pose(joints, link)[:3, 3]
            assert rig.world.robot.link_pose(link).position == pytest.approx(expected, abs=1e-5)


def test_the_hsrs_gaps_are_those_between_its_fingertips():
    robot = load_robot("hsr")
    planner, still = BuiltinPlanner(robot, 1.0), dict.fromkeys(robot.joints, 0.0)
    for motor, left, right in [(0.0, 0, 0), (0.7, 0, 0), (1.0, 0, 0), (0.2, 0.3, 0.3), (0, 0.6, 0)]:
        joints = still | dict(zip(robot.gripper.springs, (left, right), strict=True))
        joints["hand_motor_joint"] = motor
        a, b = (planner.frame_pose(joints, f"hand_{s}_finger_tip_frame")[1, 3] for s in "lr")
        assert robot.gripper.gap_at(joints) == pytest.approx(abs(a - b), abs=0.0005)


@each_robot
def test_the_named_poses_are_clear_and_within_the_soft_limits(name):
    robot = load_robot(name)
    planner = BuiltinPlanner(robot, 1.0)
    room = Surroundings.of(SETTINGS.table, SETTINGS.motion, [], headroom=0.45)
    for pose in map(robot.arm.pose, ("stow", "ready")):
        assert all(planner.limits(j)[0] <= pose[j] <= planner.limits(j)[1] for j in pose)
        for pan in np.linspace(-1.2, 1.2, 9):
            joints = dict.fromkeys(robot.joints, 0.0) | pose | {robot.head.joints[0]: pan}
            assert not planner.collides(joints, room)


def test_a_urdf_with_wheels_and_packaged_meshes_serves(tmp_path, monkeypatch):
    meshes = tmp_path / "install" / "share" / "maker" / "meshes"
    meshes.mkdir(parents=True)
    (meshes / "wheel.obj").write_text(MESH)
    wheel = """
        <joint name="wheel_joint" type="continuous">
          <parent link="base_link"/><child link="wheel"/><origin xyz="0 0.2 0.05"/>
        </joint>
        <link name="wheel">
          <visual><geometry><mesh filename="package://absent/wheel.dae"/></geometry></visual>
          <collision><geometry><mesh filename="package://maker/meshes/wheel.obj"/></geometry></collision>
        </link>
        <gazebo><plugin xmlns:maker="urn:maker"><maker:gain>1</maker:gain></plugin></gazebo>
        </robot>"""
    path = variant(
        tmp_path, "tiago", lambda text: text.replace("</robot>", wheel).replace("\n", "")
    )
    with pytest.raises(InputError, match=r"wheel\.obj was not found"):
        Rig(name=path)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    rig = Rig(name=path)
    target = rig.stack(1, on=0)
    assert rig.position(1) == pytest.approx(target.position, abs=0.001)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"odom_y"', '"slide"', "has no joint odom_y"),
        ('"hand_palm_link"', '"palm"', "has no link hand_palm_link"),
        ('"odom"', '"world"', "starts at world, not at the frame odom"),
        ('"odom_t" type="revolute"', '"odom_t" type="continuous"', "odom_t must be revolute or"),
        ("</robot>", "", "is not XML"),
    ],
)
def test_a_urdf_that_does_not_fit_its_profile_is_refused(tmp_path, old, new, message):
    robot = load_robot(variant(tmp_path, "hsr", lambda text: text.replace(old, new)))
    with pytest.raises(InputError, match=message):
        BuiltinPlanner(robot, 1.0)
