import xml.dom.minidom

import numpy as np
import pyagrum as gum
import pytest
from trial_tables import grasps, stacks, write

from causal_robot_py.causal.loading import load_model
from causal_robot_py.causal.questions import query
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.variable import Column


@pytest.fixture
def learn(cli, tmp_path):
    def run(columns, *options):
        table = write(tmp_path / "table.csv", columns)
        return cli("trials", "learn", table, "--out", tmp_path / "m.bif", "--json", *options)

    return run


def holed(count=600):
    """Never both a and b."""
    setting = np.arange(count) % 3
    lucky = np.random.default_rng(0).random(count) < np.array([0.1, 0.9, 0.9])[setting]
    return {"a": (setting == 1) * 1, "b": (setting == 2) * 1, "ok": lucky * 1}


def test_the_offsets_are_causes_and_colour_is_not(cube_model):
    assert Model.load(cube_model).network.edges == [
        ("onTop1", "onTop2"),
        *[("xOff1", "onTop1"), ("xOff1", "onTop2"), ("xOff2", "onTop2")],
        *[("yOff1", "onTop1"), ("yOff1", "onTop2"), ("yOff2", "onTop2")],
    ]


def test_other_tools_read_the_model(grasp_model):
    network = gum.loadBN(str(grasp_model))
    assert {network.variable(p).name() for p in network.parents("held")} == {"force", "surface"}
    held = network.cpt("held")
    assert held[{"force": "bin6", "surface": "wood", "held": "yes"}] == 1
    assert held[{"force": "bin6", "surface": "glass", "held": "yes"}] == 0


def test_cross_validation_finds_the_bins_that_the_cause_has(learn):
    level = np.random.default_rng(0).uniform(0, 5, 150)
    found = learn({"level": level, "ok": level.astype(int) % 2}, "--outcome", "ok").json
    assert (found["bins"], found["edges"]) == (5, [["level", "ok"]])


def test_bins_are_chosen_with_no_outcome_too(learn):
    a, b = np.random.default_rng(0).random((2, 1000))
    found = learn({"a": a, "b": b, "sum": a + b}).json
    assert found["edges"] == [["a", "sum"], ["b", "sum"]] and found["bins"] > 3


def test_bins_of_equal_count():
    values = np.random.default_rng(0).exponential(size=1000)
    variable = Column("x", values).variable(4, "count")
    assert np.bincount(variable.states(values)).tolist() == [250] * 4


def test_the_order_of_columns_changes_nothing(learn, tmp_path):
    columns = stacks(1500)
    learn(columns, "--bins", 3)
    first = (tmp_path / "m.bif").read_text()
    learn({name.upper(): columns[name] for name in reversed(columns)}, "--bins", 3)
    assert (tmp_path / "m.bif").read_text() == first


def test_numbers_with_a_typographic_minus_are_numbers(learn):
    columns = grasps(300)
    columns["force (N)"] = [f"\N{MINUS SIGN}{force}" for force in columns["force (N)"]]
    assert ["force", "held"] in learn(columns, "--outcome", "held", "--bins", 4).json["edges"]


def test_background_knowledge_binds(learn):
    known = (
        "--bins",
        5,
        "--outcome",
        "held",
        "--require",
        "shift:held",
        "--forbid",
        "surface:held",
    )
    assert learn(grasps(500), *known).json["edges"] == [["force", "held"], ["shift", "held"]]


def test_a_setting_that_was_never_seen_is_unknown(learn, cli, tmp_path):
    assert learn(holed(), "--outcome", "ok").json["unknown_settings"] == {"ok": 1}
    model = tmp_path / "m.bif"
    assert "(1, 1) 0.50000000, 0.50000000; // unknown" in model.read_text()
    table = write(tmp_path / "new.csv", {"a": [1, 1, 1, 0], "b": [1, 1, 0, 0], "ok": [1, 0, 1, 0]})
    scores = cli("trials", "evaluate", model, table, "--json").json
    assert (scores["unknown"], scores["accuracy"]) == (2, 0.5)
    assert "unknown" in cli("trials", "advise", model, "a=yes", "b=1").out
    assert query(load_model(f"{model}.py:model"), "unknown", {}, {"a": 1, "b": 1}).value == 1


