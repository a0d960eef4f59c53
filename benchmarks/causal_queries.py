"""Processor time of a counterfactual query, beside ChiRho and Pyro's serial Importance.

    pip install chirho
    python benchmarks/causal_queries.py

A joint error grows along a chain, and the tip is seen 1.0 off. Where would it be, had the first
link been true? Each library weighs the same number of samples, except that Importance's time is
scaled up from 300. Each is given the model in the form that it needs.
"""

import logging
import statistics
import time
from functools import partial

import pyro
import pyro.distributions as dist
import torch
from chirho.counterfactual.handlers import MultiWorldCounterfactual
from chirho.indexed.ops import IndexSet, gather
from chirho.interventional.handlers import do

from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.questions import query

SEEN, BLUR = 1.0, 0.5
SERIAL_SAMPLES = 300


def chain(links):
    position = 0.0
    for link in range(links):
        position = pyro.sample(f"x{link}", dist.Normal(position, 1.0))
    pyro.sample("seen", dist.Normal(position, BLUR))


def chain_with_noise_apart(links):
    position = 0.0
    for link in range(links):
        noise = pyro.sample(f"u{link}", dist.Normal(0.0, 1.0))
        position = pyro.deterministic(f"x{link}", position + noise, event_dim=0)
    return position


def ours(model, links, samples):
    facts = {"seen": SEEN}, {"x0": 0.0}
    return query(model, f"x{links - 1}", *facts, counterfactual=True, samples=samples).value


def chirho(links, samples):
    with MultiWorldCounterfactual(first_available_dim=-2), do(actions={"x0": torch.tensor(0.0)}):
        with pyro.plate("samples", samples, dim=-1):
            tip = chain_with_noise_apart(links)
        real, imagined = (gather(tip, IndexSet(x0={world})).flatten() for world in (0, 1))
    weights = dist.Normal(real, BLUR).log_prob(torch.tensor(SEEN)).softmax(0)
    return float(weights @ imagined)


def importance(links, samples):
    def observed():
        tip = chain_with_noise_apart(links)
        pyro.sample("seen", dist.Normal(tip, BLUR), obs=torch.tensor(SEEN))

    posterior = pyro.infer.Importance(observed, num_samples=samples).run()
    twin = pyro.do(chain_with_noise_apart, {"x0": torch.tensor(0.0)})
    tips = [pyro.poutine.replay(twin, trace)(links) for trace in posterior.exec_traces]
    return float(posterior.get_normalized_weights() @ torch.stack(tips))


def timed(function, repeats=15):
    answer, seconds = function(), []
    for _ in range(repeats):
        start = time.process_time()
        function()
        seconds.append(time.process_time() - start)
    return 1000 * statistics.median(seconds), answer


def main():
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)
    print(
        "links  samples   truth | ours ms  answer | ChiRho ms  answer | Importance ms | set-up ms"
    )
    for links, samples in [(3, 1000), (3, 10_000), (30, 10_000), (10, 500_000)]:
        set_up, model = timed(partial(CausalModel, partial(chain, links)))
        mine = timed(partial(ours, model, links, samples))
        peer = timed(partial(chirho, links, samples))
        serial, _ = timed(partial(importance, links, SERIAL_SAMPLES), repeats=1)
        print(
            f"{links:5} {samples:8} {SEEN * (links - 1) / (links + BLUR**2):7.3f} |"
            f"{mine[0]:8.1f} {mine[1]:7.3f} |{peer[0]:10.1f} {peer[1]:7.3f} |"
            f"{serial * samples / SERIAL_SAMPLES:14.0f} |{set_up:10.1f}"
        )


if __name__ == "__main__":
    main()
