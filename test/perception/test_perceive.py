import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from rendered_cubes import HEAD, TABLE, K, render, resting
from scipy.spatial.transform import Rotation

POSES = {3: resting(0.5, 0, 0, 0.2), 8: resting(0.51, 0, 1, 0.1)}
POSE = ["--camera-pose", *HEAD.position, *HEAD.orientation]
IN_THE_WORLD = ["--camera", "camera.yaml", *POSE, "--table-height", TABLE]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = render(POSES)
    cv2.imwrite("tower.png", image)
    cv2.imwrite("small.png", image[::2, ::2])
    (tmp_path / "camera.yaml").write_text(
        f"image_width: 640\nimage_height: 480\ncamera_matrix: {K.tolist()}\n"
        "distortion_coefficients: [0, 0, 0, 0, 0]"
    )


def test_markers_need_no_calibration(cli):
    result = cli("perceive", "tower.png", "--json").json
    assert [marker["id"] for marker in result["markers"]] == [3, 8, 8]
    assert np.shape(result["markers"][0]["corners"]) == (4, 2)
    assert result["blocks"] == []


def test_blocks_in_the_world(cli):
    blocks = cli("perceive", "tower.png", *IN_THE_WORLD, "--json").json["blocks"]
    for block, (block_id, truth) in zip(blocks, POSES.items(), strict=True):
        assert block["id"] == block_id
        assert block["position"] == pytest.approx(truth.position, abs=0.0005)
        assert block["orientation"] == pytest.approx(truth.orientation, abs=0.005)


def test_text_for_people(cli):
    assert "0.6625) m, resting" in cli("perceive", "tower.png", *IN_THE_WORLD).out
    assert "m in the optical frame" in cli("perceive", "tower.png", "--camera", "camera.yaml").out
    assert (
        "no marker of DICT_7X7_50" in cli("perceive", "tower.png", "--dictionary=DICT_7X7_50").out
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.png"], "absent.png: No such file"),
        (["camera.yaml"], "camera.yaml is not a whole image"),
        (["tower.png", "--camera", "tower.png"], "tower.png: not valid YAML"),
        (["small.png", "--camera", "camera.yaml"], "320x240"),
        (["tower.png", "--camera", "camera.yaml", "--rectified"], "no projection_matrix"),
        (["tower.png", *POSE], "add --camera"),
        (["tower.png", "--camera", "camera.yaml", "--camera-pose", *[0] * 7], "quaternion"),
        (["tower.png", *IN_THE_WORLD, "--table-height", "nan"], "table's height"),
        (["tower.png", "--dictionary", "4x4"], "DICT_4X4_50"),
        (["tower.png", "--marker-size", "0.1"], "does not fit"),
    ],
)
def test_bad_input_earns_one_line(cli, arguments, cause):
    assert cause in cli("perceive", *arguments).refusal


def test_a_torn_file_earns_one_line_and_none_from_opencv(tmp_path):
    (tmp_path / "torn.png").write_bytes((tmp_path / "tower.png").read_bytes()[:500])
    command = [sys.executable, "-m", "causal_robot_py", "perceive", "torn.png"]
    run = subprocess.run(command, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 2
    assert "torn.png is not a whole image" in line


def test_the_pose_of_a_marker_through_a_real_lens(cli, reference):
    photos = reference / "photos"
    expected = json.loads((photos / "expected.json").read_text())["403.jpg"]
    mount, side = expected["base_link_to_camera_xyz_yaw_pitch_roll"], expected["marker_side_m"]
    options = ["--camera", photos / expected["camera"], "--dictionary", expected["dictionary"]]
    sizes = ["--marker-size", side, "--block-size", side]
    (block,) = cli("perceive", photos / "403.jpg", *options, *sizes, "--json").json["blocks"]
    camera, cube = Rotation.from_euler("ZYX", mount[3:]), Rotation.from_quat(block["orientation"])
    marker = mount[:3] + camera.apply(block["position"] + cube.apply((0, 0, side / 2)))
    turn = camera * cube * Rotation.from_euler("xyz", expected["marker_in_base_link_rpy"]).inv()
    assert marker == pytest.approx(expected["marker_in_base_link_xyz"], abs=0.003)
    assert np.degrees(turn.magnitude()) < 1
