import numpy as np
import pytest
from matplotlib.image import imread
from tower_episodes import SIDE, chance_on_two

from causal_robot_py.stacking.tower_table import read_tower_table


@pytest.fixture
def towers(tmp_path):
    def write(text):
        path = tmp_path / "towers.csv"
        path.write_text(text)
        return path

    return write


def column_of(run, key="p_stable"):
    return [tower[key] for tower in run.json["towers"]]


def test_predict_agrees_with_gazebo(cli, reference):
    path = reference / "towers" / "gazebo_towers.csv"
    verdicts = np.array(column_of(cli("predict", path, "--json"))) > 0.5
    assert (verdicts == read_tower_table(path).flags("stable")).mean() >= 0.99


def test_place_is_within_half_a_point_of_the_best_possible(cli, towers):
    offsets = np.random.default_rng(0).uniform(-SIDE / 2, SIDE / 2, (1000, 2))
    path = towers("x0,y0,x1,y1\n" + "".join(f"0,0,{x},{y}\n" for x, y in offsets))
    run = cli("place", path, "--json")
    aims = np.transpose([column_of(run, "x"), column_of(run, "y")]) - offsets
    best = chance_on_two(offsets[..., None], np.linspace(-0.04, 0.04, 321)).max(axis=-1)
    ours = chance_on_two(offsets, aims).prod(axis=1).mean()
    assert best.prod(axis=1).mean() - 0.005 <= ours


def test_predict_reads_size_noise_and_towers_of_several_heights(cli, towers):
    path = towers("x0,y0,x1,y1,x2,y2\n0,0,0.03,0,,\n0,0,0.03,0,0.06,0\n0,0,0.2,0,0.2,0\n1,1,,,,\n")
    assert column_of(cli("predict", path, "--json")) == [1, 0, 0, 1]
    assert column_of(cli("predict", path, "--block-size", 0.1, "--json")) == [1, 1, 0, 1]
    assert 0.6 < column_of(cli("predict", path, "--perception-noise", 0.01, "--json"))[0] < 0.8


def test_predict_drops_a_block_that_is_given_in_the_air(cli, towers):
    path = towers("x0,y0,z0,x1,y1,z1\n0,0,0.5875,0.01,0,0.7\n0,0,0.5875,0.05,0,0.7\n")
    assert column_of(cli("predict", path, "--json")) == [1, 0]


def test_place_always_answers_in_the_tables_frame(cli, towers, tmp_path):
    path, picture = towers("x0,y0,x1,y1\n1,2,1.03,2\n0,0,0.2,0\n"), tmp_path / "map.png"
    sound, hopeless = cli("place", path, "--picture", picture, "--json").json["towers"]
    assert (sound["x"], sound["y"]) == pytest.approx((1.019, 2.0), abs=0.003)
    assert hopeless["p_stable"] == 0
    assert imread(picture)[..., :3].std() > 0.1


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("x0,y0,x1\n0,0,0\n", [], "no column y1"),
        ("x0,y0,x2,y2\n0,0,0,0\n", [], "no column x1"),
        ("x0,y0,x1,y1\n0,0,0,0\n0,0,0.01,\n", [], "line 3: y1 is empty"),
        ("x0,y0,x1,y1,x2,y2\n0,0,,,0,0\n", [], "line 2: x1 is empty"),
        ("x0,y0,x1,y1\n0,0,2.1,1.5\n", [], "x0 (cm)"),
        ("x0,y0,z0,x1,y1,z1\n0,0,0.05,0,0,0.15\n", [], "--block-size"),
        ("x0,y0,z0,x1,y1,z1\n0,0,0.525,0,0,0.575\n", [], "--block-size"),
        ("x0,y0,yaw0\n0,0,45\n", [], "yaw0 (deg)"),
        ("x0,y0,x500,y500\n0,0,0,0\n", [], "limit is 100"),
        ("x0,y0\n0,0\n", ["--block-size", "0"], "block size"),
        ("x0,y0\n0,0\n", ["--perception-noise", "-1"], "perception-noise"),
        ("x0,y0\n0,0\n", ["--perception-noise", "nan"], "perception"),
    ],
)
@pytest.mark.parametrize("command", ["predict", "place"])
def test_bad_input_is_named(cli, towers, command, text, options, cause):
    assert cause in cli(command, towers(text), *options).refusal
