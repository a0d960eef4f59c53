import json

import cv2
import numpy as np
import pytest
from rendered_cubes import degraded
from scored_frames import DETECTOR

from causal_robot_py.core.errors import CausalRobotError, InputError
from causal_robot_py.perception.image import read_grey
from causal_robot_py.perception.markers import MarkerDetector, marker_image

QUAD = np.float32([[60.3, 50.2], [131.6, 58.9], [125.1, 122.4], [52.7, 118.8]])


def photograph(texture, quad=QUAD):
    """The texture on a white page, with its corners at `quad`."""
    square = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * len(texture) - 0.5
    warp = cv2.getPerspectiveTransform(square, quad * 6 + 2.5)
    page = cv2.warpPerspective(texture, warp, (1200, 1200), borderValue=255)
    return cv2.resize(page, (200, 200), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("name", ["DICT_4X4_50", "dict_6x6_250", "APRILTAG_36h11", "DICT_7X7_50"])
def test_corners_start_at_the_markers_own_top_left(name, turns):
    quad = np.roll(QUAD, turns, axis=0)
    (marker,) = MarkerDetector(name).detect(photograph(marker_image(name, 7, 504), quad))
    assert (marker.id, marker.whole) == (7, True)
    assert marker.corners == pytest.approx(quad, abs=1.5)
    assert marker.fit.corners == pytest.approx(quad, abs=0.15)


def test_glare_that_shrinks_the_outline_does_not_move_the_fit():
    blurred = degraded(
        photograph(marker_image("DICT_4X4_50", 3, 504)), np.random.default_rng(0), 1.2
    )
    (marker,) = DETECTOR.detect(cv2.convertScaleAbs(blurred, alpha=1.8))
    assert marker.fit.corners == pytest.approx(QUAD, abs=0.15)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(
    "cover",
    [[(100, 0), (330, 70), (420, 0)], [(0, 0), (0, 60), (504, 60), (504, 0)]],
    ids=["corner of a cube", "edge of a cube"],
)
def test_a_marker_with_a_bitten_border_is_read_and_measured(cover, turns):
    texture = np.rot90(marker_image("DICT_4X4_50", 1, 504), turns).copy()
    cv2.fillConvexPoly(texture, np.int32(cover), 255)
    (marker,) = DETECTOR.detect(photograph(texture))
    assert marker.id == 1
    assert marker.fit.corners == pytest.approx(np.roll(QUAD, turns, axis=0), abs=0.3)


def test_clutter_yields_no_partial_markers():
    rng = np.random.default_rng(0)
    for grain in [1, 3, 6, 12] * 5:
        blotches = cv2.resize(rng.random((240 // grain, 320 // grain)), (320, 240))
        assert DETECTOR.detect(np.uint8(blotches > 0.5) * 255) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (480, 640)])
def test_a_blank_image_has_no_markers(shape):
    assert DETECTOR.detect(np.zeros(shape, np.uint8)) == []


def test_a_board_of_hundreds():
    tiles = [np.pad(marker_image("5X5_1000", i, 28), 8, constant_values=255) for i in range(625)]
    board = np.block([tiles[row : row + 25] for row in range(0, 625, 25)])
    assert [m.id for m in MarkerDetector("5X5_1000").detect(board) if m.fit] == list(range(625))


def test_an_unknown_dictionary_earns_suggestions():
    with pytest.raises(InputError, match=r"'DICT_6X6_25'.*DICT_6X6_250"):
        MarkerDetector("DICT_6X6_25")


def test_an_id_outside_the_dictionary_is_refused():
    with pytest.raises(InputError, match="no marker 50; its ids are 0 to 49"):
        marker_image("DICT_4X4_50", 50, 60)


def test_an_old_opencv_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(cv2, "getVersionString", lambda: "4.6.0")
    with pytest.raises(CausalRobotError, match=r"OpenCV 4\.6\.0 is too old.*4\.8"):
        MarkerDetector("DICT_4X4_50")


def test_real_photographs(reference):
    for name, expected in json.loads((reference / "photos/expected.json").read_text()).items():
        markers = MarkerDetector(expected["dictionary"]).detect(
            read_grey(reference / "photos" / name)
        )
        assert [marker.id for marker in markers] == sorted(expected["ids"])
        assert all(marker.whole and marker.fit for marker in markers)
        if expected["corners"]:
            corners = np.array(expected["corners"])[np.argsort(expected["ids"])]
            found = np.array([marker.corners for marker in markers])
            assert found == pytest.approx(corners, abs=expected["tolerance_px"])
