import numpy as np
import pytest
from rendered_cubes import CAMERA, CUBES, HEAD, TABLE, degraded, render, resting

from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.perception.tracker import SEARCH_PERIOD, MarkerTracker

ONE = {0: resting(0.5, 0, 0, 0.3)}


@pytest.fixture
def tracker():
    return MarkerTracker(CUBES.dictionary)


def ids(tracker, poses, stamp):
    return {marker.id for marker in tracker.track(render(poses, samples=2), stamp)}


def test_a_block_that_gathers_speed_is_followed_without_a_search(tracker, monkeypatch):
    rng = np.random.default_rng(0)
    for frame in range(14):
        truth = resting(0.5, 0.0004 * frame**2, 0, 0.3 + 0.01 * frame)
        markers = tracker.track(degraded(render({0: truth}, samples=2), rng, 0.7, 3), frame / 30)
        (block,) = locate_blocks(markers, CAMERA, HEAD, CUBES, TABLE)
        assert block.pose.position == pytest.approx(truth.position, abs=0.0005)
        monkeypatch.setattr(MarkerDetector, "detect", None)


def test_a_block_that_jumps_or_goes_is_noticed_at_once(tracker):
    ids(tracker, ONE, 0.0)
    assert ids(tracker, {0: resting(0.4, 0.2)}, 0.03) == {0}
    assert ids(tracker, {}, 0.06) == set()


def test_another_block_in_the_same_place_never_keeps_the_old_id(tracker):
    for block in range(50):
        assert ids(tracker, {block: ONE[0]}, block / 1000) == {block}


@pytest.mark.parametrize("later", [SEARCH_PERIOD, -1.0], ids=["in time", "clock reset"])
def test_a_new_block_is_found_by_the_next_search(tracker, later):
    ids(tracker, ONE, 10.0)
    assert ids(tracker, ONE | {1: resting(0.4, 0.2)}, 10.0 + later) == {0, 1}
