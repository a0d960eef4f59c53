"""A model that is a simulator, for states too many to list."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array, Belief, spread
from causal_robot_py.pomdp.model import Model, Outcome

ILLEGAL = -math.inf
"""As a reward in any scenario, it rules the action out at that belief."""
PARTICLES = 4096
"""A belief is carried through an action by this many draws, or by one for each start state."""
RETRY_FACTOR = 16

VECTOR, MATRIX = types.float64[::1], types.float64[:, ::1]


class GenerativeModel(Model):
    """A POMDP as functions that Numba can compile. A state is a vector of floats.

    @numba.njit(cache=True)
    def step(state, action, noise, parameters):
        state[0] += action - 1 + parameters[0] * noise[0]  # In place.
        return int(state[0] > 0), -abs(state[0]), False    # Observation, reward, ended.

    model = GenerativeModel(
        actions=["left", "stay", "right"], step=step, parameters=(0.1,), normals=1,
        start=rng.normal(0, 3, (1000, 1)), discount=0.9, max_reward=0,
    )

    `noise` holds `uniforms` draws from U(0, 1), then `normals` from N(0, 1). `step` must use no
    other randomness. `parameters` is a plain tuple of arrays and numbers.

    `bounds(state, steps_left, parameters, lower)` returns an upper bound on the state's value, and
    fills `lower` with the values of `policies` default policies that do not see hidden state.
    Without it, `max_reward` gives the upper bound, and the default policies repeat one action.

    `likelihood(next_state, action, observation, parameters)` weighs the belief's particles.
    Without it, those that gave another observation are dropped.
    """

    def __init__(
        self,
        *,
        actions: Sequence[str],
        step: Callable[..., Any],
        start: ArrayLike,
        discount: float,
        parameters: tuple[Any, ...] = (),
        uniforms: int = 0,
        normals: int = 0,
        bounds: Callable[..., Any] | None = None,
        policies: int = 1,
        max_reward: float | None = None,
        likelihood: Callable[..., Any] | None = None,
        horizon: int | None = None,
        scenarios: int = 500,
        regularisation: float = 0.0,
        observation_names: Sequence[str] = (),
    ) -> None:
        super().__init__(actions, discount, horizon)
        self.start = np.array(start, float, order="C")
        if self.start.ndim != 2 or not self.start.size:
            raise InputError(f"start must hold one state a row; its shape is {self.start.shape}")
        if (bounds is None) == (max_reward is None):
            raise InputError("a generative model needs either bounds or max_reward")
        if min(scenarios, policies) < 1 or not min(uniforms, normals, regularisation) >= 0:
            raise InputError(
                "scenarios and policies must be at least 1; "
                "uniforms, normals and regularisation at least 0"
            )
        self.parameters, self.uniforms, self.normals = tuple(parameters), uniforms, normals
        self.policies, self.max_reward = policies, max_reward
        self.scenarios, self.regularisation = scenarios, regularisation
        self.observation_names = observation_names

        # The search calls these through pointers, so one compiled search serves every model
        # whose parameters have the same types, and can be kept on disk.
        own, integer, real = numba.typeof(self.parameters), types.int64, types.float64
        result = types.Tuple((integer, real, types.boolean))
        self.step_type = types.FunctionType(result(VECTOR, integer, VECTOR, own))
        self.bounds_type = types.FunctionType(real(VECTOR, integer, own, VECTOR))
        likelihood_type = types.FunctionType(real(VECTOR, integer, integer, own))
        self.step = _compiled(step, self.step_type.signature)
        self.bounds = _compiled(bounds or _unused, self.bounds_type.signature)
        self.likelihood = _compiled(likelihood or _unused, likelihood_type.signature)
        self._move = _move.compile(
            (self.step_type, likelihood_type, own, MATRIX, integer, MATRIX, integer)
        )
        self._weighs = likelihood is not None

    def state_name(self, state: Array) -> str:
        """The state, for a person."""
        return " ".join(f"{value:g}" for value in state)

    def check_belief(self, belief: Belief) -> None:
        """Refuse a belief whose states have another length than the model's."""
        if belief.states.shape[1:] != self.start.shape[1:]:
            raise InputError(f"a belief of this model holds rows of {self.start.shape[1]} numbers")

    def begin(self, rng: np.random.Generator) -> tuple[Array, None]:
        """Draw an episode's true first state. Nothing is seen of it."""
        return rng.choice(self.start), None

    def simulate(self, state: Array, action: int, rng: np.random.Generator) -> Outcome:
        """Take one action in a true state."""
        self.check_action(action)
        state = np.array(state, float)
        result = self.step(state, int(action), self._noise(1, rng)[0], self.parameters)
        return Outcome(state, *result)

    def start_belief(self, observation: int | None = None) -> Belief:
        """The start states, equally likely."""
        return Belief(self.start, np.full(len(self.start), 1 / len(self.start)))

    def update(
        self, belief: Belief, action: int, observation: int, rng: np.random.Generator | None = None
    ) -> Belief:
        """A particle filter. If no particle fits, many more are run through the whole history."""
        self.check_action(action)
        self.check_belief(belief)
        rng = rng or np.random.default_rng(len(belief.history))
        count, history = max(PARTICLES, len(self.start)), (*belief.history, (action, observation))
        found = self._filter(belief, history[-1:], count, rng)
        if found is not None:
            return replace(found, history=history)
        # Early observations may have misled, so the second try gives up all but the last.
        forgotten = [(earlier, None) for earlier, _ in belief.history]
        for steps in (history, (*forgotten, history[-1])):
            found = self._filter(self.start_belief(), steps, RETRY_FACTOR * count, rng)
            if found is not None:
                return replace(found, history=history, surprised=True)
        raise InputError(
            f"the observation {self.observation_name(observation)} after {self.actions[action]} "
            f"is impossible, or nearly: none of {RETRY_FACTOR * count:,} simulated episodes gave it"
        )

    def _filter(
        self,
        belief: Belief,
        steps: Sequence[tuple[int, int | None]],
        count: int,
        rng: np.random.Generator,
    ) -> Belief | None:
        states, weights = np.ascontiguousarray(belief.states, float), belief.weights
        for action, observation in steps:
            states = np.repeat(states, spread(weights, count, rng), axis=0)
            seen, weights, ended = self._move(
                self.step, self.likelihood, self.parameters, states, int(action),
                self._noise(count, rng), int(observation or 0),
            )  # fmt: skip
            if observation is None:
                weights = np.ones(count)
            elif not self._weighs:
                weights = (seen == observation).astype(float)
            # Whoever asks for another action is in an episode that has not ended.
            over = not weights[~ended].any()
            if not over:
                weights[ended] = 0
            if not weights.any():
                return None
        return Belief(states[weights > 0], weights[weights > 0] / weights.sum(), ended=over)

    def _noise(self, count: int, rng: np.random.Generator) -> Array:
        normals = rng.standard_normal((count, self.normals))
        return np.hstack([rng.random((count, self.uniforms)), normals])


