"""Cubes of mixed sizes, marked in each way, with each of OpenCV's dictionaries."""

import cv2
import numpy as np
import pytest
from pydantic import ValidationError
from rendered_cubes import CAMERA, HEAD, TABLE, mismounted, render, resting

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.core.transforms import look_at
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.markers import MarkerDetector

MIXED = BlockSet(sizes=(0.09, 0.07, 0.06, 0.05, 0.055), masses=(0.2,))
LOW = look_at(eye=(0, 0, TABLE + 0.45), target=(0.5, 0, TABLE + 0.1))


def stack(cubes, ids, y=0.0):
    bottoms = TABLE + np.cumsum([0, *map(cubes.size_of, ids)])
    return {
        i: Pose.upright(0.5, y, bottom + cubes.size_of(i) / 2, 0.1 * i)
        for i, bottom in zip(ids, bottoms, strict=False)
    }


def assert_found(poses, cubes, head=HEAD):
    markers = MarkerDetector(cubes.dictionary).detect(render(poses, head, cubes=cubes, samples=2))
    blocks = locate_blocks(markers, CAMERA, head, cubes, TABLE)
    found = {block.id: block.pose.position for block in blocks if block.resting}
    assert found == {i: pytest.approx(pose.position, abs=0.001) for i, pose in poses.items()}
    return markers, blocks


@pytest.mark.parametrize("name", [n for n in dir(cv2.aruco) if n.startswith("DICT_")])
def test_every_dictionary(name):
    assert_found({29: resting(0.45, 0, 0, 0.4)}, BlockSet(dictionary=name))


def test_a_blocks_six_ids_give_one_pose():
    cubes = BlockSet(markers="distinct")
    markers, blocks = assert_found(stack(cubes, [0, 7]), cubes)
    assert len({marker.id for marker in markers} & set(range(42, 48))) == 3
    assert [block.top_visible for block in blocks] == [False, True]


def test_one_marked_face_is_enough():
    markers, _ = assert_found({3: resting(0.5, 0, 0, 0.4)}, BlockSet(markers="single"))
    assert len(markers) == 1


def test_mixed_cubes_rest_on_each_other_even_for_a_mismounted_camera():
    poses = stack(MIXED, [0, 1, 2, 3]) | stack(MIXED, [5, 4], y=0.2)
    markers, blocks = assert_found(poses, MIXED, LOW)
    assert [block.size[0] for block in blocks] == [*MIXED.sizes, 0.075]
    assert [blocks[i].mass for i in (0, 3, 5)] == pytest.approx([0.2, 0.1 / 1.5**3, 0.1])
    rng = np.random.default_rng(0)
    for _ in range(20):
        askew = locate_blocks(markers, CAMERA, mismounted(LOW, rng), MIXED, TABLE)
        assert [block.top for block in askew] == pytest.approx([block.top for block in blocks])


def test_a_hidden_cube_of_another_size_still_holds_up_the_next():
    poses = stack(MIXED, [0, 1, 2, 3])
    del poses[1]
    assert_found(poses, MIXED, LOW)


def test_a_marker_must_fit_on_its_own_cube():
    with pytest.raises(ValidationError, match=r"0\.05 m marker does not fit on a 0\.04 m cube"):
        BlockSet(sizes=(0.06, 0.04), marker_sizes=(0.05, 0.05))
