import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from causal_models import RandomNetwork, ballots, coin, majority, near, normal
from scipy.stats import norm

from causal_robot_py.causal import effects
from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.errors import ImpossibleEvidenceError, TooFewSamplesError
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.model import CausalModel

TREATED, UNTREATED = {"x": 1}, {"x": 0}


def exactly(value):
    return Estimate(pytest.approx(value), 0, exact=True)


def confounded():
    z = coin("z", 0.4)
    x = coin("x", 0.2 + 0.6 * z)
    coin("y", 0.1 + 0.2 * x + 0.3 * z + 0.3 * x * z)


def test_seeing_is_not_doing():
    model = CausalModel(confounded)
    assert abduct(model, TREATED).expect("y") == exactly((0.32 * 0.9 + 0.12 * 0.3) / 0.44)
    assert abduct(model, do=TREATED).expect("y") == exactly(0.4 * 0.9 + 0.6 * 0.3)
    assert abduct(model, do=TREATED).expect("z") == exactly(0.4)
    assert abduct(model, {"y": 1}, do=TREATED).expect("z") == exactly(0.36 / 0.54)


def test_effects_and_probabilities_of_causation():
    model = CausalModel(confounded)
    worlds, arms, y = abduct(model), (TREATED, UNTREATED), {"y": 1}
    assert effects.average_effect(worlds, "y", *arms) == exactly(0.4 * 0.5 + 0.6 * 0.2)
    assert effects.average_effect(abduct(model, {"z": 1}), "y", *arms) == exactly(0.5)
    helped = 0.32 * 0.5 + 0.12 * 0.2
    assert effects.effect_on_treated(worlds, "y", *arms) == exactly(helped / 0.44)
    pn, ps = effects.necessity(worlds, y, *arms), effects.sufficiency(worlds, y, *arms)
    assert pn == exactly(helped / 0.324)
    assert ps == exactly((0.08 * 0.5 + 0.48 * 0.2) / 0.48)
    pns = effects.necessity_and_sufficiency(worlds, y, *arms)
    assert pns == exactly(0.324 * pn.value + 0.48 * ps.value)


def test_sampled_probabilities_of_causation():
    def threshold():
        pyro.deterministic("y", normal("force", coin("x")) > 0.8)

    worlds, arms, y = abduct(CausalModel(threshold)), (TREATED, UNTREATED), {"y": True}
    helped = norm.cdf(0.8) - norm.cdf(-0.2)
    assert near(effects.necessity_and_sufficiency(worlds, y, *arms), helped)
    assert near(effects.necessity(worlds, y, *arms), helped / norm.sf(-0.2))
    assert near(effects.sufficiency(worlds, y, *arms), helped / norm.cdf(0.8))
    assert near(effects.average_effect(worlds, "y", *arms), helped)


def test_a_condition_that_never_holds_is_no_number():
    def always():
        x = coin("x")
        pyro.deterministic("sure", x >= 0)
        pyro.deterministic("nearly", normal("force", x) > -3.5)

    worlds = abduct(CausalModel(always))
    with pytest.raises(ImpossibleEvidenceError):
        effects.sufficiency(worlds, {"sure": True}, TREATED, UNTREATED)
    with pytest.raises(TooFewSamplesError):
        effects.sufficiency(worlds, {"nearly": True}, TREATED, UNTREATED)
    with pytest.raises(ImpossibleEvidenceError, match="cannot be both"):
        effects.effect_on_treated(abduct(worlds.model, UNTREATED), "sure", TREATED, UNTREATED)


@pytest.mark.parametrize("seed", range(12))
def test_categorical_counterfactuals_match_brute_force(seed):
    network = RandomNetwork(seed, 4, noisy=True)
    first, second, third, last = network.names
    evidence, do = {last: 1, third: seed % 2}, {[first, second][seed % 3 % 2]: 1}
    chances = np.zeros(network.levels[last])
    for noise, chance in network.every_noise():
        if evidence.items() <= network.solve(noise, {}).items():
            chances[network.solve(noise, do)[last]] += chance
    worlds = abduct(network.model, evidence)
    for value, chance in enumerate(chances / chances.sum()):
        assert worlds.probability({last: value}, do) == exactly(chance)
        assert near(worlds.draw(4000).probability({last: value}, do), chance) or chance < 1e-3


