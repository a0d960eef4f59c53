import pytest

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.stacking.judge import standing_height, with_hidden_supports


def block(block_id, level, x=0.0, **flags):
    return Block(id=block_id, pose=Pose.upright(x, 0, 0.0375 + 0.075 * level), **flags)


TOWER = [block(0, 0), block(1, 1), block(2, 2)]


@pytest.mark.parametrize(
    ("seen", "height"),
    [
        (TOWER, 3),
        ([block(0, 0), block(1, 1), block(2, 2, x=0.03)], 3),
        ([block(2, 2)], 3),
        ([block(0, 0), block(1, 1), block(2, 0, x=0.1)], 2),
        ([block(0, 0), block(1, 1), block(2, 2, resting=False)], 2),
        ([block(0, 0), block(1, 1, top_visible=True)], 2),
        ([block(0, 0), block(2, 0, x=0.2)], 1),
        ([block(0, 0, x=0.3)], 0),
    ],
    ids=[
        "stands",
        "off centre",
        "supports hidden",
        "on the table",
        "leaning",
        "gone",
        "two fell",
        "swept away",
    ],
)
def test_height_from_what_is_seen(seen, height):
    assert standing_height(TOWER, Scene(blocks=seen)) == height


@pytest.mark.parametrize("seen", [[], TOWER[:2]])
def test_a_hidden_block_is_not_taken_to_have_fallen(seen):
    with pytest.raises(CausalRobotError, match="out of sight") as failure:
        standing_height(TOWER, Scene(blocks=seen))
    assert failure.value.code == ErrorCode.BLOCK_NOT_SEEN


def test_only_blocks_under_a_standing_one_are_remembered():
    scene = with_hidden_supports(TOWER, Scene(blocks=[TOWER[1]]))
    assert {b.id: b.remembered for b in scene.blocks} == {0: True, 1: False}
