import numpy as np
import pytest
from rendered_cubes import CAMERA, CUBES, HEAD, SIDE, TABLE, mismounted, render, resting
from scored_frames import DETECTOR, hovering_frames, score_held

from causal_robot_py.core.transforms import to_matrix
from causal_robot_py.perception.blocks import locate_blocks

TOWER = {0: resting(0.5, 0, 0, 0.2), 1: resting(0.505, 0.005, 1, 0.3)}


@pytest.mark.parametrize("gap", [0.002, 0.006, 0.02])
def test_a_held_block_keeps_its_gap_and_leaves_the_tower_alone(gap):
    held = resting(0.51, -0.005, 2 + gap / SIDE, 0.25)
    markers = DETECTOR.detect(render(TOWER | {2: held}))
    told = mismounted(HEAD, np.random.default_rng(0))
    *tower, block = locate_blocks(markers, CAMERA, told, CUBES, TABLE, held=2)
    alone = locate_blocks([m for m in markers if m.id != 2], CAMERA, told, CUBES, TABLE)
    assert tuple(tower) == alone
    assert not block.resting
    offset = np.subtract(block.pose.position, tower[1].pose.position)
    assert offset == pytest.approx(np.subtract(held.position, TOWER[1].position), abs=0.001)


def test_a_held_block_that_is_hidden_is_absent():
    held = resting(0.51, 0, 2.1)
    grey = render(TOWER | {2: held}, boxes=[(to_matrix(held), (0.08, 0.08, 0.08), 60)])
    blocks = locate_blocks(DETECTOR.detect(grey), CAMERA, HEAD, CUBES, TABLE, held=2)
    assert [block.id for block in blocks] == [0, 1]


def test_fingers_over_the_markers_never_give_a_confidently_wrong_offset():
    frames = hovering_frames(50, seed=1)
    exact, askew = (score_held(frames, blur=1, noise=5, askew=askew) for askew in (False, True))
    assert 0.90 <= exact.coverage <= 0.99
    for result in exact, askew:
        assert result.found > 0.5  # Half of the grasps put a finger on the face in view.
        assert result.rms < 0.003
        assert result.worst < 4
