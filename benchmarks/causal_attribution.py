"""Processor time and memory of responsibility, beside ChiRho's search for explanations.

    pip install chirho
    python benchmarks/causal_attribution.py

Each case has a process of its own, so peak memory is that case's, imports included. Our times
cover reading the model, abduction and the search. ChiRho's cover one vectorised run of its search
on 1,000 samples, from which it estimates; it runs only where its memory allows.
"""

import resource
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pyro
import pyro.distributions as dist
import torch

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import responsibility
from causal_robot_py.causal.model import CausalModel


def coins(count, chance=0.5):
    return [pyro.sample(f"c{i}", dist.Bernoulli(chance)) for i in range(count)]


def majority(count):
    pyro.deterministic("outcome", (sum(coins(count)) > count / 2).float(), event_dim=0)


def backups(count):
    """Each acts only if none before it did, so causes need witnesses."""
    done = 0.0
    for i, ready in enumerate(coins(count)):
        done = done + pyro.deterministic(f"acts{i}", ready * (1 - done))
    pyro.deterministic("outcome", done > 0)


def noisy_or(count):
    spared = 0.99
    for i, fault in enumerate(coins(count, 0.3)):
        spared = spared * (1 - fault * (0.2 + 0.07 * i))
    pyro.sample("outcome", dist.Bernoulli(1 - spared))


def drift(count):
    errors = [pyro.sample(f"c{i}", dist.Normal(0.0, 1.0)) for i in range(count)]
    pyro.deterministic("outcome", sum(errors).abs() > 4)


def ours(program, count, seen_true):
    names = [f"c{i}" for i in range(count)]
    seen = {} if seen_true is None else {name: i < seen_true for i, name in enumerate(names)}
    worlds = abduct(CausalModel(partial(program, count)), seen | {"outcome": 1})
    alternatives = dict.fromkeys(names, [0.0] if program is drift else None)
    result = responsibility(worlds, "outcome", alternatives)
    assert result.complete
    first = result.degrees["c0"]
    return f"{first.value:.3f} " + ("exact" if first.exact else f"+- {first.standard_error:.3f}")


def chirho(count):
    from chirho.counterfactual.handlers import MultiWorldCounterfactual
    from chirho.explainable.handlers import SearchForExplanation
    from chirho.observational.handlers import condition

    names, one = [f"c{i}" for i in range(count)], torch.tensor(1.0)
    search = SearchForExplanation(
        supports=dict.fromkeys([*names, "outcome"], dist.constraints.boolean),
        antecedents=dict.fromkeys(names, one),
        alternatives=dict.fromkeys(names, 1 - one),
        consequents={"outcome": one},
        witnesses={},
    )
    with MultiWorldCounterfactual(first_available_dim=-2), pyro.poutine.trace() as tracer:
        with search as evidence, condition(data=evidence), pyro.plate("samples", 1000, dim=-1):
            majority(count)
        tracer.trace.compute_log_prob()
    return ""


def measure(case):
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", module="chirho")
    seconds = []
    while len(seconds) < 15 and sum(seconds) < 5:
        start = time.process_time()
        answer = case()
        seconds.append(time.process_time() - start)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{1000 * statistics.median(seconds):9.1f} ms {megabytes:6.0f} MB  {answer}"


CASES = {
    "3 voters, all for": partial(ours, majority, 3, 3),
    "3 voters, ChiRho": partial(chirho, 3),
    "7 voters, all for": partial(ours, majority, 7, 7),
    "7 voters, ChiRho": partial(chirho, 7),
    "8 voters, all for": partial(ours, majority, 8, 8),
    "8 voters, ChiRho": partial(chirho, 8),
    "8 voters, votes unseen": partial(ours, majority, 8, None),
    "8 backups, all ready": partial(ours, backups, 8, 8),
    "8 faults, noisy-or, all present": partial(ours, noisy_or, 8, 8),
    "8 faults, noisy-or, unseen": partial(ours, noisy_or, 8, None),
    "8 continuous errors, unseen": partial(ours, drift, 8, None),
    "20 voters, 11 for": partial(ours, majority, 20, 11),
    "20 voters, 17 for": partial(ours, majority, 20, 17),
    "20 voters, all for": partial(ours, majority, 20, 20),
}


def main():
    for name, case in CASES.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(f"{name:<32}{process.submit(measure, case).result()}", flush=True)


if __name__ == "__main__":
    main()
