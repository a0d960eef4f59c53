"""The real node, with cameras as they come. The tests of a class share a node, and go in order."""

import math

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from recorded_camera import OPTICAL, camera_info, compressed, perception_node, profile_with, raw
from rendered_cubes import HEAD, SIDE, TABLE, K, render, resting, through_lens
from sensor_msgs.msg import CompressedImage
from stopping import wait_for

from causal_robot import msg
from causal_robot.action import LatchScene
from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.core.transforms import compose, look_at
from causal_robot_py.perception.camera import Camera
from causal_robot_py.ros import convert, qos
from causal_robot_py.ros.spinning import listening

POSES = {0: resting(0.5, 0, 0, 0.2), 1: resting(0.505, 0.005, 1, 0.3), 2: resting(0.42, 0.3)}
GREY = render(POSES)
RELIABLE = QoSProfile(depth=1)


def latch(camera, image=None, **goal):
    if image:
        camera.image = lambda _: image
    camera.wait()
    return camera.client.latch.exchange(LatchScene.Goal(**goal))


def assert_shows(scene, poses=POSES, within=0.001):
    found = {block.id: block.pose.position for block in convert.to_scene(scene).blocks}
    assert found == {i: pytest.approx(pose.position, abs=within) for i, pose in poses.items()}


def assert_latches(camera, image=None, poses=POSES):
    result = latch(camera, image)
    assert result.error_msg == ""
    assert_shows(result.scene, poses)
    return result


def assert_refused(result, cause, code=ErrorCode.NO_IMAGE):
    assert result.error_code == code
    assert cause in result.error_msg