def test_an_edge_that_would_leave_most_settings_unseen_is_weak():
    from causal_robot_py.trials.learn import _thinned
    from causal_robot_py.trials.network import Network
    from causal_robot_py.trials.structure import Knowledge

    a, b = np.random.default_rng(0).random((2, 300))
    ok = Column("ok", (a + b / 50 > 0.5) * 1, ("no", "yes"), flag=True)
    variables = {c.name: c.variable(15) for c in (Column("a", a), Column("b", b), ok)}
    values = {"a": a, "b": b, "ok": ok.values}
    network = Network.fit(variables, [("a", "ok"), ("b", "ok")], ["ok"], values)
    model = _thinned(network, Knowledge())
    assert (model.network.edges, model.weak_edges) == ([("a", "ok")], (("b", "ok"),))


def test_users_text_stays_text(learn, cli, tmp_path):
    columns, name = grasps(500), "<b>$x^ & größe$"
    columns[name] = columns.pop("force (N)")
    columns["surface"] = np.where(columns["surface"] == "wood", "=1+1", "table, {wet}")
    columns["=shift"] = columns.pop("surface")
    assert [name, "held"] in learn(columns, "--outcome", "held", "--bins", 5).json["edges"]
    assert gum.loadBN(str(tmp_path / "m.bif")).sizeArcs() == 2
    picture = xml.dom.minidom.parse(str(tmp_path / "m.bif.svg"))
    assert name in [text.firstChild.data for text in picture.getElementsByTagName("text")]
    cli("trials", "evaluate", tmp_path / "m.bif", tmp_path / "table.csv", "--report", tmp_path)
    assert "<b>" not in (tmp_path / "index.html").read_text()
    assert "\n'=shift,held" in (tmp_path / "graph.csv").read_text()


def test_columns_that_are_no_variables_are_left_out(learn):
    more = {"run": range(1, 501), "lab": ["A"] * 500, "id": [f"t{i}" for i in range(500)]}
    found = learn(grasps(500) | more | {"remark": ["wobbled"] + [""] * 499}, "--bins", 3).json
    assert [note.split()[0] for note in found["notes"]] == ["id", "lab", "remark", "run"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, ["--outcome", "dropped"], "no column dropped"),
        ({}, ["--outcome", "surface"], "line 2: surface must be true or false"),
        ({}, ["--bins", 1], "from 2 to 20"),
        ({}, ["--require", "held"], "CAUSE:EFFECT"),
        ({}, ["--require", "held:shift", "--require", "shift:held"], "cycle"),
        ({}, ["--outcome", "held", "--require", "held:shift"], "ruled out"),
        ({"held": ["yes"] * 20}, ["--outcome", "held"], "same in all 20 trials"),
        ({"force (N)": [0.5, 1.5, "n/a", *range(17)]}, [], "line 4: force must be a number"),
        ({"surface": ["wood", "", *["glass"] * 18]}, [], "line 3: surface is empty"),
    ],
)
def test_what_cannot_be_learned_is_named(learn, change, options, cause):
    assert cause in learn(grasps(20) | change, *options).refusal


def test_the_network_answers_causal_queries_in_its_own_units(grasp_model):
    model = load_model(f"{grasp_model}.py:model")
    assert query(model, "held", {}, {"force": 5.5}).value == pytest.approx(0.5, abs=0.04)
    slipped = {"force": 5.5, "held": 0}
    assert query(model, "surface=0", slipped, {}).value == pytest.approx(1)
    assert query(model, "held", slipped, {"force": 8.5}, counterfactual=True).value > 0.99


def test_asia_is_learned_as_pyagrum_learns_it(reference, cli, tmp_path):
    table = tmp_path / "asia.csv"
    gum.initRandom(1)
    gum.generateSample(
        gum.loadBN(str(reference / "networks" / "asia.bif")), 20_000, str(table), with_labels=True
    )
    learner = gum.BNLearner(str(table))
    own = learner.usePC().learnBN()
    edges = cli("trials", "learn", table, "--out", tmp_path / "m", "--json").json["edges"]
    assert {frozenset(edge) for edge in edges} == {
        frozenset(own.variable(end).name() for end in arc) for arc in own.arcs()
    }
