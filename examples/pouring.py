"""A robot pours a drink, and sometimes spills it. What was to blame?

Run it with `python examples/pouring.py`, or load it by the name `examples/pouring.py:model`.
"""

import pyro
import pyro.distributions as dist
import torch

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import responsibility
from causal_robot_py.causal.effects import average_effect
from causal_robot_py.causal.model import CausalModel

RIM_RADIUS = torch.tensor([0.025, 0.035, 0.045])  # A glass, a cup and a mug, in metres.


def model():
    vessel = pyro.sample("vessel", dist.Categorical(torch.tensor([0.3, 0.4, 0.3])))
    glare = pyro.sample("glare", dist.Bernoulli(0.2))
    # A busy room confounds: it hurries the robot, and gets its table bumped.
    busy = pyro.sample("busy", dist.Bernoulli(0.3))
    fast = pyro.sample("fast", dist.Bernoulli(0.1 + 0.7 * busy))
    bumped = pyro.sample("bumped", dist.Bernoulli(0.01 + 0.14 * busy))

    blur = 0.004 + 0.010 * glare
    sight_error = pyro.sample("sight_error", dist.Normal(torch.zeros(2), blur[..., None]))
    tremor = pyro.sample("tremor", dist.Normal(torch.zeros(2), 0.003))
    miss = pyro.deterministic("miss", sight_error + tremor, event_dim=1)

    stream_radius = 0.005 + 0.012 * fast
    over_rim = miss.norm(dim=-1) + stream_radius > RIM_RADIUS[vessel]
    pyro.deterministic("spilled", over_rim | (bumped == 1))


def show(question, estimate):
    print(f"{question:<48}{estimate.value:6.3f} +- {estimate.standard_error:.3f}")


def main():
    pouring = CausalModel(model)
    fast, slow = {"fast": 1}, {"fast": 0}
    show("Spills, when seen to pour fast", abduct(pouring, fast).expect("spilled"))
    show("Spills, when made to pour fast", abduct(pouring, do=fast).expect("spilled"))
    show("Extra spills that speed causes", average_effect(abduct(pouring), "spilled", fast, slow))

    # One logged pour. Nobody noted the light, and only the sum of the two errors was measured.
    log = {"vessel": 1, "fast": 1, "bumped": 0, "miss": [0.020, -0.008], "spilled": True}
    worlds = abduct(pouring, log)
    show("There was glare", worlds.expect("glare"))
    show("It would have spilled without glare", worlds.expect("spilled", do={"glare": 0}))

    candidates = {"fast": None, "glare": None, "bumped": None, "tremor": [[0.0, 0.0]]}
    for name, degree in responsibility(worlds, "spilled", candidates).degrees.items():
        show(f"Responsibility of {name}", degree)


if __name__ == "__main__":
    main()
