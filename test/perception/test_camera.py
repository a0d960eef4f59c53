import cv2
import numpy as np
import pytest

from causal_robot_py.core.errors import InputError
from causal_robot_py.perception.camera import Camera, read_camera

K = [400.0, 0, 320, 0, 410, 240, 0, 0, 1]
P = [300.0, 0, 310, 0, 0, 300, 230, 0, 0, 0, 1, 0]
D = [-0.3, 0.1, 0.001, -0.002, -0.01]
RAYS = np.random.default_rng(0).uniform(-0.6, 0.6, (50, 2))
ROS_FILE = f"""image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: {K}
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.3, 0.1, 1e-3, -2e-3, -0.01]
projection_matrix: {{rows: 3, cols: 4, data: {P}}}
"""


def pixels(rays, k, d, fisheye=False):
    points = np.column_stack([rays, np.ones(len(rays))])[:, None]
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    return project(points, np.zeros(3), np.zeros(3), np.reshape(k, (3, 3)), np.array(d))[0][:, 0]


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", D),
        ("rational_polynomial", [0.5, 0.1, 0.001, 0.0, 0.01, 0.9, 0.2, 0.05]),
        ("equidistant", [0.05, -0.02, 0.01, 0.0]),
        ("equidistant", [0.0] * 4),
    ],
)
def test_a_raw_image_uses_k_and_d_by_the_named_model(model, d):
    camera = Camera.from_info(640, 480, K, d, model, P, rectified=False)
    seen = pixels(RAYS, K, d, fisheye=model == "equidistant")
    assert camera.normalise(seen) == pytest.approx(RAYS, abs=1e-5)


def test_a_rectified_image_uses_p_alone():
    camera = Camera.from_info(640, 480, [0] * 9, D, "other", P, rectified=True)
    assert camera.normalise(np.array([[610.0, 80.0]])).tolist() == [[1.0, -0.5]]


def test_a_simulator_may_leave_the_distortion_empty():
    assert not Camera.from_info(640, 480, K, [], "", P, rectified=False).distorts


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": [0] * 9}, "K is all zero"),
        ({"p": [0] * 12, "rectified": True}, "P is all zero"),
        ({"k": K[:8]}, "K needs 9 numbers and has 8"),
        ({"k": [np.nan, *K[1:]]}, "finite"),
        ({"k": np.reshape(K, (3, 3)).T}, "transposed"),
        ({"model": "equidistant"}, "equidistant takes 4 coefficients.* has 5"),
        ({"model": "rational_polynomial"}, "rational_polynomial takes 8"),
        ({"model": "omni"}, "'omni'.*plumb_bob, rational_polynomial, equidistant"),
    ],
)
def test_a_bad_calibration_is_refused_by_name(change, message):
    fields = {"k": K, "d": D, "model": "plumb_bob", "p": P, "rectified": False} | change
    with pytest.raises(InputError, match=message):
        Camera.from_info(640, 480, **fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_ros_file(tmp_path, encoding):
    path = tmp_path / "camera.yaml"
    path.write_text(ROS_FILE, encoding, newline="\r\n")
    camera = read_camera(path)
    assert (camera.width, camera.height) == (640, 480)
    assert (camera.matrix.ravel().tolist(), camera.distortion.tolist()) == (K, D)
    assert read_camera(path, rectified=True).matrix[0].tolist() == P[:3]


@pytest.mark.parametrize(("d", "fisheye"), [(D, 0), ([*D, 0.1, 0.2, 0.3], 0), (D[:4], 1)])
def test_a_file_that_opencv_wrote(tmp_path, d, fisheye):
    storage = cv2.FileStorage(str(tmp_path / "camera.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("fisheye_model", fisheye)
    storage.write("camera_matrix", np.reshape(K, (3, 3)))
    storage.write("distortion_coefficients", np.array([d]).T)
    storage.release()
    camera = read_camera(tmp_path / "camera.yml")
    assert (camera.matrix.ravel().tolist(), camera.distortion.tolist()) == (K, d)
    assert camera.fisheye == fisheye


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a calibration"),
        ("a: [1", "not valid YAML"),
        ("speed: 3", "no camera_matrix; the keys are speed"),
        (ROS_FILE.replace("400.0", "wide"), "camera_matrix must have a list of numbers"),
        (ROS_FILE.replace("640", "-1"), "image_width must be a whole number"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_name(tmp_path, text, message):
    path = tmp_path / "camera.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"camera.yaml: .*{message}"):
        read_camera(path)


@pytest.mark.parametrize(
    "name",
    [
        "cameras/camerav1_1280x720.yaml",
        "cameras/rational_wide_left.yaml",
        "photos/tutorial_camera_params.yml",
    ],
)
def test_real_calibrations_are_undone_out_to_the_rim(reference, name):
    camera = read_camera(reference / name)
    seen = np.random.default_rng(0).uniform(0, 2 * camera.matrix[:2, 2], (500, 2))
    assert pixels(camera.normalise(seen), camera.matrix, camera.distortion) == pytest.approx(
        seen, abs=0.01
    )


def test_a_real_calibration_that_names_the_wrong_model_is_refused(reference):
    with pytest.raises(InputError, match=r"equidistant takes 4 coefficients.* has 5"):
        read_camera(reference / "cameras/equidistant_five_coefficients.yaml")
