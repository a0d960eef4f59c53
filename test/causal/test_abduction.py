import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from causal_models import coin, near, normal
from scipy import integrate
from scipy.stats import norm

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.errors import (
    ImpossibleEvidenceError,
    TooFewSamplesError,
    UnsolvableEvidenceError,
)
from causal_robot_py.causal.model import CausalModel


def equation(function):
    """A model whose last variable is z."""
    return CausalModel(lambda: pyro.deterministic("z", function()))


def test_evidence_on_a_discrete_equation_reaches_its_parents():
    worlds = abduct(equation(lambda: coin("a", 0.1) + coin("b", 0.5) > 0), {"z": True})
    assert worlds.expect("a").value == pytest.approx(0.1 / 0.55)
    assert worlds.expect("a").exact


def test_a_rare_fault_in_single_precision_is_found():
    model = equation(lambda: 0.3 * pyro.sample("fault", dist.Bernoulli(1e-12)))
    assert abduct(model, {"z": 0.3}).expect("fault").value == 1


@pytest.mark.parametrize("dtype", [torch.bool, torch.int64, torch.float32])
def test_evidence_on_a_threshold_is_met_by_rejection(dtype):
    worlds = abduct(equation(lambda: (normal("s") > 0).to(dtype)), {"z": 1})
    assert near(worlds.expect("s"), np.sqrt(2 / np.pi))


@pytest.mark.parametrize("scale", [1e-3, 0.5, 30.0])
def test_a_sum_is_solved_whichever_term_is_wider(scale):
    worlds = abduct(equation(lambda: normal("s") + normal("w", scale=scale)), {"z": 1.2})
    assert near(worlds.expect("s"), 1.2 / (1 + scale**2))
    assert worlds.effective_samples > 5000
    _, (real, quiet) = worlds.simulate({}, {"w": 0.0})
    assert real["s"] + real["w"] == pytest.approx(1.2, abs=1e-4)
    assert quiet["z"] == pytest.approx(real["s"], abs=1e-5)


def test_the_jacobian_tells_two_gains_apart():
    model = equation(lambda: (1 + 4 * coin("loud")) * normal("w"))
    loud = abduct(model, {"z": 1.0}).expect("loud")
    assert loud.exact
    assert loud.value == pytest.approx(norm.pdf(1, 0, 5) / (norm.pdf(1, 0, 5) + norm.pdf(1)))


def test_a_jacobian_that_differs_in_every_world():
    worlds = abduct(equation(lambda: normal("s").exp() * normal("w")), {"z": 2.0})

    def moment(power):
        return integrate.quad(lambda s: s**power * norm.pdf(s) * norm.pdf(2, 0, np.exp(s)), -9, 9)[
            0
        ]

    assert near(worlds.expect("s"), moment(1) / moment(0))


def test_equations_that_share_noise_are_solved_together():
    def program():
        a, b = normal("a"), normal("b")
        pyro.deterministic("sum", a + b)
        pyro.deterministic("difference", a - b)

    a = abduct(CausalModel(program), {"sum": 3.0, "difference": 1.0}).expect("a")
    assert (a.value, a.exact) == (pytest.approx(2, rel=1e-5), True)


def test_a_draw_that_is_the_slope_of_another():
    def program():
        a, b = normal("a", 2.0), normal("b", 2.0)
        pyro.deterministic("first", a + normal("v", scale=0.5))
        pyro.deterministic("second", a * b + normal("w"))

    a, b = np.meshgrid(*[np.linspace(-4, 8, 400)] * 2)
    density = norm.pdf(a, 2) * norm.pdf(b, 2) * norm.pdf(2.5, a, 0.5) * norm.pdf(3, a * b)
    worlds = abduct(CausalModel(program), {"first": 2.5, "second": 3.0})
    assert near(worlds.expect("b"), np.average(b, weights=density))


def test_a_chain_of_readings_matches_the_gaussian_posterior():
    def program():
        position = 0.0
        for step in range(5):
            position = normal(f"position{step}", position)
            pyro.deterministic(f"seen{step}", position + normal(f"error{step}", scale=0.2))

    seen = np.array([0.3, 1.5, 1.0, -0.4, 0.2])
    prior = np.minimum.outer(np.arange(1, 6), np.arange(1, 6))
    posterior = prior @ np.linalg.solve(prior + 0.04 * np.eye(5), seen)
    worlds = abduct(CausalModel(program), {f"seen{i}": value for i, value in enumerate(seen)})
    assert all(near(worlds.expect(f"position{i}"), mean) for i, mean in enumerate(posterior))


