import numpy as np
import pytest
from trial_tables import grasps, read, stacks, write

from causal_robot_py.trials.cubes import DROPS, LENGTHS, OFFSETS, commanded, landed
from causal_robot_py.trials.mitigation import measured_noise
from causal_robot_py.trials.scores import METRICS, score, share
from causal_robot_py.trials.trial_table import TrialTable


@pytest.fixture
def run(cli, tmp_path, cube_model):
    def run(command, columns, *options, model=cube_model):
        table = write(tmp_path / "table.csv", columns)
        return cli("trials", command, model, table, "--json", *options)

    return run


def test_the_scores_by_hand():
    chances = np.array([0.9, 0.9, 0.9, 0.2, 0.2, np.nan])
    scores = score(chances, np.array([1, 1, 0, 0, 1, 1], bool), np.array([4, 4, 4, 7, 7, 9]))
    values = [getattr(scores, metric).value for metric in METRICS]
    assert values == pytest.approx([(0.9 - 2 / 3 + 0.3) / 2, 3 / 6, 2 / 3, 2 / 4, 4 / 7])
    assert scores.unknown == 1


def test_the_interval_is_that_of_the_thesis():
    assert share(471, 500) == pytest.approx((0.942, 0.918, 0.959), abs=5e-4)


def test_each_model_is_scored_from_the_inputs_alone(run):
    columns = stacks(1000, seed=1)
    found = run("evaluate", columns).json
    accuracy = {name: scores["accuracy"] for name, scores in found["models"].items()}
    assert 1 == accuracy["physics"] >= accuracy["smooth"] > 0.93 > accuracy["network"] > 0.7
    low, high = found["intervals"]["accuracy"]
    assert low < found["accuracy"] == accuracy["smooth"] < high
    # The first outcome is not given away: with it, each of these would be an easy failure.
    spoiled = run("evaluate", columns | {"onTop1": [0] * 1000}).json["models"]["network"]
    assert spoiled["accuracy"] < 0.6 and spoiled["recall"] is None


@pytest.mark.parametrize(
    "saved",
    [
        lambda name, values: (f"{name} (mm)", 1000 * values),
        lambda name, values: (name, 100 * values),
        lambda name, values: (name.upper(), [f"{value:.6f}".replace(".", ",") for value in values]),
    ],
)
def test_lengths_as_labs_save_them(run, saved):
    columns = stacks(100, seed=1)
    clean = run("evaluate", columns).json
    other = dict(saved(name, columns.pop(name)) for name in LENGTHS)
    columns["onTop2"] = np.where(columns["onTop2"], "TRUE", "no")
    found = run("evaluate", other | columns).json
    assert [found[metric] for metric in METRICS] == pytest.approx([clean[m] for m in METRICS])


def test_a_length_that_fits_no_unit_is_named(run, grasp_model):
    columns = stacks(50)
    columns["yOff2"][3] = 1.5
    assert "line 5: yOff2 = 1.5 is too far for metres" in run("evaluate", columns).refusal
    in_mm = stacks(50) | {name: 1000 * stacks(50)[name] for name in OFFSETS}
    assert "(mm)" in run("evaluate", in_mm).refusal
    forces = grasps(50)
    forces["force"] = 1000 * forces.pop("force (N)")
    assert "the model learned from" in run("evaluate", forces, model=grasp_model).refusal


def test_drop_heights_may_be_left_out_but_offsets_may_not(run):
    columns = {name: values for name, values in stacks(50).items() if name not in DROPS}
    assert run("evaluate", columns).json["model"] == "network"
    del columns["xOff2"]
    assert "no column xOff2" in run("evaluate", columns).refusal
    assert run("check", columns).json["principles"][0]["detail"] == "the table lacks xOff2"


def test_a_file_that_is_no_model_is_named(run, tmp_path, cube_model):
    (tmp_path / "cut.bif").write_bytes(cube_model.read_bytes()[:-50])
    assert "damaged" in run("evaluate", stacks(5), model=tmp_path / "cut.bif").refusal
    assert "not a model" in run("evaluate", stacks(5), model=tmp_path / "table.csv").refusal


