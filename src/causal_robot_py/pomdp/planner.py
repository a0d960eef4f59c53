"""Choosing an action for a belief, within a budget."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numba import types

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array, Belief, spread
from causal_robot_py.pomdp.bounds import value_tables
from causal_robot_py.pomdp.clock import monotonic
from causal_robot_py.pomdp.generative import GenerativeModel
from causal_robot_py.pomdp.model import Model
from causal_robot_py.pomdp.search import run_trials
from causal_robot_py.pomdp.simulator_dynamics import Simulator
from causal_robot_py.pomdp.table_dynamics import Tables
from causal_robot_py.pomdp.tabular import TabularModel
from causal_robot_py.pomdp.tree import LEAF, MEGABYTES, NONE, ROOT, Tree

MERGED_SCENARIOS = 2**20
"""A tabular model's scenarios merge, so it can afford enough to make its beliefs nearly exact."""
FEWEST_SCENARIOS = 16
EXPANSIONS = 10
"""Scenarios are cut until the budget pays for this many expansions as large as the root's."""
TIMED_SCENARIOS = 64


@dataclass(frozen=True)
class Choice:
    """The best action so far. The bounds are on the expected discounted return."""

    action: int
    lower: float
    upper: float
    action_lower: tuple[float, ...]
    """By action, if it is taken first. An illegal action has minus infinity."""
    action_upper: tuple[float, ...]
    trials: int
    nodes: int
    scenarios: int
    seconds: float