def test_one_component_of_a_correlated_vector_is_solved():
    pair = dist.MultivariateNormal(torch.zeros(2), torch.tensor([[1.0, 0.8], [0.8, 1.0]]))
    for axis in (0, 1):
        model = equation(lambda axis=axis: pyro.sample("s", pair)[..., axis])
        worlds, (values,) = abduct(model, {"z": 1.5}).simulate({})
        assert near(worlds.means(values["s"])[1 - axis], 1.2)


def test_a_vector_with_one_noiseless_axis():
    model = equation(lambda: 1 + torch.tensor([0.1, 0.0]) * normal("w", torch.zeros(2)))
    worlds, (values,) = abduct(model, {"z": [1.2, 1.0]}).simulate({})
    assert values["w"][:, 0] == pytest.approx(2, rel=1e-4)
    assert near(worlds.means(values["w"])[1], 0)
    with pytest.raises((ImpossibleEvidenceError, TooFewSamplesError)):
        abduct(model, {"z": [1.2, 1.1]})


def test_bounded_noise_rules_out_only_what_it_cannot_reach():
    model = equation(lambda: pyro.sample("w", dist.Uniform(0.0, 1.0)) + 2 * coin("jump"))
    assert abduct(model, {"z": 0.5}).expect("jump").value == 0
    assert abduct(model, {"z": 2.5}).expect("jump").value == 1
    with pytest.raises(ImpossibleEvidenceError):
        abduct(model, {"z": 1.5})


def test_an_equation_in_numpy_is_solved():
    model = equation(lambda: torch.from_numpy(np.sin(normal("s").numpy()) + normal("w").numpy()))
    _, (values,) = abduct(model, {"z": 0.4}).simulate({})
    assert np.sin(values["s"]) + values["w"] == pytest.approx(0.4, abs=1e-4)


@pytest.mark.parametrize(
    "function",
    [
        lambda: normal("w") ** 2,
        lambda: (normal("s") + normal("w")).abs(),
        lambda: torch.where(coin("glitch") == 1, normal("s"), normal("w")),
        lambda: normal("w") * coin("alive", 0.999),
        lambda: normal("w").clamp(max=3.0) - 4,
    ],
)
def test_what_cannot_be_solved_is_refused_by_name(function):
    with pytest.raises(UnsolvableEvidenceError, match="'z'"):
        abduct(equation(function), {"z": 0.5})


def test_a_replayed_world_repeats_its_evidence_on_a_boundary():
    model = equation(lambda: normal("x", normal("s"), 0.37) > 0)
    assert abduct(model, {"x": 0.0}).expect("z").value == 0


def mixed():
    a = coin("a")
    pyro.deterministic("copy", a)
    pyro.sample("share", dist.Uniform(0.0, 1.0))
    pyro.deterministic("high", normal("level", a) > 4.5)
    normal("reading", normal("hidden"), 1e-4)


@pytest.mark.parametrize(
    ("evidence", "do"),
    [
        ({"a": 1, "copy": 0}, {}),
        ({"a": 1, "copy": 0, "high": False}, {}),
        ({"a": 0.5}, {}),
        ({"high": 2}, {}),
        ({"share": 1.5}, {}),
        ({"reading": 1e30}, {}),
        ({"a": 1}, {"a": 0}),
        ({"level": 0.0, "high": True}, {}),
    ],
)
def test_impossible_evidence_is_an_error(evidence, do):
    with pytest.raises(ImpossibleEvidenceError, match="impossible"):
        abduct(CausalModel(mixed), evidence, do=do)


@pytest.mark.parametrize("evidence", [{"high": True}, {"high": True, "a": 0}, {"reading": 0.3}])
def test_rare_evidence_is_a_different_error(evidence):
    with pytest.raises(TooFewSamplesError):
        abduct(CausalModel(mixed), evidence)


@pytest.mark.parametrize("thinned", [False, True])
def test_standard_errors_are_honest(thinned):
    model = CausalModel(lambda: normal("reading", normal("s"), 0.5))
    scores = []
    for seed in range(200):
        worlds = abduct(model, {"reading": 1.5}, samples=1000, seed=seed)
        estimate = (worlds.draw(256) if thinned else worlds).expect("s")
        scores.append((estimate.value - 1.2) / estimate.standard_error)
    assert abs(np.mean(scores)) < 0.25
    assert 0.8 < np.std(scores) < 1.15
