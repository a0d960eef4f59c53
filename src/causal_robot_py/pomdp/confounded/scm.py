"""A user's own confounded POMDP, whose step is a Pyro program (thesis 4.4.1)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.confounded.transitions import Outcomes, Task, tabulate
from causal_robot_py.pomdp.problem import Problem

MAX_STATES = 10_000


@dataclass(frozen=True, kw_only=True)
class ConfoundedModel(Task):
    """A POMDP whose `step` has the sites `state`, `action`, `next_state` and `reward`.

    def step():
        state = pyro.deterministic("state", torch.tensor(0))      # set to each in turn
        wet = pyro.sample("wet", dist.Bernoulli(0.3))             # the confounder
        action = pyro.sample("action", dist.Bernoulli(0.1 + 0.8 * wet))   # the reflex
        fell = pyro.sample("next_state", dist.Bernoulli(0.5 * wet * (1 - action)))
        pyro.deterministic("reward", -action - 10 * fell)

    ConfoundedModel(
        step=step, states=["up", "down"], actions=["run", "creep"], start=[1, 0],
        terminal=[1], discount=0.95,
    ).problem("counterfactual")
    """

    step: Callable[[], object]
    samples: int = 100_000
    """Worlds for each state, where the step's noise cannot be enumerated."""

    def problem(self, transitions: str = "interventional", steps: int | None = None) -> Problem:
        """The model with these transitions, and the true world. `steps` replaces the horizon."""
        task = replace(self, horizon=steps or self.horizon)
        swayed = np.ones(len(self.states), dtype=bool)
        if self.observations is None:
            swayed &= ~self._is_terminal
        model = tabulate(task, self.outcomes, transitions, swayed)
        if transitions != "observational":
            return Problem(model, model)
        return Problem(model, tabulate(task, self.outcomes, "interventional", swayed))

    @cached_property
    def outcomes(self) -> Outcomes:
        """What each action does from each state, beside what the reflex would have done."""
        from causal_robot_py.causal.abduction import abduct  # These bring in torch.
        from causal_robot_py.causal.model import CausalModel

        self._check_sizes()
        model, rows = CausalModel(self.step), []
        for site in ("state", "action", "next_state", "reward"):
            model.require_scalar(site)
        choices = [{"action": action} for action in range(len(self.actions))]
        for state in np.flatnonzero(~self._is_terminal):
            worlds, (natural, *twins) = abduct(
                model, do={"state": state}, samples=min(self.samples, model.max_worlds)
            ).simulate({}, *choices, only=["action", "next_state", "reward"])
            reflex = _indices("action", natural["action"], len(self.actions))
            for action, twin in enumerate(twins):
                reached = _indices("next_state", twin["next_state"], len(self.states))
                pairs, which = np.unique(reflex * len(self.states) + reached, return_inverse=True)
                chance = np.bincount(which, worlds.weights)
                reward = np.bincount(which, worlds.weights * twin["reward"].ravel()) / chance
                urged, reached = np.divmod(pairs, len(self.states))
                rows.append(np.broadcast_arrays(state, urged, action, reached, chance, reward))
        return Outcomes(*map(np.concatenate, zip(*rows, strict=True)))

    @property
    def _is_terminal(self) -> Array:
        return np.isin(np.arange(len(self.states)), self.terminal)

    def _check_sizes(self) -> None:
        size = len(self.states)
        if size > MAX_STATES:
            raise InputError(f"the model has {size:,} states, and the limit is {MAX_STATES:,}")
        if np.shape(self.start) != (size,):
            raise InputError(f"start needs a probability for each of the {size} states")
        _indices("terminal", np.asarray(self.terminal), size)
        if self._is_terminal.all() or not self.actions:
            raise InputError("the model needs an action, and a state that is not terminal")


def _indices(name: str, values: Array, count: int) -> Array:
    if len(wrong := values[~np.isin(values, np.arange(count))]):
        raise InputError(f"{name} must be an index from 0 to {count - 1}; it can be {wrong[0]}")
    return values.ravel().astype(np.intp)
