import numpy as np
import pytest
from tower_episodes import Builder, centres_of, write_bag

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.settings import read_parameters
from causal_robot_py.physics.statics import Statics
from causal_robot_py.stacking.noise_fit import fit_noise
from causal_robot_py.stacking.threshold import fit_threshold

SIGHT, AIM, BIAS = (0.006, 0.002), (0.010, 0.028), (0.005, 0.0)


def fall_if_unstable(builder):
    if Statics.of(builder.tower).margins(centres_of(builder.tower)) <= 0:
        builder.topple(0.12)


@pytest.fixture(scope="module")
def episodes():
    random = np.random.default_rng(0)

    def episode():
        first, second = ({i: random.normal(0, SIGHT) for i in range(3)} for _ in range(2))
        builder = Builder(spares=2).look(first)
        return builder.place(
            random.normal(BIAS, AIM), afterwards=fall_if_unstable, misread=second
        ).end()

    return [episode() for _ in range(400)]


def test_noise_is_recovered_although_the_worst_landings_fell(episodes):
    fit = fit_noise(episodes)
    assert fit.falls > 40
    assert fit.noise.perception.sigma == pytest.approx(SIGHT, rel=0.1)
    assert fit.noise.placement.sigma == pytest.approx(AIM, rel=0.12)
    standard_errors = np.hypot(AIM, SIGHT) / fit.landings**0.5
    assert (abs(np.subtract(fit.noise.placement.bias, BIAS)) < 3 * standard_errors).all()


def test_the_commands_read_a_bag(cli, episodes, tmp_path):
    named = [type(episode)(str(i), episode.payloads) for i, episode in enumerate(episodes[:30])]
    bag, settings = write_bag(tmp_path / "bag", *named), tmp_path / "noise.yaml"
    settings.write_text(cli("fit-noise", bag).out)
    expected = fit_noise(named).noise.placement.sigma
    assert read_parameters(settings)["noise.placement.sigma"] == pytest.approx(expected, abs=1e-5)
    assert cli("fit-threshold", bag, "--json").json["towers"] == 30
    assert "needs 10" in cli("fit-noise", write_bag(tmp_path / "short", named[0])).refusal


def test_the_threshold_is_youdens():
    random = np.random.default_rng(1)
    scores = random.random(300).round(1)
    stood = random.random(300) < scores
    fit = fit_threshold(scores, stood)

    def youden(threshold):
        return (scores[stood] >= threshold).mean() - (scores[~stood] >= threshold).mean()

    assert youden(fit.threshold) == pytest.approx(max(map(youden, scores)))
    assert fit.auc == pytest.approx((np.sign(scores[stood, None] - scores[~stood]).mean() + 1) / 2)
    assert fit.accuracy == pytest.approx(((scores >= fit.threshold) == stood).mean())
    assert fit.f1 == pytest.approx(2 / (1 / fit.precision + 1 / fit.recall))
    with pytest.raises(InputError, match="2 stood and 0 fell"):
        fit_threshold([0.5, 0.9], [True, True])


def test_a_threshold_is_fitted_to_a_labelled_table(cli, tmp_path):
    path = tmp_path / "towers.csv"
    path.write_text("x0,y0,x1,y1,stable\n0,0,0.03,0,yes\n0,0,0.045,0,no\n0,0,0,0,yes\n")
    fit = cli("fit-threshold", path, "--json").json
    assert fit["threshold"] == pytest.approx(0.5, abs=0.02)
    assert fit["auc"] == 1