def test_the_five_principles(run):
    def verdicts(columns):
        return [finding["verdict"] for finding in run("check", columns).json["principles"]]

    told = stacks(2000, seed=1)
    told |= {commanded(name): told[name].round(3) for name in OFFSETS}
    assert verdicts(told) == ["met", "met", "met", "cannot tell", "met"]
    lazy = {name: values[:20] for name, values in told.items()}
    lazy |= dict.fromkeys(
        ["xOff1", "xOff2", *map(commanded, ["xOff1", "xOff2"])], np.linspace(0, 0.06, 20)
    )
    assert verdicts(lazy) == ["met", "not met", "not met", "not met", "not met"]


def test_the_report_has_each_plot_with_its_numbers(run, tmp_path, cube_model):
    columns, folder = stacks(40, seed=1), tmp_path / "report"
    columns |= {commanded(name): [0.01] * 20 + [0.02] * 20 for name in LENGTHS}
    beside = ("--simulation", cube_model.with_name("training.csv"), "--report", folder)
    found = run("evaluate", columns, *beside).json
    assert found["simulation"]["trials"] == 8000
    (row,) = (
        r for r in read(folder / "groups.csv") if (r["group"], r["variable"]) == ("2", "xOff1")
    )
    assert float(row["mean_cm"]) == pytest.approx(100 * columns["xOff1"][20:].mean())
    bins = [row for row in read(folder / "distributions.csv") if row["variable"] == "yOff2"]
    assert [sum(float(r[of]) for r in bins) for of in ("training", "trials")] == pytest.approx(
        [1, 1]
    )
    assert len(read(folder / "scores.csv")) == 2 * 3 * 5
    assert (folder / "distributions.pdf").read_bytes().startswith(b"%PDF")
    assert "distributions.svg" in (folder / "index.html").read_text()


def test_a_few_real_trials_close_a_gap(run, tmp_path):
    few, many, updated = stacks(100, 1, slip=0.006), stacks(1000, 2, slip=0.006), tmp_path / "new"
    assert run("update", few, "--out", updated).json["trials"] == 100
    before, after = run("evaluate", many).json, run("evaluate", many, model=updated).json
    assert after["accuracy"] > before["accuracy"] + 0.05


def test_real_trials_outweigh_simulation_where_they_were_run(run, cli, tmp_path, grasp_model):
    slipped = {"force": [5.5] * 6, "surface": ["wood"] * 6, "held": ["no"] * 6}
    run("update", slipped, "--out", tmp_path / "new", model=grasp_model)
    scores = run("evaluate", slipped, model=tmp_path / "new").json
    assert (scores["accuracy"], scores["mean_error"]) == (1, pytest.approx(2 / 8))


def test_the_noise_is_where_cubes_landed_less_where_they_were_measured(tmp_path):
    columns, slip = stacks(200), np.random.default_rng(0).normal(0.003, 0.001, 200)
    columns |= {landed(name): columns[name] + slip * (name[0] == "y") for name in OFFSETS}
    noise = measured_noise(TrialTable(write(tmp_path / "t.csv", columns)))
    assert (*noise.bias, *noise.sigma) == pytest.approx([0, 0.003, 0, 0.001], abs=2e-4)


def test_advice_is_the_nearest_success_and_says_the_contrast(cli, grasp_model, cube_model):
    def advise(*action, model=grasp_model):
        return cli("trials", "advise", model, *action, "--json")

    found = advise("force=5.5", "surface=Glass").json
    assert found["changes"] == {"force": pytest.approx(7.5, abs=0.02)}
    assert found["text"].endswith("if force were 7.5 N rather than 5.5 N.")
    assert advise("force=5.5", "surface=glass", "--fixed", "force").json["changes"] == {
        "surface": "wood"
    }
    assert "no change" in advise("force=1", "surface=glass", "--fixed", "force").json["text"]
    assert advise("force=9", "surface=glass").json["changes"] == {}
    assert "one of glass, wood" in advise("force=1", "surface=ice").refusal
    action = ["xOff1=2.9cm", "yOff1=0", "xOff2=0", "yOff2=0", "dropOff1=5mm", "dropOff2=5mm"]
    assert advise(*action, model=cube_model).json["changes"] == {
        "xOff1": pytest.approx(0.02, abs=0.005)
    }