def _compiled(function: Any, signature: Any) -> Any:
    jitted: Any = function if is_jitted(function) else numba.njit(function)
    try:
        jitted.compile(signature)
    except NumbaError as error:
        lines = [line for line in str(error).splitlines() if line and "Failed in" not in line]
        raise InputError(f"Numba cannot compile {function.__name__}: {lines[0]}") from error
    returned = jitted.overloads[signature.args].signature.return_type
    if returned != signature.return_type:
        raise InputError(f"{function.__name__} returns {returned}, not {signature.return_type}")
    return jitted


@numba.njit(cache=True)
def _unused(state: Any, first: Any, second: Any, third: Any) -> float:
    return 0.0


@numba.njit(cache=True, nogil=True)
def _move(
    step: Any,
    likelihood: Any,
    parameters: Any,
    states: Array,
    action: int,
    noise: Array,
    observation: int,
) -> tuple[Array, Array, Array]:
    """Step each state in place. Returns what it showed, its likelihood, and whether it ended."""
    count = len(states)
    seen, weights, ended = np.empty(count, np.int64), np.empty(count), np.empty(count, np.bool_)
    for index in range(count):
        seen[index], _, ended[index] = step(states[index], action, noise[index], parameters)
        weights[index] = likelihood(states[index], action, observation, parameters)
    return seen, weights, ended