@pytest.mark.parametrize(
    ("family", "seen", "imagined"),
    [
        (lambda x: dist.Normal(x, 1 + x), 0.5, 2.0),
        (lambda x: dist.Uniform(x, 1 + 3 * x), 0.25, 1.75),
        (lambda x: dist.Exponential(1 + x), 3.0, 1.5),
        (lambda x: dist.Gamma(2.0, 1 + x), 3.0, 1.5),
        (lambda x: dist.Beta(1 + x, 1.0), 0.25, 0.5),
        (lambda x: dist.LogNormal(x, 0.5), 2.0, 2 * np.e),
        (lambda x: dist.Laplace(x, 1 + x), -1.0, -1.0),
        (lambda x: dist.Cauchy(x, 1 + x), 2.0, 5.0),
        (lambda x: dist.StudentT(3.0, x, 1 + x), 2.0, 5.0),
        (lambda x: dist.HalfNormal(1 + x), 0.7, 1.4),
        (lambda x: dist.Weibull(1 + x, 2.0), 0.7, 1.4),
    ],
)
def test_a_continuous_draw_keeps_its_quantile(family, seen, imagined):
    model = CausalModel(lambda: pyro.sample("y", family(coin("x").float())))
    assert abduct(model, {"x": 0, "y": seen}).expect("y", TREATED) == exactly(imagined)
    densities = family(torch.tensor([0.0, 1.0])).log_prob
    if family(torch.tensor(1.0)).support.check(torch.tensor(seen)):
        posterior = densities(torch.tensor(seen)).softmax(0)[1].item()
        assert abduct(model, {"y": seen}).expect("x").value == pytest.approx(posterior, rel=1e-5)


def test_a_correlated_draw_keeps_its_whitened_noise():
    covariance = torch.tensor([[2.0, 1.0], [1.0, 3.0]])

    def program():
        x = coin("x").float()
        spread = covariance * (1 + 3 * x)[..., None, None]
        pyro.sample("y", dist.MultivariateNormal(torch.zeros(2), spread))

    model, seen = CausalModel(program), torch.tensor([1.0, -2.0])
    _, (values,) = abduct(model, {"x": 0, "y": seen}).simulate(TREATED)
    assert values["y"] == pytest.approx(np.array([[2.0, -4.0]]))
    both = dist.MultivariateNormal(torch.zeros(2), torch.stack([covariance, 4 * covariance]))
    posterior = both.log_prob(seen).softmax(0)[1].item()
    assert abduct(model, {"y": seen}).expect("x").value == pytest.approx(posterior, rel=1e-5)


def test_counts_keep_their_place_in_the_distribution():
    def program():
        x = coin("x")
        pyro.sample("hits", dist.Binomial(2, 0.5 + 0.25 * x))
        pyro.sample("faults", dist.Poisson(1 + x))

    worlds = abduct(CausalModel(program), {"x": 0, "hits": 0})
    assert worlds.expect("hits", TREATED) == exactly(0.75)
    worlds = abduct(worlds.model, {"x": 0, "faults": 0})
    assert near(worlds.probability({"faults": 0}, TREATED), np.exp(-1))


def test_a_vector_of_coins_is_enumerated():
    def program():
        x = coin("x")
        with pyro.plate("fingers", 3):
            slipped = coin("slipped", torch.tensor([0.1, 0.2, 0.3]) * (1 + x[..., None]))
        pyro.deterministic("dropped", slipped.sum(-1) >= 2)

    worlds = abduct(CausalModel(program), {"x": 0, "slipped": [1, 0, 0]})
    assert worlds.expect("dropped", TREATED) == exactly(1 - (0.6 / 0.8) * (0.4 / 0.7))


def test_a_sweep_is_each_intervention_in_turn():
    model = CausalModel(lambda: pyro.deterministic("y", normal("force", normal("x")) > 0))
    worlds = abduct(model, {"y": False})
    one_by_one = [worlds.expect("y", {"x": x}).value for x in (-1, 0, 2)]
    assert [each.value for each in worlds.sweep("y", "x", [-1, 0, 2])] == pytest.approx(one_by_one)


def test_too_many_cells_are_sampled_instead():
    model = majority(21)
    assert near(abduct(model).expect("win"), 0.5)
    assert abduct(model, ballots(11, 6)).expect("win") == exactly(0.5 + 126 / 1024)
