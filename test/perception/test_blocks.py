import math

import numpy as np
import pytest
from rendered_cubes import (
    CAMERA,
    CUBES,
    HEAD,
    SIDE,
    TABLE,
    K,
    degraded,
    mismounted,
    render,
    resting,
    through_lens,
    tilted,
)
from scipy.spatial.transform import Rotation
from scored_frames import DETECTOR, gazebo_frames, rendered_frames, score, see

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.core.transforms import look_at, to_matrix, to_pose
from causal_robot_py.perception.blocks import locate_blocks, survey_blocks
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.perception.rotations import nearest_equivalent

TOWER = {0: resting(0.5, 0, 0, 0.2), 1: resting(0.505, 0.01, 1, 1.4), 2: resting(0.45, 0.2, 0, 2.5)}
CONDITIONS = [{}, {"blur": 1.0, "noise": 5.0}, {"blur": 1.5, "noise": 10.0}]


def survey(poses, head=HEAD, told=None, table=TABLE):
    return survey_blocks(DETECTOR.detect(render(poses, head)), CAMERA, told or head, CUBES, table)


def pose_error(pose, truth):
    found, true = to_matrix(pose), to_matrix(truth)
    turn = nearest_equivalent(found[:3, :3], true[:3, :3]) @ true[:3, :3].T
    return np.concatenate([(found - true)[:3, 3], Rotation.from_matrix(turn).as_rotvec()])


def test_resting_blocks_are_upright_on_their_levels():
    found = survey(TOWER)
    assert found.warnings == ()
    assert [(b.id, b.resting, b.top_visible) for b in found.blocks] == [
        (0, True, False),
        (1, True, True),
        (2, True, True),
    ]
    for block in found.blocks:
        truth = TOWER[block.id]
        assert block.pose.xy == pytest.approx(truth.xy, abs=0.0003)
        assert (block.pose.position[2], block.pose.tilt) == (truth.position[2], 0)
        assert block.pose.yaw == pytest.approx(math.remainder(truth.yaw, math.pi / 2), abs=0.005)
        assert np.linalg.eigvalsh(np.reshape(block.covariance, (6, 6))).min() > 0


@pytest.mark.parametrize(
    "loose",
    [tilted(0.4, -0.15, degrees, yaw) for degrees, yaw in [(8, 0.3), (20, 2), (45, 1)]]
    + [resting(0.505, 0.01, level) for level in (2.25, 2.5, 2.75)],
)
def test_tilted_and_held_blocks_are_free_and_leave_the_rest_alone(loose):
    poses = TOWER | {3: loose}
    blocks = survey(poses).blocks
    assert [block.resting for block in blocks] == [True, True, True, False]
    for block in blocks:
        error = pose_error(block.pose, poses[block.id])
        assert np.abs(error[:3]).max() < (0.0005 if block.resting else 0.002)
        assert np.abs(error[3:]).max() < 0.01


def test_free_poses_have_honest_intervals():
    rng = np.random.default_rng(0)
    held = []
    for _ in range(100):
        place = rng.uniform((0.4, -0.2, TABLE + 0.1), (0.6, 0.2, TABLE + 0.2))
        truth = Pose(
            position=place.tolist(), orientation=Rotation.random(None, rng).as_quat().tolist()
        )
        grey = degraded(render({4: truth}, samples=2), rng, *rng.uniform(0.3, (1.5, 8)))
        (block,) = see(grey, CAMERA, HEAD, TABLE)
        held.append(np.abs(pose_error(block.pose, truth)) < 1.96 * np.sqrt(block.covariance[::7]))
    assert 0.90 <= np.mean(held) <= 0.99


def test_a_far_lone_face_never_flips_to_its_mirror_pose():
    head = look_at(eye=(0, 0, TABLE + 0.2), target=(1.3, 0, TABLE))
    truth = resting(1.3, 0, 0, 0.15)
    grey, rng = render({0: truth}, head), np.random.default_rng(0)
    for _ in range(20):
        (block,) = see(degraded(grey, rng, blur=0.7, noise=6), CAMERA, head, TABLE)
        assert block.resting
        assert block.pose.yaw == pytest.approx(0.15, abs=0.06)


def test_a_block_under_an_overhang_is_found():
    poses = {0: resting(0.5, 0), 1: resting(0.494, 0, 1, 0.4)}
    assert not any(m.whole for m in DETECTOR.detect(render(poses)) if m.id == 0)
    assert survey(poses).blocks[0].pose.position == pytest.approx(poses[0].position, abs=0.001)


