import sys

import numpy as np
import pytest
from plain_drops import plain_trial
from trial_tables import read

from causal_robot_py.core.noise import Gaussian
from causal_robot_py.trials import simulate as simulation
from causal_robot_py.trials.cubes import COLUMNS
from causal_robot_py.trials.drop import Drops
from causal_robot_py.trials.simulate import Recipe, draw, simulate


@pytest.fixture
def table(cli, tmp_path):
    def run(name, count, *options):
        out = tmp_path / name
        return cli("trials", "simulate", "--count", count, "--out", out, "--json", *options), out

    return run


def test_the_draws_are_those_of_the_paper():
    releases = draw(range(20_000), Recipe())[0]
    offsets, drops = releases[..., :2], releases[..., 2]
    assert abs(offsets).max() <= 0.03 and drops.min() >= 0.004 and drops.max() <= 0.1
    assert offsets.std() == pytest.approx(0.01485, rel=0.01)
    assert drops.mean() == pytest.approx(0.0301, rel=0.01)
    assert abs(np.corrcoef(releases.reshape(-1, 6).T) - np.eye(6)).max() < 0.03


def test_noise_moves_the_release_and_not_the_record():
    noise = Gaussian(sigma=(0.002, 0), bias=(0, 0.005))
    recorded, actual, _ = draw(range(2000), Recipe(noise=noise))
    assert (recorded == draw(range(2000), Recipe())[0]).all()
    assert (actual - recorded).std(axis=(0, 1)) == pytest.approx([0.002, 0, 0], abs=1e-4)
    assert (actual - recorded).mean(axis=(0, 1)) == pytest.approx([0, 0.005, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("first", "second", "stood"),
    [(0.0, 0.0, [1, 1]), (0.028, 0.0, [0, 0]), (0.018, 0.018, [1, 0]), (0.018, -0.018, [1, 1])],
)
def test_cubes_fall_where_geometry_says(first, second, stood):
    assert Drops().trial([(0, first, 0.005), (0, second, 0.005)]) == stood


def test_ending_a_drop_early_seldom_changes_its_outcome():
    releases, drops = draw(range(20), Recipe())[0].tolist(), Drops()
    assert sum(drops.trial(each) != plain_trial(each) for each in releases) <= 1


def test_a_trial_leaves_no_trace_on_the_next():
    def resting_places(releases):
        drops = Drops()
        position = drops.client.getBasePositionAndOrientation
        return [(drops.trial(each), position(drops.cubes[1])) for each in releases]

    releases = draw(range(30), Recipe())[0].tolist()
    assert resting_places(releases) == resting_places(releases[::-1])[::-1]


def test_a_killed_run_resumes_to_the_same_rows(table):
    _, whole = table("whole.csv", 60, "--seed", 3)
    _, part = table("part.csv", 30, "--seed", 3)
    part.write_bytes(part.read_bytes()[:-9])
    assert table("part.csv", 60, "--seed", 3)[0].json["resumed_from"] == 29
    assert part.read_text() == whole.read_text() != table("other.csv", 60)[1].read_text()
    assert [tuple(row) for row in read(whole)] == [COLUMNS] * 60


def test_another_table_is_never_overwritten(table, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    assert "another table" in table("mine.csv", 5)[0].refusal
    table("t.csv", 5)
    assert "seed 0" in table("t.csv", 9, "--seed", 1)[0].refusal
    assert "already holds 5" in table("t.csv", 2)[0].refusal
    assert "from 1 to" in table("t.csv", 10**9)[0].refusal


def test_cores_and_a_cluster_give_the_same_rows(tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(simulation, "_BATCH", 15)
    one, two, cluster = (tmp_path / name for name in ("one.csv", "two.csv", "cluster.csv"))
    simulate(one, 70, Recipe(), jobs=1)
    simulate(two, 70, Recipe(), jobs=2)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as workers:
        simulate(cluster, 70, Recipe(), scheduler=workers.scheduler_address)
        assert sum(worker.state.executed_count for worker in workers.workers.values()) >= 5
    assert one.read_text() == two.read_text() == cluster.read_text()


def test_a_missing_extra_is_named_in_one_line(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    (line,) = table("t.csv", 5)[0].err.splitlines()
    assert "causal-robot[trials]" in line