class Planner:
    """DESPOT on one model, for one thread at a time. Making it compiles and works out the bounds.

    planner = Planner(model)
    choice = planner.plan(belief, budget=0.01)
    belief = model.update(belief, choice.action, observation)
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._tables, self._simulator, self._regularisation = None, None, 0.0
        self._first_actions = None
        simulator_type: Any = types.none
        if isinstance(model, TabularModel):
            upper, lower, self._first_actions = value_tables(model)
            self._tables, self._most_scenarios = Tables.of(model, upper, lower), MERGED_SCENARIOS
            self._tree = Tree.empty(1, min(model.observations.nnz, MERGED_SCENARIOS))
        else:
            assert isinstance(model, GenerativeModel)
            self._simulator, self._most_scenarios = _simulator(model), model.scenarios
            self._tree = Tree.empty(model.start.shape[1], model.scenarios)
            self._regularisation = model.regularisation
            fields = model.step_type, model.bounds_type, *map(numba.typeof, self._simulator[2:])
            simulator_type = types.NamedTuple(fields, Simulator)
        self._arguments = (self._tree, self._tables, self._simulator)
        # Calling the compiled code itself saves typing the arguments for every decision.
        self._run_trials = run_trials.compile(  # type: ignore[attr-defined]
            (numba.typeof(self._tree), numba.typeof(self._tables), simulator_type)
        )
        self._seconds_per_outcome = 0.0
        self._seconds_per_outcome = min(self._time_an_outcome() for _ in range(2))

    def plan(
        self, belief: Belief, budget: float | None = 0.01, trials: int | None = None, seed: int = 0
    ) -> Choice:
        """Search for `budget` seconds or `trials` trials, or until no other action can be better.

        Without a budget, the choice depends only on the seed.
        """
        *_, choice = self.search(belief, budget, trials, seed, interval=math.inf)
        return choice

    def search(
        self,
        belief: Belief,
        budget: float | None = 1.0,
        trials: int | None = None,
        seed: int = 0,
        interval: float = 0.02,
    ) -> Iterator[Choice]:
        """`plan`, with the choice so far every `interval` seconds. Stop iterating to cancel."""
        began = monotonic()
        check_limits(budget, trials)
        if self.model.is_over(belief):
            raise InputError(f"the episode is over, after {len(belief.history)} steps")
        self.model.check_belief(belief)
        scenarios = self._affordable_scenarios(belief, budget)
        self._plant(belief, scenarios, seed)
        search = self._tree.search[0]
        search["max_trials"], search["deadline"] = trials or 0, began + (budget or math.inf)
        defaults, over = self._default_values(), False
        while not over:
            search["pause_at"] = monotonic() + interval
            over = self._run_trials(*self._arguments)
            yield self._choice(defaults, scenarios, began)

    def _affordable_scenarios(self, belief: Belief, budget: float | None) -> int:
        outcomes = (budget or math.inf) / self._seconds_per_outcome / len(self.model.actions)
        # Two expansions of an exact belief choose better than ten of a sampled one.
        if self._tables and 2 * self._tables.outcomes[belief.states].sum() < outcomes:
            return self._most_scenarios
        return int(min(max(outcomes / EXPANSIONS, FEWEST_SCENARIOS), self._most_scenarios))

    def _time_an_outcome(self) -> float:
        """With its deadline already past, a search expands only the root."""
        self._plant(self.model.start_belief(), min(TIMED_SCENARIOS, self._most_scenarios), seed=0)
        began = time.thread_time()
        self._run_trials(*self._arguments)
        outcomes = max(int(self._tree.nodes[ROOT]["outcomes"]), 1) * len(self.model.actions)
        return max(time.thread_time() - began, 1e-6) / outcomes

    def _plant(self, belief: Belief, scenarios: int, seed: int) -> None:
        """Start the tree again, from scenarios drawn from the belief."""
        tree, model, rng = self._tree, self.model, np.random.default_rng(seed)
        counts = spread(belief.weights, scenarios, rng)
        if self._tables:
            states, counts = belief.states[counts > 0, None], counts[counts > 0]
            outcomes = np.minimum(counts, self._tables.outcomes[states[:, 0]]).sum()
        else:
            states = belief.states[np.repeat(np.arange(len(counts)), counts)]
            counts, outcomes = np.ones(scenarios, int), scenarios
            tree.heads.fill(NONE)  # The model may have raised an error in the last search.
        end = len(states)
        tree.states[:end] = states
        tree.particles["count"][:end] = counts
        tree.particles["scenario"][:end] = counts.cumsum() - counts
        _reset(
            tree.nodes[ROOT],
            default=-math.inf,  # So that the root's bounds are those of its actions.
            scenarios=scenarios,
            branches=LEAF,
            end=end,
            outcomes=outcomes,
        )
        _reset(
            tree.search[0],
            nodes=1,
            particles=end,
            actions=len(model.actions),
            steps_left=model.steps_left(belief),
            seed=int(rng.integers(2**62)),
            discount=model.discount,
            regularisation=self._regularisation,
            seconds_per_outcome=self._seconds_per_outcome,
        )

    def _default_values(self) -> Array:
        """By action, the value at the root of the best default policy that begins with it.

        A policy may be kept without those that it goes on with. The search alone would then find
        its value only by waiting a step, and would wait for ever.
        """
        best = np.full(len(self.model.actions), -math.inf)
        if self._tables and self._first_actions is not None:
            end = self._tree.nodes[ROOT]["end"]
            counts = self._tree.particles["count"][:end].astype(np.float32)
            values = self._tables.lower[0, self._tree.states[:end, 0].astype(int)]
            means = np.einsum("s,sp", counts / counts.sum(), values)
            np.maximum.at(best, self._first_actions, means.astype(float))
        return best

    def _choice(self, defaults: Array, scenarios: int, began: float) -> Choice:
        if self._tree.nodes[ROOT]["branches"] == LEAF:
            raise InputError(f"one step of this model outgrows the search's {MEGABYTES} MB")
        branches, search = self._tree.branches[: len(self.model.actions)], self._tree.search[0]
        lower = tuple(np.maximum(branches["lower"], defaults).tolist())
        upper = tuple(np.maximum(branches["upper"], defaults).tolist())
        if not all(value < math.inf for value in lower + upper):
            raise InputError("the model gave a reward or a bound that is not a finite number")
        if max(lower) == -math.inf:
            raise InputError("no action, or no default policy, is legal in all the belief's states")
        effort = int(search["trials"]), int(search["nodes"]), scenarios, monotonic() - began
        return Choice(lower.index(max(lower)), max(lower), max(upper), lower, upper, *effort)


def check_limits(budget: float | None, trials: int | None) -> None:
    """Refuse limits that no search can keep."""
    if budget is None and trials is None:
        raise InputError("a search needs a budget or a number of trials")
    if budget is not None and not 0 < budget < math.inf:
        raise InputError(f"the budget must be a positive number of seconds; got {budget}")
    if trials is not None and trials < 1:
        raise InputError(f"a search needs at least 1 trial; got {trials}")


def _reset(record: Any, **fields: float) -> None:
    """Set these fields, and the others to zero."""
    for name in record.dtype.names or ():
        record[name] = fields.get(name, 0)


def _simulator(model: GenerativeModel) -> Simulator:
    rollouts = np.arange(0 if model.max_reward is None else len(model.actions))
    policies = len(rollouts) or model.policies
    return Simulator(
        model.step,
        model.bounds,
        model.parameters,
        model.uniforms,
        rollouts,
        float(model.max_reward or 0),
        noise=np.empty(model.uniforms + model.normals),
        state=np.empty(model.start.shape[1]),
        values=np.zeros(policies),
        sums=np.empty(policies),
    )