def test_hard_edges_along_the_pixel_grid_are_not_taken_for_a_camera_error():
    rng = np.random.default_rng(0)
    for _ in range(10):
        poses = {i: resting(*rng.normal((0.5, 0), 0.003), i) for i in range(3)}
        for block in see(render(poses, samples=1), CAMERA, HEAD, TABLE):
            assert block.pose.position == pytest.approx(poses[block.id].position, abs=0.002)


def test_a_rough_calibration_and_a_shrunken_print_leave_blocks_resting():
    camera = Camera(640, 480, K * [[1.01], [1.01], [1]], np.zeros(4))
    markers = DETECTOR.detect(render(TOWER, cubes=BlockSet(marker_size=0.055)))
    rng = np.random.default_rng(0)
    for _ in range(20):
        blocks = locate_blocks(markers, camera, mismounted(HEAD, rng, 2, 0.01), CUBES, TABLE)
        assert [b.pose.position[2] for b in blocks] == [p.position[2] for p in TOWER.values()]


def test_other_cubes_and_dictionaries():
    cubes = BlockSet(dictionary="DICT_5X5_100", size=0.1, marker_size=0.08, mass=0.3)
    truth = Pose.upright(0.5, 0.1, TABLE + 0.05, 0.4)
    markers = MarkerDetector(cubes.dictionary).detect(render({77: truth}, cubes=cubes))
    (block,) = locate_blocks(markers, CAMERA, HEAD, cubes, TABLE)
    assert (block.id, block.size, block.mass) == (77, (0.1, 0.1, 0.1), 0.3)
    assert block.pose.position == pytest.approx(truth.position, abs=0.0005)


def test_without_a_camera_pose_blocks_are_free_in_the_optical_frame():
    blocks = see(render(TOWER), CAMERA, None, 0.0)
    assert [block.resting for block in blocks] == [False] * 3
    for block in blocks:
        truth = to_pose(np.linalg.inv(to_matrix(HEAD)) @ to_matrix(TOWER[block.id]))
        assert np.abs(pose_error(block.pose, truth)[:3]).max() < 0.003


@pytest.mark.parametrize(
    ("model", "d"), [("plumb_bob", [-0.3, 0.1, 0.002, 0, 0]), ("equidistant", [0.03, 0, 0, 0])]
)
def test_a_lens_that_bends_the_edges(model, d):
    camera = Camera.from_info(640, 480, K, d, model, (), rectified=False)
    poses = {0: resting(0.42, 0.36, 0, 0.3), 1: resting(0.45, -0.3, 2, 1.0)}
    found = [block.pose.position for block in see(through_lens(poses, camera), camera, HEAD, TABLE)]
    assert np.array(found) == pytest.approx(
        np.array([p.position for p in poses.values()]), abs=5e-4
    )


@pytest.mark.parametrize("twin", [resting(0.5, -0.2), resting(0.505, 0.01, 2)])
def test_one_id_on_two_cubes_is_reported_and_left_out(twin):
    found = survey([*TOWER.items(), (1, twin)])
    assert [block.id for block in found.blocks] == [0, 2]
    assert found.warnings == ("more than one cube is marked as block 1, so it is left out",)


def test_a_body_frame_given_as_the_optical_frame_is_reported():
    to_body = to_matrix(Pose(position=(0, 0, 0), orientation=(0.5, -0.5, 0.5, 0.5)))
    found = survey(TOWER, told=to_pose(to_matrix(HEAD) @ to_body))
    assert not any(block.resting for block in found.blocks)
    assert "optical frame" in found.warnings[-1]


def test_blocks_below_the_table_are_reported():
    assert survey(TOWER, table=TABLE + 4 * SIDE).warnings[0] == "block 0 is 0.26 m below the table"


@pytest.fixture(scope="module")
def gazebo(reference):
    return gazebo_frames(reference / "frames")


@pytest.mark.parametrize("condition", CONDITIONS, ids=str)
def test_gazebo_frames(gazebo, condition):
    exact, askew = score(gazebo, **condition), score(gazebo, askew=True, **condition)
    assert exact.rms <= 0.001
    assert exact.found >= 0.98
    assert 0.90 <= exact.coverage <= 0.99
    assert askew.offsets_rms <= 0.003
    assert exact.wrong == askew.wrong == 0


def test_crooked_towers_from_a_robots_head():
    frames = rendered_frames(20, seed=1, tower=3, spare=1)
    exact, askew = score(frames, blur=1, noise=5), score(frames, blur=1, noise=5, askew=True)
    assert exact.rms <= 0.001
    assert exact.found >= 0.95  # From so high up, overhangs hide the code of some markers.
    assert 0.90 <= exact.coverage <= 0.99
    assert askew.offsets_rms <= 0.003
    assert exact.wrong == askew.wrong == 0
