import itertools

import numpy as np
import pytest
from rendered_cubes import CAMERA, CUBES, HEAD, TABLE, degraded, render, resting, tilted

from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.transforms import look_at
from causal_robot_py.perception.latch import Latch

POSES = {0: resting(0.5, 0, 0, np.pi / 4), 1: resting(0.45, 0.2), 2: tilted(0.4, -0.2, 25, 0.5)}
STILL = render(POSES)
WITHOUT_1 = render({i: POSES[i] for i in (0, 2)})
STAMPS = itertools.count(1.0, 0.1)


def latched(*frames):
    latch = Latch(CUBES, TABLE, "base_footprint")
    for grey in frames:
        latch.add(grey, CAMERA, HEAD, next(STAMPS))
    return latch


def failure(latch):
    assert not latch.settled
    with pytest.raises(CausalRobotError) as caught:
        latch.snapshot()
    return caught.value


def test_two_frames_from_different_views_settle_a_still_scene():
    aside = look_at(eye=(0.05, 0.1, TABLE + 0.6), target=(0.5, 0.05, TABLE))
    latch = latched(STILL)
    latch.add(render(POSES, aside), CAMERA, aside, 1000.5)
    scene = latch.snapshot()
    assert (scene.stamp, scene.frame, scene.table_height) == (1000.5, "base_footprint", TABLE)
    assert scene.id not in ("", latch.snapshot().id)
    assert [block.resting for block in scene.blocks] == [True, True, False]
    assert abs(scene.block(0).pose.yaw) == pytest.approx(np.pi / 4, abs=0.005)
    for block in scene.blocks:
        assert block.pose.position == pytest.approx(POSES[block.id].position, abs=0.001)


def test_noise_is_not_motion():
    rng = np.random.default_rng(0)
    for _ in range(15):
        assert latched(*(degraded(STILL, rng, blur=1, noise=6) for _ in range(2))).settled


def test_repeated_frames_do_not_shrink_the_covariance():
    few, many = (latched(*[STILL] * count).snapshot().block(0) for count in (2, 6))
    assert many.covariance == pytest.approx(few.covariance)


def test_no_frame_or_a_repeated_or_older_one_is_no_image():
    latch = latched()
    assert failure(latch).code == ErrorCode.NO_IMAGE
    for stamp in (5.0, 5.0, 4.0):
        latch.add(STILL, CAMERA, HEAD, stamp)
    assert failure(latch).code == ErrorCode.NO_IMAGE


@pytest.mark.parametrize(
    "moved", [resting(0.45, 0.204), resting(0.45, 0.2, 0, 0.08), tilted(0.45, 0.2, 10)]
)
def test_a_block_that_moves_is_named_and_latched_where_it_stops(moved):
    after = render(POSES | {1: moved})
    error = failure(latched(STILL, STILL, after))
    assert (error.code, str(error)[-3:]) == (ErrorCode.SCENE_MOVING, ": 1")
    block = latched(STILL, STILL, after, after).snapshot().block(1)
    assert block.pose.position == pytest.approx(moved.position, abs=0.001)


def test_a_block_missed_in_one_frame_is_bridged_and_marked():
    assert not latched(STILL, WITHOUT_1, STILL).snapshot().block(1).remembered
    scene = latched(STILL, STILL, *[WITHOUT_1] * 4).snapshot()
    assert [block.remembered for block in scene.blocks] == [False, True, False]
    assert scene.block(1).pose.position == pytest.approx(POSES[1].position, abs=0.001)


def test_old_sightings_expire():
    assert latched(STILL, STILL, *[WITHOUT_1] * 6).snapshot().find(1) is None
    stalled = latched(STILL, STILL)
    stalled.add(WITHOUT_1, CAMERA, HEAD, 1e6)
    assert failure(stalled).code == ErrorCode.SCENE_MOVING


@pytest.mark.parametrize(("speed", "frames"), [(0.0, 4), (0.03, None)])
def test_at_thirty_frames_a_second_a_slow_slide_is_not_rest(speed, frames):
    latch, settled_after = latched(), None
    for frame in range(8):
        grey = render({1: resting(0.45, 0.2 + speed * frame / 30)}, samples=2)
        latch.add(grey, CAMERA, HEAD, frame / 30)
        settled_after = settled_after or (frame + 1 if latch.settled else None)
    assert settled_after == frames


def test_a_block_that_may_have_just_fallen_out_of_sight_is_not_kept():
    assert failure(latched(STILL, WITHOUT_1)).code == ErrorCode.SCENE_MOVING
    assert latched(STILL, WITHOUT_1, WITHOUT_1).snapshot().find(1) is None


def test_an_empty_table_is_an_empty_scene():
    assert latched(render({}), render({})).snapshot().blocks == ()


def test_an_image_of_another_size_than_the_calibration_is_refused():
    with pytest.raises(InputError, match=r"320x240.*640x480"):
        latched(STILL[::2, ::2])