class TestARawCameraOnTheHead:
    @pytest.fixture(scope="class")
    @classmethod
    def node(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("raw")
        with perception_node(folder, {"table.height": TABLE}, calibrated=False) as camera:
            yield camera

    @pytest.fixture
    def camera(self, node):
        links = node.links
        yield node
        node.info, node.links, node.delay = camera_info(), links, 0

    def test_a_missing_camera_is_named(self, node):
        heard = node.client.receive(DiagnosticArray, "/diagnostics", RELIABLE, 30)
        assert heard.status[0].message == f"nothing publishes {node.profile.image}"

    def test_a_silent_calibration_is_named(self, camera):
        camera.plug_in(qos_profile_sensor_data)
        assert_refused(latch(camera, raw(GREY)), f"arrived on {camera.profile.info}")

    @pytest.mark.parametrize("offered", [qos_profile_sensor_data, RELIABLE], ids=["lossy", "sure"])
    def test_either_kind_of_publisher_is_heard(self, camera, offered):
        camera.plug_in(offered)
        stamp = assert_latches(camera, raw(GREY)).scene.header.stamp
        image = camera.client.receive(CompressedImage, "scene_image/compressed", qos.LATEST, 30)
        assert (image.header.stamp, image.header.frame_id) == (stamp, OPTICAL)

    def test_an_unknown_encoding_is_refused_and_the_known_still_work(self, camera):
        assert_refused(latch(camera, raw(GREY, "32FC1")), "'32FC1'")
        assert_latches(camera, raw(cv2.cvtColor(GREY, cv2.COLOR_GRAY2BGRA), "bgra8", padding=12))
        assert_latches(camera, raw(np.dstack([GREY, GREY * 0 + 128]), "yuv422_yuy2"))

    def test_an_uncalibrated_camera_is_refused(self, camera):
        camera.info = camera_info(k=np.zeros(9))
        assert_refused(latch(camera, raw(GREY)), "K is all zero")

    @pytest.mark.parametrize(
        ("model", "d"),
        [
            ("plumb_bob", [-0.2, 0.1, 0.002, 0.0, 0.0]),
            ("rational_polynomial", [0.3, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0]),
            ("equidistant", [0.03, 0.0, 0.0, 0.0]),
        ],
    )
    def test_the_lens_is_undone_by_its_model(self, camera, model, d):
        camera.info = camera_info(d=d, model=model, p=K * [[0.9], [0.9], [1]])
        lens = Camera.from_info(640, 480, K, d, model, (), rectified=False)
        assert_latches(camera, raw(through_lens(POSES, lens)))

    def test_late_images_from_a_moving_head_are_placed_at_their_stamps(self, camera):
        heads = [look_at((0, y, TABLE + 0.65), (0.5, 0.1, TABLE)) for y in (-0.1, 0, 0.1)]
        images = [raw(render(POSES, head, samples=2)) for head in heads]
        camera.image, camera.delay = lambda frame: images[frame % 3], 4
        camera.links = lambda frame: [(heads[frame % 3], "base_footprint", OPTICAL)]
        camera.wait(camera.delay)
        assert_latches(camera)

    def test_images_from_before_the_goal_are_passed_over(self, camera):
        before, after, changed = raw(render({0: POSES[0]})), raw(GREY), camera.frame
        camera.image, camera.delay = lambda frame: before if frame < changed else after, 20
        assert_latches(camera)

    def test_a_body_frame_in_place_of_the_optical_is_reported(self, camera):
        body = compose(HEAD, Pose(position=(0, 0, 0), orientation=(0.5, -0.5, 0.5, 0.5)))
        camera.links = lambda _: [(body, "base_footprint", OPTICAL)]
        assert "optical frame" in latch(camera, raw(GREY)).warnings[-1]

    def test_one_id_on_two_cubes_is_reported(self, camera):
        twins = raw(render([*POSES.items(), (2, resting(0.5, -0.2))]))
        result = assert_latches(camera, twins, {i: POSES[i] for i in (0, 1)})
        assert result.warnings == ["more than one cube is marked as block 2, so it is left out"]

    def test_a_held_block_is_not_put_on_the_tower(self, camera):
        poses = POSES | {3: resting(0.51, 0.005, 2 + 0.004 / SIDE, 0.3)}
        scene = latch(camera, raw(render(poses)), held=3).scene
        assert [block.resting for block in scene.blocks] == [True, True, True, False]
        assert_shows(scene, poses)

    def test_the_camera_is_heard_only_while_the_live_scene_is_watched(self, camera):
        node, topic = camera.client.node, camera.profile.image
        wait_for(lambda: not node.count_subscribers(topic))
        with listening(node, msg.Scene, "live_scene", RELIABLE) as next_scene:
            camera.image = lambda _: raw(GREY, "32FC1")
            wait_for(lambda: node.count_subscribers(topic))
            camera.wait()
            assert_latches(camera, raw(GREY))
            assert_shows(next_scene(30))
            moved = {2: resting(0.45, -0.2, 0, 0.5)}
            camera.image = lambda _, image=raw(render(moved)): image  # noqa: B008
            wait_for(lambda: len(next_scene(30).blocks) == 1)
            assert_shows(next_scene(30), moved)
        wait_for(lambda: not node.count_subscribers(topic))


def test_an_external_rectified_compressed_camera_with_mixed_cubes(tmp_path):
    profile = profile_with(tmp_path, image="/camera/image_rect/compressed", rectified=True)
    cubes = BlockSet(dictionary="DICT_APRILTAG_25h9", markers="distinct", sizes=(0.1, 0.06))
    parameters = {f"blocks.{name}": value for name, value in cubes.model_dump().items()}
    parameters |= {f"calibration.{name}": value for name, value in HEAD.model_dump().items()}
    parameters |= {"robot": profile, "table.height": TABLE, "calibration.external": True}
    poses = {0: Pose.upright(0.5, 0, TABLE + 0.05), 1: Pose.upright(0.5, 0, TABLE + 0.13, math.e)}
    with perception_node(tmp_path, parameters) as camera:
        camera.info = camera_info(k=K * [[1.1], [1.1], [1]], d=[-0.3, 0.1, 0.0, 0.0, 0.0])
        camera.links = lambda _: []
        camera.plug_in(qos_profile_sensor_data)
        assert_refused(latch(camera, compressed(b"", "h264")), "'h264'")
        jpeg = compressed(cv2.imencode(".jpg", render(poses, cubes=cubes))[1])
        scene = assert_latches(camera, jpeg, poses).scene
        assert [block.size.z for block in scene.blocks] == [0.1, 0.06]
        with listening(camera.client.node, msg.Scene, "live_scene", RELIABLE) as next_scene:
            assert_shows(next_scene(30), poses)
            camera.process.terminate()
            assert camera.process.wait(30) == 0
    assert "Traceback" not in (tmp_path / "nodes" / "perception.log").read_text()
