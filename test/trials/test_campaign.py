import os
import sys
import threading
from collections import Counter

import pytest
from trial_tables import read, write

from causal_robot_py.cli.trials_person import PersonAtTerminal
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode, InputError
from causal_robot_py.trials.campaign import Placed, collect
from causal_robot_py.trials.cubes import LENGTHS
from causal_robot_py.trials.plan import offset_plan, policy_plan
from causal_robot_py.trials.record import Verdict
from causal_robot_py.trials.trial_table import TrialTable


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    """On the embedded robot: a stack that stands, a cube that falls, and one policy's trial."""
    pytest.importorskip("roboplan")
    from causal_robot_py.bringup.preflight import simulation_settings
    from causal_robot_py.trials.embedded_rig import EmbeddedRig

    folder = tmp_path_factory.mktemp("campaign")
    rows = dict(
        zip(
            LENGTHS,
            [(0.01, 0.05), (0, 0), (0.005, 0.005), (0, 0), (-0.01, 0), (0.01, 0.01)],
            strict=True,
        )
    )
    plan = offset_plan(write(folder / "plan.csv", rows))
    plan += [order.model_copy(update={"trial": 3}) for order in policy_plan(["greedy"], 1)]
    rig = EmbeddedRig(simulation_settings(None, {"sim.placement_error": (0.004, 0)}), folder)
    results = collect(rig, plan, folder / "trials.csv")
    rig.recorder.close()
    assert results == {"stood": 2, "fell": 1}
    return folder / "trials.csv", rig.recorder.folder


class Replay:
    """A rig that shows a recorded placement again and again, and follows a script."""

    source = "a replay"

    def __init__(self, bag, *script):
        from causal_robot_py.trials.record import trials_in

        self.episodes = [p.episode for p in next(t for t in trials_in(bag) if len(t) == 2)]
        self.script, self.resets = list(script), 0

    def reset(self, seed):
        self.resets += 1

    def place(self, cube, how, seed):
        if self.script and isinstance(self.script[0], Exception):
            return Placed(Episode("cut", ()), self.script.pop(0))
        return Placed(self.episodes[cube - 1], None)

    def review(self, cube, seen_standing):
        return self.script.pop(0) if self.script else Verdict(stood=seen_standing, by="person")

    def log(self, episode, review):
        pass


def test_the_default_plan_is_the_papers():
    plan = offset_plan()
    assert sorted(Counter(order.group for order in plan).values()) == [5] * 12 + [10] * 4
    assert {o.releases for o in plan if o.group == 5} == {
        ((0.015, -0.015, 0.005), (-0.015, 0.015, 0.005))
    }


def test_policies_take_turns_on_the_same_towers():
    plan = policy_plan(["greedy", "despot", "centre"], 10)
    rounds = [plan[start : start + 3] for start in range(0, 30, 3)]
    assert all(len({(o.releases, o.seed) for o in each}) == 1 for each in rounds)
    assert all(len({o.policy for o in each}) == 3 for each in rounds)
    assert len({each[0].policy for each in rounds}) == 3


def test_a_plan_that_the_arm_must_not_try_is_refused(cli, tmp_path):
    plan = write(tmp_path / "plan.csv", {name: [0.01, 0.0] for name in LENGTHS})
    assert "line 3: a drop must be" in cli("trials", "collect", "--plan", plan).refusal
    assert "no policy 'best'" in cli("trials", "collect", "--policy", "best").refusal


def test_a_row_has_what_was_commanded_measured_and_seen(campaign):
    stood, fell, _ = sorted(read(campaign[0]), key=lambda row: (row["policy"], row["group"]))
    measured = [float(stood[name]) for name in LENGTHS]
    assert measured == pytest.approx([0.01, 0, 0.005, 0, -0.01, 0.01], abs=0.003)
    assert float(stood["xOff1Landed"]) == pytest.approx(0.01 + 0.004, abs=0.0015)
    assert (stood["onTop2"], stood["onTop2Camera"], stood["review"]) == ("1", "1", "confirmed")
    assert (fell["onTop1"], fell["onTop2"], fell["xOff2"], fell["dropOff2Commanded"]) == (
        "0",
        "0",
        "",
        "0.01",
    )
    assert stood["source"] == "simulated tiago with faults"


