"""A learned network as a model that `inference` can observe, intervene on and imagine otherwise."""

from collections.abc import Callable
from pathlib import Path

import pyro
import pyro.distributions as dist
import torch

from causal_robot_py.trials.model import Model
from causal_robot_py.trials.structure import causes_first
from causal_robot_py.trials.variable import Variable


def pyro_program(path: Path) -> Callable[[], None]:
    """Numbers keep their units, and a label is its place in the variable's list.

        query(CausalModel(pyro_program(path)), "onTop2", {}, {"xOff1": 0.02})

    A parent setting that was never seen gives even chances, and makes the variable `unknown` 1.
    """
    network = Model.load(path).network
    order = causes_first(network.variables, network.edges)
    counts = {
        name: torch.tensor(each, dtype=torch.float64) for name, each in network.counts.items()
    }

    def model() -> None:
        states: dict[str, torch.Tensor] = {}
        strays: dict[str, torch.Tensor] = {}
        unseen = []
        for name in order:
            variable, parents = network.variables[name], network.parents[name]
            row = counts[name][tuple(states[parent] for parent in parents)]
            unknown = row.sum(-1) == 0
            for parent in parents:
                unknown = unknown | strays[parent]
            row = torch.where(unknown[..., None], 1.0, row)
            states[name], strays[name] = _draw(variable, row / row.sum(-1, keepdim=True))
            unseen.append(unknown.expand_as(states[name]))
        if "unknown" not in network.variables:
            pyro.deterministic("unknown", torch.stack(unseen).any(0))

    return model


def _draw(variable: Variable, chances: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The state, read back from the value since that may have been set, and whether it has none."""
    name = variable.name
    if variable.flag:
        state = pyro.sample(name, dist.Bernoulli(chances[..., 1])).long()
    elif not variable.edges:
        state = pyro.sample(name, dist.Categorical(chances)).long()
    else:
        edges = torch.tensor(variable.edges, dtype=torch.float64)
        drawn = pyro.sample(f"{name}_bin", dist.Categorical(chances)).long()
        within = pyro.sample(f"{name}_within", dist.Uniform(0.0, 1.0))
        value = pyro.deterministic(name, edges[drawn] + edges.diff()[drawn] * within)
        state = torch.from_numpy(variable.states(value.numpy())).long()
    return state.clamp(min=0), state < 0
