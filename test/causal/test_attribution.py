import ast
import json
import math

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from causal_models import RandomNetwork, ballots, coin, degree, majority, near, normal
from scipy.stats import norm

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import actual_causes, responsibility
from causal_robot_py.causal.changes import likeliest_changes
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.core.errors import InputError

OFFSETS = [-0.04, -0.02, 0.0, 0.02, 0.04]


def values(degrees):
    return {name: estimate.value for name, estimate in degrees.items()}


def one_cube_on_another():
    x, y = (pyro.sample(axis, dist.Uniform(-0.05, 0.05)) for axis in "xy")
    pyro.deterministic("stable", (x.abs() < 0.0375) & (y.abs() < 0.0375))


@pytest.mark.parametrize(
    ("x", "y", "stable", "table_6_1", "table_6_2", "table_6_3"),
    [
        (-0.04, -0.04, False, [0, 0], ["xy"], [0.5, 0.5]),
        (-0.04, -0.02, False, [1, 0], ["x", "xy"], [1, 0]),
        (-0.04, 0.0, False, [1, 0], ["x", "xy"], [1, 0]),
        (-0.02, -0.04, False, [0, 1], ["y", "xy"], [0, 1]),
        (-0.02, -0.02, True, [1, 1], ["x", "y", "xy"], [1, 1]),
        (-0.02, 0.0, True, [1, 1], ["x", "y", "xy"], [1, 1]),
    ],
)
def test_the_tables_of_the_thesis(x, y, stable, table_6_1, table_6_2, table_6_3):
    worlds = abduct(CausalModel(one_cube_on_another), {"x": x, "y": y, "stable": stable})
    question = worlds, "stable", {"x": OFFSETS, "y": OFFSETS}
    singles = sorted(likeliest_changes(*question, max_size=1), key=lambda each: each.variables)
    assert [change.probability.value for change in singles] == table_6_1
    certain = [each for each in likeliest_changes(*question) if each.probability.value == 1]
    assert ["".join(change.variables) for change in certain] == table_6_2
    degrees = responsibility(*question).degrees
    assert list(values(degrees).values()) == table_6_3
    assert all(estimate.exact for estimate in degrees.values())


def textbook_model(case):
    def program():
        known = {name: coin(name) for name in case["context"]}
        for name, text in case["equations"].items():
            known[name] = pyro.deterministic(name, evaluate(ast.parse(text).body[0].value, known))

    return CausalModel(program)


def evaluate(node, known):
    match node:
        case ast.Name(name):
            return known[name]
        case ast.Constant(number):
            return number
        case ast.UnaryOp(ast.Not(), operand):
            return 1 - evaluate(operand, known)
        case ast.BoolOp(operator, operands):
            parts = torch.stack([evaluate(operand, known) for operand in operands])
            return parts.amin(0) if isinstance(operator, ast.And) else parts.amax(0)
        case ast.BinOp(left, ast.Add(), right):
            return evaluate(left, known) + evaluate(right, known)
        case ast.Call(ast.Name("int"), [ast.Compare(left, [ast.GtE()], [right])]):
            return (evaluate(left, known) >= evaluate(right, known)).double()
    raise NotImplementedError(ast.dump(node))


def test_the_textbook_cases(reference):
    cases = json.loads((reference / "causes" / "cases.json").read_text())
    assert len(cases) >= 11
    for case in cases:
        (outcome,) = case["effect"]
        names = [name for name in case["actual"] if name != outcome]
        question = abduct(textbook_model(case), case["actual"]), outcome, names
        expected = set(map(frozenset, case["causes_modified_hp"]))
        found = actual_causes(*question)
        assert found.complete
        assert {frozenset(cause.variables) for cause in found.causes} == expected, case["name"]
        degrees = values(responsibility(*question).degrees)
        assert degrees == {name: degree(name, expected) for name in names}, case["name"]
        singles = likeliest_changes(*question, max_size=1)
        but_for = [change.variables[0] for change in singles if change.probability.value]
        assert but_for == case["but_for"], case["name"]


def rocks():
    suzy, billy = coin("suzy"), coin("billy")
    suzy_hits = pyro.deterministic("suzy_hits", suzy)
    billy_hits = pyro.deterministic("billy_hits", billy * (1 - suzy_hits))
    pyro.deterministic("shattered", suzy_hits + billy_hits > 0)


def test_a_witness_is_named_and_not_counted():
    question = abduct(CausalModel(rocks), {"suzy": 1, "billy": 1}), "shattered", ["suzy", "billy"]
    (cause,) = actual_causes(*question).causes
    assert (cause.variables, cause.alternatives) == (("suzy",), (0,))
    assert (cause.witnesses, cause.probability.value) == (("billy_hits",), 1)
    assert values(responsibility(*question).degrees) == {"suzy": 1, "billy": 0}
    assert values(responsibility(*question, witnesses=[]).degrees) == {"suzy": 0.5, "billy": 0.5}