def test_the_log_gives_the_same_table(campaign, cli, tmp_path):
    table, bag = campaign
    assert cli("trials", "extract", bag, "--out", tmp_path / "t.csv", "--json").json["trials"] == 3
    assert (tmp_path / "t.csv").read_text() == table.read_text()
    assert "exists" in cli("trials", "extract", bag, "--out", table).refusal


def test_the_table_is_scored_and_never_passes_as_real(campaign, cli, cube_model):
    found = cli("trials", "evaluate", cube_model, campaign[0], "--json").json
    assert found["models"]["physics"]["accuracy"] == 1 and found["source"].startswith("simulated")


def test_the_log_gives_the_thesiss_tables_and_plots(campaign, cli, tmp_path):
    found = cli("trials", "compare", campaign[1], "--report", tmp_path, "--json").json
    (policy,) = found["policies"]
    assert (policy["policy"], policy["stood"], policy["fell"]) == ("greedy", 1, 0)
    assert (found["prediction"][0]["placements"], found["prediction"][0]["auc"]) == (5, 1)
    assert [row["error"] for row in found["errors"]] == ["measurement", "placement"]
    for plot in ("measurement_error", "placement_error", "curves", "candidates"):
        assert read(tmp_path / f"{plot}.csv") and (tmp_path / f"{plot}.pdf").stat().st_size


def test_both_verdicts_are_kept_and_a_void_is_run_again(campaign, tmp_path):
    corrected, void = (
        Verdict(stood=False, by="person"),
        Verdict(stood=None, by="person", note="=bump"),
    )
    slipped = CausalRobotError("dropped it", ErrorCode.GRASP_FAILED)
    collect(Replay(campaign[1], void, slipped, corrected), offset_plan()[:1], tmp_path / "t.csv")
    assert [
        (r["review"], r["onTop1"], r["onTop1Camera"], r["note"]) for r in read(tmp_path / "t.csv")
    ] == [
        ("voided", "", "1", "'=bump"),
        ("voided", "", "", "dropped it"),
        ("corrected", "0", "1", ""),
    ]
    assert len(TrialTable(tmp_path / "t.csv")) == 1


def test_a_stopped_campaign_resumes(campaign, tmp_path):
    out, fine = tmp_path / "t.csv", Verdict(stood=True)
    plan = [
        o.model_copy(update={"trial": n})
        for n in (1, 2, 3)
        for o in offset_plan(campaign[0].with_name("plan.csv"))
        if o.group == 1
    ]
    with pytest.raises(CancelledError):
        collect(Replay(campaign[1], fine, fine, fine, CancelledError()), plan, out)
    collect(rig := Replay(campaign[1]), plan, out)
    assert rig.resets == 2
    assert [(r["trial"], r["onTop2"]) for r in read(out)] == [
        ("1", "1"),
        ("2", ""),
        ("2", "1"),
        ("3", "1"),
    ]
    with pytest.raises(InputError, match="another plan"):
        collect(rig, offset_plan(), out)
    rig.source = "hardware"
    with pytest.raises(InputError, match="was run on a replay"):
        collect(rig, plan, out)


def test_a_person_confirms_corrects_or_voids(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"\n\nwhat\nF it slid\n\nv\n")
    os.close(writing)
    with os.fdopen(reading) as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        person = PersonAtTerminal(threading.Event())
        person.reset([0, 1, 2])
        assert person.review(1, True) == Verdict(stood=True, by="person")
        assert person.review(2, True) == Verdict(stood=False, by="person", note="it slid")
        assert person.review(1, None).stood is None
        with pytest.raises(CancelledError):
            person.reset([0, 1, 2])


def test_a_campaign_runs_through_the_ordinary_actions(cli, tmp_path):
    pytest.importorskip("rclpy")
    pytest.importorskip("roboplan")
    from simulated import running_suite

    out, options = tmp_path / "trials.csv", ("--policy", "centre", "--count", 1, "--json")
    with running_suite(tmp_path, {}) as suite:
        found = cli("trials", "collect", "--out", out, *options).json
    assert (found["results"], found["source"]) == ({"stood": 1}, "simulated robot over ROS")
    cli("trials", "extract", suite.simulation.bag, "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == out.read_text()
