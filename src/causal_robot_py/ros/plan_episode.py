"""One episode of the `plan` action: a belief, kept up from the names that goals carry."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from causal_robot_py.core.errors import ErrorCode, InputError
from causal_robot_py.core.events import Payload
from causal_robot_py.core.plan_events import ActionObserved, ActionPlanned, PlanEnded, PlanStarted
from causal_robot_py.pomdp.confounded.transitions import with_reflex
from causal_robot_py.pomdp.model import listed
from causal_robot_py.pomdp.planner import Choice, Planner
from causal_robot_py.pomdp.tabular import TabularModel

_STATES_SHOWN = 100
_REPORT_SECONDS = 0.02


class PlanEpisode:
    """Logs all that it is told and answers. A call that raises has changed nothing."""

    def __init__(
        self,
        planner: Planner,
        started: PlanStarted,
        log: Callable[[Payload], None],
        observation: str,
        reflex: str,
        seed: int,
    ) -> None:
        self._planner, self._model, self._log = planner, planner.model, log
        self._heeds_reflex = started.transitions == "counterfactual"
        self._random = np.random.default_rng(seed)
        self._advised: int | None = None
        sees_state = isinstance(self._model, TabularModel) and self._model.fully_observed
        if observation and not sees_state:
            raise InputError(f"{started.model} shows nothing before the first action")
        first = self._observation(observation, reflex) if observation else None
        self.belief = self._model.start_belief(first)
        if sees_state and not observation and len(self.belief.states) == 1:
            (observation,) = self.likeliest_states()
        log(started)
        self._note("", observation, reflex)

    @property
    def is_over(self) -> bool:
        """Whether it has reached a final state, or used its last step."""
        return self._model.is_over(self.belief)

    def likeliest_states(self) -> dict[str, float]:
        """Their probabilities by name, likeliest first."""
        states, which = np.unique(self.belief.states, axis=0, return_inverse=True)
        chances = np.bincount(which.ravel(), self.belief.weights)
        shown: dict[str, float] = {}
        for place in np.argsort(-chances, kind="stable")[:_STATES_SHOWN]:
            name = self._model.state_name(states[place])
            shown[name] = shown.get(name, 0.0) + float(chances[place])
        return shown

    def observe(self, observation: str, reflex: str, action_taken: str) -> None:
        """Move on by one step, with the action last advised unless another was taken."""
        if self.is_over:
            raise InputError("the episode is over; set start to begin another")
        action = self._action(action_taken) if action_taken else self._advised
        if action is None:
            raise InputError("no action has been planned for this step, so action_taken is needed")
        seen = self._observation(observation, reflex)
        with _as_impossible():
            self.belief = self._model.update(self.belief, action, seen, self._random)
        self._advised = None
        self._note(self._model.actions[action], observation, reflex)

    def search(self, budget: float) -> Iterator[Choice]:
        """The best choice so far, every so often. Pass the one answered with to `advise`."""
        seed = int(self._random.integers(2**32))
        return self._planner.search(self.belief, budget, seed=seed, interval=_REPORT_SECONDS)

    def advise(self, choice: Choice) -> None:
        """Take the next observation to follow this choice's action."""
        self._advised, action = choice.action, self._model.actions[choice.action]
        self._log(ActionPlanned(action=action, lower_bound=choice.lower, upper_bound=choice.upper))

    def _note(self, action: str, observation: str, reflex: str) -> None:
        self._log(ActionObserved(action=action, observation=observation, reflex=reflex))
        if self.is_over:
            self._log(PlanEnded())

    def _action(self, name: str) -> int:
        if name not in self._model.actions:
            known = listed(self._model.actions)
            raise InputError(f"there is no action {name!r:.40}; the actions are {known}")
        return self._model.actions.index(name)

    def _observation(self, name: str, reflex: str) -> int:
        model, known = self._model, self._model.observation_names
        urged = model.actions[self._action(reflex) if reflex else 0]
        if self._heeds_reflex and with_reflex(name, urged) in known:
            if not reflex:
                raise InputError(f"counterfactual transitions need the robot's reflex at {name}")
            return known.index(with_reflex(name, reflex))
        if self._heeds_reflex and name in known and name.rpartition(" ")[2] in model.actions:
            raise InputError(f"{name!r} ends in a reflex, which has a field of its own")
        with _as_impossible():
            if known and name not in known:  # An index would leave a log that cannot be read.
                raise InputError(f"no observation {name!r:.60}; the model has {listed(known)}")
            return model.observation_index(name)


@contextmanager
def _as_impossible() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error), ErrorCode.IMPOSSIBLE_OBSERVATION) from error
