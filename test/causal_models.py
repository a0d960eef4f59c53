"""Small causal models, and brute-force references that share no code with the library."""

import itertools
import math

import numpy as np
import pyro
import pyro.distributions as dist
import torch

from causal_robot_py.causal.model import CausalModel


def coin(name, chance=0.5):
    return pyro.sample(name, dist.Bernoulli(torch.as_tensor(chance, dtype=torch.float64)))


def normal(name, mean=0.0, scale=1.0):
    return pyro.sample(name, dist.Normal(mean, scale))


def near(estimate, truth):
    """Whether a sampled answer lies within four standard errors of the truth."""
    assert not estimate.exact
    return abs(estimate.value - truth) <= 4 * estimate.standard_error


def majority(voters):
    def vote():
        pyro.deterministic("win", sum(coin(f"v{i}") for i in range(voters)) > voters / 2)

    return CausalModel(vote)


def ballots(voters, in_favour):
    return {f"v{i}": int(i < in_favour) for i in range(voters)}


def gate(shape):
    """True if any parent is not 0. Gates give large causes, which random tables seldom do."""
    return (np.indices(shape).sum(axis=0) > 0).astype(int)


class RandomNetwork:
    """Variables of two or three values, each a random table of up to three earlier ones.

    The first few are drawn. So are all the others if `noisy`; otherwise they are equations.
    """

    def __init__(self, seed, size, *, noisy=False, ternary=0.25):
        random = np.random.default_rng(seed)
        self.names = [f"x{i}" for i in range(size)]
        self.levels = {name: 2 + int(random.random() < ternary) for name in self.names}
        self.parents, self.chances, self.tables = {}, {}, {}
        roots = 1 if noisy else max(1, size // 3)
        for i, name in enumerate(self.names):
            count = 0 if i < roots else min(i, int(random.integers(2, 4)))
            self.parents[name] = [self.names[j] for j in random.permutation(i)[:count]]
            shape = [self.levels[parent] for parent in self.parents[name]]
            if noisy or i < roots:
                self.chances[name] = random.dirichlet(np.ones(self.levels[name]), shape)
            else:
                table = random.integers(self.levels[name], size=shape)
                self.tables[name] = gate(shape) if seed % 3 == 0 else table
        self.context = {name: int(random.integers(self.levels[name])) for name in self.chances}
        self.model = CausalModel(self._program)

    def _program(self):
        values = {}
        for name in self.names:
            row = tuple(values[parent] for parent in self.parents[name])
            if name in self.tables:
                values[name] = pyro.deterministic(name, torch.tensor(self.tables[name])[row])
            else:
                chances = torch.tensor(self.chances[name])[row]
                values[name] = pyro.sample(name, dist.Categorical(chances))

    def solve(self, noise, do):
        """Any value may be an array, to solve many interventions at once; -1 is no intervention."""
        values = {}
        for name in self.names:
            row = tuple(values[parent] for parent in self.parents[name])
            if name in self.tables:
                own = self.tables[name][row]
            else:
                own = (self.chances[name][row].cumsum(-1)[..., :-1] <= noise[name]).sum(-1)
            values[name] = np.where(do[name] < 0, own, do[name])[()] if name in do else own
        return values

    def noise_of_context(self):
        return {name: self.chances[name].cumsum()[k] - 1e-9 for name, k in self.context.items()}

    def every_noise(self):
        """A point and a chance for each stretch of noise over which nothing can change."""
        stretches = []
        for chances in self.chances.values():
            edges = sorted({0.0, 1.0, *chances.cumsum(axis=-1)[..., :-1].ravel()})
            stretches.append([((a + b) / 2, b - a) for a, b in itertools.pairwise(edges)])
        for cell in itertools.product(*stretches):
            points, widths = zip(*cell, strict=True)
            yield dict(zip(self.chances, points, strict=True)), math.prod(widths)

    def causes(self, noise, candidates):
        """The definition, word for word: all sets, all their values, all witnesses."""
        *others, outcome = self.names
        actual = self.solve(noise, {})

        def flips(members):
            rest = [name for name in others if name not in members]
            options = [range(self.levels[name]) for name in members]
            options += [(-1, actual[name]) for name in rest]
            do = dict(zip([*members, *rest], np.ix_(*options), strict=True))
            return (self.solve(noise, do)[outcome] != actual[outcome]).any()

        found = []
        for members in subsets(candidates):
            if not any(cause <= set(members) for cause in found) and flips(members):
                found.append(frozenset(members))
        return set(found)


def subsets(items):
    sizes = range(len(items) + 1)
    return itertools.chain.from_iterable(itertools.combinations(items, size) for size in sizes)


def degree(name, causes):
    return max((1 / len(cause) for cause in causes if name in cause), default=0)
