"""What the console and RViz draw, without a robot."""

import io

import cv2
import numpy as np
import pytest
from matplotlib.image import imread
from sensor_msgs.msg import CompressedImage, Image
from tower_episodes import SPARE, THESIS, cube, scene_of

from causal_robot_py.core.episode import Step
from causal_robot_py.core.transforms import to_matrix
from causal_robot_py.explanation.pictures import png, responsibility_figure
from causal_robot_py.ros.convert import to_pose
from causal_robot_py.ros.markers import decision_markers
from causal_robot_py.ros.picture import to_jpeg
from causal_robot_py.stacking.candidate_map import candidate_figure, offset_at
from causal_robot_py.stacking.placement import select_placement


@pytest.fixture(scope="module")
def step():
    scene = scene_of([cube(0, 0.6, 0.1), cube(1, 0.62, 0.09, level=1, yaw=0.4)])
    return Step(scene, select_placement(scene, scene.block(SPARE), THESIS, base=0))


def test_a_click_on_the_drawn_alternative_gives_it_back(step):
    figure = candidate_figure(step.decision, step.before, (0.02, -0.01))
    pixels = imread(io.BytesIO(png(figure)))[..., :3]
    is_violet = np.abs(pixels - np.array([0x7C, 0x3A, 0xED]) / 255).max(axis=-1) < 0.01
    is_violet[len(pixels) * 9 // 10 :] = False  # The legend.
    down, across = np.argwhere(is_violet).mean(axis=0) / is_violet.shape
    assert offset_at(figure, across, down) == pytest.approx((0.02, -0.01), abs=0.0005)


def test_a_certainty_is_painted(step):
    sure = tuple(each.model_copy(update={"p_stable": 1.0}) for each in step.decision.candidates)
    figure = candidate_figure(step.decision.model_copy(update={"candidates": sure}), step.before)
    red = imread(io.BytesIO(png(figure)))[..., 0]
    assert (red < 0.2).mean() > 0.15


def test_a_users_name_for_a_cause_is_not_read_as_mathematics():
    assert png(responsibility_figure({r"$\nothing{$": 0.5})).startswith(b"\x89PNG")


def test_rviz_tiles_lie_where_the_candidates_do_on_a_turned_block(step):
    (tiles,) = (marker for marker in decision_markers(step) if marker.ns == "stability")
    points = [(p.x, p.y, p.z, 1) for p in tiles.points] @ to_matrix(to_pose(tiles.pose)).T
    candidates = step.decision.candidates
    assert points[:, :2] == pytest.approx(np.array([each.position for each in candidates]))
    best = tiles.colors[np.argmax([each.p_stable for each in candidates])]
    worst = tiles.colors[np.argmin([each.p_stable for each in candidates])]
    assert best.b > best.r and worst.r > worst.b


@pytest.mark.parametrize(("encoding", "red"), [("rgb8", (255, 0, 0)), ("bgr8", (0, 0, 255))])
def test_a_frame_with_padded_rows_keeps_its_colour(encoding, red):
    data = (bytes(red) * 16 + b"\x7f" * 5) * 8
    jpeg = to_jpeg(Image(width=16, height=8, step=53, encoding=encoding, data=data))
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert np.abs(pixels - np.array([0, 0, 255])).max() < 5


def test_a_compressed_frame_is_shown_too():
    png_file = cv2.imencode(".png", np.full((8, 16), 200, np.uint8))[1].tobytes()
    jpeg = to_jpeg(CompressedImage(format="png", data=png_file))
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert pixels == pytest.approx(np.full((8, 16), 200), abs=2)
