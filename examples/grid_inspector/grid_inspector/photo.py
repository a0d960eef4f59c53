"""The package's own causal model, which the explainer loads by name."""

import pyro
import pyro.distributions as dist


def model():
    dusty = pyro.sample("dusty", dist.Bernoulli(0.3))
    shaking = pyro.sample("shaking", dist.Bernoulli(0.2))
    pyro.deterministic("blurred", dusty + shaking > 0)