@pytest.mark.parametrize("seed", range(72))
def test_causes_match_brute_force(seed):
    size = 4 + seed // 8
    network = RandomNetwork(seed, size, ternary=0.25 if size < 11 else 0.1)
    *names, outcome = network.names
    candidates = names if seed % 2 else names[: 2 * size // 3]
    noise = network.noise_of_context()
    expected, actual = network.causes(noise, candidates), network.solve(noise, {})
    alternatives = {name: range(network.levels[name]) for name in candidates}
    question = abduct(network.model, network.context), outcome, alternatives
    causes = actual_causes(*question).causes
    assert {frozenset(cause.variables) for cause in causes} == expected
    for cause in causes:
        do = dict(zip(cause.variables, cause.alternatives, strict=True))
        held = {name: actual[name] for name in cause.witnesses}
        assert network.solve(noise, do | held)[outcome] != actual[outcome]
    degrees = values(responsibility(*question).degrees)
    assert degrees == {name: degree(name, expected) for name in candidates}


@pytest.mark.parametrize("seed", range(8))
def test_expected_responsibility_matches_brute_force(seed):
    network = RandomNetwork(seed, 4, noisy=True, ternary=0.15)
    *names, outcome = network.names
    evidence = {outcome: 1, names[seed % 3]: 0}
    total, sums = 0, np.zeros(len(names))
    for noise, chance in network.every_noise():
        if evidence.items() <= network.solve(noise, {}).items():
            causes = network.causes(noise, names)
            total += chance
            sums += [chance * degree(name, causes) for name in names]
    degrees = responsibility(abduct(network.model, evidence), outcome, names).degrees
    assert all(estimate.exact for estimate in degrees.values())
    assert list(values(degrees).values()) == pytest.approx(sums / total)


def test_small_batches_give_the_same_causes():
    network = RandomNetwork(2, 9)
    question = abduct(network.model), network.names[-1], network.names[:-1]
    expected = responsibility(*question)
    network.model.batch_size = 97
    assert responsibility(*question) == expected
    assert any(0 < estimate.value < 1 for estimate in expected.degrees.values())


def test_expected_responsibility_over_sampled_worlds():
    def two_faults():
        pyro.deterministic("failed", (normal("a") > 0) | (normal("b") > 1))

    worlds = abduct(CausalModel(two_faults), {"failed": True})
    question = worlds, "failed", {"a": [-1.0], "b": [-1.0]}
    a, b = 0.5, norm.sf(1)
    failed = a + b - a * b
    degrees = responsibility(*question, max_worlds=2000).degrees
    assert near(degrees["a"], (a * (1 - b) + a * b / 2) / failed)
    assert near(degrees["b"], (b * (1 - a) + a * b / 2) / failed)
    causes = actual_causes(*question).causes
    assert causes[0].variables == ("a",)
    assert near(causes[0].probability, a * (1 - b) / failed)
    assert near(likeliest_changes(*question, max_size=1)[1].probability, b * (1 - a) / failed)


def test_vectors_are_causes_with_vector_alternatives():
    def landing():
        aim = pyro.deterministic("aim", torch.tensor([0.5, 0.0]))
        slip = normal("slip", torch.zeros(2))
        landed = pyro.deterministic("landed", aim + slip)
        coin("unrelated")
        pyro.deterministic("missed", landed.norm(dim=-1) > 1)

    worlds = abduct(CausalModel(landing), {"landed": [0.5, 1.5]})
    candidates = {"aim": [[0.5, 0.0], [0.0, 0.0]], "slip": [[0.0, 0.0]], "unrelated": None}
    degrees = responsibility(worlds, "missed", candidates).degrees
    assert values(degrees) == {"aim": 0, "slip": 1, "unrelated": 0}
    assert degrees["slip"].exact
    assert actual_causes(worlds, "missed", candidates).causes[0].alternatives == ([0.0, 0.0],)
    assert actual_causes(worlds, "missed", ["unrelated"]).causes == []


@pytest.mark.parametrize(("in_favour", "expected"), [(11, 1), (14, 1 / 4), (20, 1 / 10)])
def test_twenty_voters_are_exact(in_favour, expected):
    votes = ballots(20, in_favour)
    result = responsibility(abduct(majority(20), votes), "win", list(votes))
    assert result.complete
    assert result.upper_bounds == result.degrees
    assert values(result.degrees) == {name: vote * expected for name, vote in votes.items()}


def test_a_search_that_stops_early_gives_bounds():
    votes = ballots(12, 12)
    question = abduct(majority(12), votes), "win", list(votes)
    result = responsibility(*question, budget=12 + 66 + 220)
    assert not result.complete
    assert not result.degrees["v0"].exact
    assert (result.degrees["v0"].value, result.upper_bounds["v0"].value) == (0, 1 / 4)
    assert not actual_causes(*question, budget=300).complete
    assert len(actual_causes(*question).causes) == math.comb(12, 6)


@pytest.mark.parametrize("budget", [1, 40, 150, 600])
def test_bounds_hold_the_truth(budget):
    network = RandomNetwork(2, 9)
    question = abduct(network.model), network.names[-1], network.names[:-1]
    bounded = responsibility(*question, budget=budget)
    for name, truth in values(responsibility(*question).degrees).items():
        assert bounded.degrees[name].value <= truth <= bounded.upper_bounds[name].value


def test_default_alternatives_include_values_too_rare_to_meet():
    def alarms():
        count = pyro.deterministic("count", sum(coin(f"s{i}", 1e-4) for i in range(3)))
        pyro.deterministic("halt", count == 3)

    worlds = abduct(CausalModel(alarms), {"count": 0})
    assert actual_causes(worlds, "halt", ["count"]).causes[0].alternatives == (3,)


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        (["x"], "'x' has no small, finite set of values"),
        (["z"], "no variable 'z'; it has x, y, stable"),
        (["stable"], "its own cause"),
        ([], "number of candidate causes"),
        ({"x": []}, "number of alternatives of 'x'"),
        ({"x": 0.0}, "must be a list"),
        ({"x": [[0.0, 0.0]]}, "has shape"),
    ],
)
def test_bad_candidates_are_refused(candidates, message):
    with pytest.raises(InputError, match=message):
        responsibility(abduct(CausalModel(one_cube_on_another)), "stable", candidates)


def test_too_many_settings_are_refused():
    votes = ballots(20, 20)
    with pytest.raises(InputError, match="smaller max_size"):
        likeliest_changes(abduct(majority(20), votes), "win", list(votes))
