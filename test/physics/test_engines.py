import math
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.path import Path as Outline
from scipy.spatial.transform import Rotation
from tower_episodes import SIDE, centres_of, column, cube

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.physics.dynamics import Dynamics
from causal_robot_py.physics.engine import engine_for
from causal_robot_py.physics.statics import Statics
from causal_robot_py.physics.support import half_edges, pile_around
from causal_robot_py.stacking.tower_table import read_tower_table, towers_in


def stands(engine, blocks):
    return bool(engine.margins(centres_of(blocks))[0, 0] > 0)


def random_column(random, height):
    blocks, top, xy = [], 0.0, np.zeros(2)
    for level in range(height):
        size = random.uniform(0.04, 0.1, 3)
        xy = xy + random.uniform(-0.03, 0.03, 2)
        pose = Pose.upright(*xy, top + size[2] / 2, random.uniform(-3, 3))
        blocks.append(Block(id=level, pose=pose, size=tuple(size), mass=random.uniform(0.1, 0.3)))
        top += size[2]
    return blocks


def inside_both_faces(blocks):
    def face(block):
        corners = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) @ half_edges(block)[:2, :2]
        return Outline(corners + block.pose.xy)

    return all(
        face(block).contains_point(
            np.average(centres_of(blocks[level:])[0], 0, [b.mass for b in blocks[level:]])
        )
        for level in range(1, len(blocks))
        for block in blocks[level - 1 : level + 1]
    )


def plank(x, z, pitch=0.0, length=0.25):
    orientation = Rotation.from_euler("y", pitch).as_quat().tolist()
    pose = Pose(position=(x, 0.0, z), orientation=orientation)
    return Block(id=9, pose=pose, size=(length, 0.05, 0.02))


def leaning_plank(angle):
    """Its foot is on the table, and its underside on the upper edge of a cube at the origin."""
    foot, length = -SIDE / 2 - SIDE / math.tan(angle), SIDE / math.sin(angle) + 0.02
    x = foot + length / 2 * math.cos(angle) - 0.01 * math.sin(angle)
    return plank(x, length / 2 * math.sin(angle) + 0.01 * math.cos(angle), -angle, length)


def test_statics_follows_the_rule_for_any_size_mass_and_yaw():
    random = np.random.default_rng(0)
    columns = [random_column(random, random.integers(1, 7)) for _ in range(400)]
    expected = list(map(inside_both_faces, columns))
    assert 100 < sum(expected) < 300
    assert [stands(Statics.of(blocks), blocks) for blocks in columns] == expected


def test_the_margin_is_the_distance_to_tipping():
    blocks = column(0.0, 0.02, 0.04)
    assert Statics.of(blocks).margins(centres_of(blocks)) == pytest.approx(0.0075, abs=1e-7)


def test_a_shift_moves_the_top_block():
    random = np.random.default_rng(1)
    blocks, shifts = random_column(random, 4), random.normal(0, 0.02, (5, 2))
    engine, worlds = Statics.of(blocks), centres_of(blocks) + random.normal(0, 0.005, (9, 4, 2))
    for shift, margins in zip(shifts, engine.margins(worlds, shifts), strict=True):
        moved = worlds.copy()
        moved[:, -1] += shift
        assert margins == pytest.approx(engine.margins(moved)[0], abs=1e-7)


def test_the_engines_agree_away_from_the_edge():
    random = np.random.default_rng(2)
    columns = [random_column(random, 3) for _ in range(40)]
    clear = [b for b in columns if abs(Statics.of(b).margins(centres_of(b))) > 0.001]
    expected = list(map(inside_both_faces, clear))
    assert 5 < sum(expected) < len(clear) - 5
    assert [stands(Dynamics(blocks, 0.0), blocks) for blocks in clear] == expected


def test_a_rollout_does_not_depend_on_those_before_it():
    blocks = column(0.0, 0.02, 0.0549)
    worlds = centres_of(blocks) + np.random.default_rng(3).normal(0, 0.0002, (8, 3, 2))
    engine = Dynamics(blocks, 0.0)
    forwards = engine.margins(worlds)[0]
    assert set(forwards) == {-1, 1}
    assert (engine.margins(worlds[::-1])[0, ::-1] == forwards).all()


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([cube(0, -0.08), cube(1, 0.08), plank(0.0, SIDE + 0.01)], True),
        ([cube(0, 0.0), cube(1, 0.08), plank(-0.06, SIDE + 0.01)], False),
        ([cube(0), leaning_plank(math.radians(35))], True),
        ([cube(0), plank(-0.25, 0.07, math.radians(-30))], False),
        ([cube(0), cube(1, 0.01, level=1.5, resting=False)], True),
        ([cube(0), cube(1, 0.045, level=1.5, resting=False)], False),
    ],
    ids=["bridge", "overhanging bridge", "leaning", "leaning on nothing", "drop", "drop past edge"],
)
def test_other_piles_go_to_pybullet(blocks, expected):
    engine = engine_for(blocks)
    assert isinstance(engine, Dynamics)
    assert stands(engine, blocks) is expected


def test_a_column_goes_to_statics_although_its_heights_are_a_little_off():
    assert isinstance(engine_for([cube(0, level=7), cube(1, 0.01, level=8.05)]), Statics)


def test_a_pile_holds_what_touches_it_and_no_bystanders():
    tower = column(0.0, 0.03)
    under_the_overhang, falling = cube(5, 0.08), cube(6, 0.03, level=3)
    leaning, far = (
        leaning_plank(math.radians(35)),
        plank(0.4, 0.07, 0.5).model_copy(update={"id": 8}),
    )
    assert {b.id for b in pile_around(tower[0], [*tower, cube(5, 0, 0.08), far])} == {0, 1}
    pile = pile_around(tower[0], [*tower, under_the_overhang, falling, leaning, far])
    assert {block.id for block in pile} == {0, 1, 5, 6, 9}


def test_connecting_prints_nothing():
    code = "from causal_robot_py.physics.bullet import connect; connect().stepSimulation()"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""
    )


def test_pybullet_agrees_with_gazebo(reference):
    table = read_tower_table(reference / "towers" / "gazebo_towers.csv")
    verdicts = [stands(Dynamics(tower, 0.0), tower) for tower in towers_in(table)]
    assert (verdicts == table.flags("stable")).mean() >= 0.98
