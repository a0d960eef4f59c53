"""Weighing a grid robot's moves by counterfactuals: the choice, a slip or the magnet."""

from dataclasses import dataclass, field

import numpy as np
import pyro
import torch

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import responsibility
from causal_robot_py.causal.errors import ImpossibleEvidenceError
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.variable import Array
from causal_robot_py.core.errors import InputError
from causal_robot_py.explanation.plan_log import Move
from causal_robot_py.pomdp.confounded.dynamics import ACTIONS, MOVES, SLIPS
from causal_robot_py.pomdp.confounded.exact import ExactValues
from causal_robot_py.pomdp.confounded.grid import Grid
from causal_robot_py.pomdp.confounded.grid_scm import GridStep
from causal_robot_py.pomdp.confounded.problem import grid_model
from causal_robot_py.pomdp.confounded.transitions import with_reflex

CAUSES = {"choice": "action", "slip": "slip", "magnet": "heading_error"}
"""By cause, its variable in the causal model."""
_NO_SLIP = SLIPS.index("none")
_AS_GOOD = 0.01
"""An action this near the best, as a share of the gap from best to worst, is no mistake."""
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Verdict:
    """A move beside what should have happened: the right action, going as it was meant to."""

    move: Move
    values: dict[str, float]
    """The expected return of each action, free of confounding."""
    right_action: str
    """The action taken, unless it was a mistake."""
    meant_turn: int
    """The heading error that the right action counts on, in quarter turns."""
    meant_landing: str
    worth: Array = field(repr=False)
    """The return from this move on, by the state that it lands in."""
    loss: float
    """How much less the real landing is worth than the one meant; 0 if it is worth no less."""


@dataclass(frozen=True)
class Blame:
    """Why a move came out no better than it did or, if it lost nothing, no worse."""

    degrees: dict[str, float]
    p_slipped: float
    p_turned: float


class GridReview:
    """Judges moves by what the robot knew: its own dynamics, and its reflex if it heeded that."""

    def __init__(self, grid: Grid, steps: int, *, heeds_reflex: bool) -> None:
        self.grid, self._layout = grid, grid.layout
        self._heeds_reflex = heeds_reflex
        self._tables = grid.believed.tables()
        transitions = "counterfactual" if heeds_reflex else "interventional"
        model = grid_model(grid, grid.believed, transitions, steps)
        self._values, self._steps = ExactValues(model), steps
        states = {name: state for state, name in enumerate(model.state_names)}
        self._states = np.array(
            [
                [states.get(with_reflex(name, reflex), states.get(name)) for reflex in ACTIONS]
                for name in self._layout.names
            ]
        )
        """The model's state, by the layout's and the reflex."""

    def judge(self, move: Move) -> Verdict:
        """Compare a move with the right one."""
        before, after, action, reflex = self._read(move)
        left = self._steps + 1 - move.number
        values = self._values.of_actions(left)[:, self._states[before, reflex or 0]]
        mistaken = values.max() - values[action] > _AS_GOOD * np.ptp(values) + _ROUNDING
        right = int(values.argmax()) if mistaken else action

        in_field = int(self._layout.in_field[before])
        errors = self._tables.heading_error[in_field]
        if self._heeds_reflex and reflex is not None:
            errors = errors * self._tables.reflex[in_field, :, reflex]
        landings = self._layout.landing(before, np.roll(MOVES[:, _NO_SLIP], -right, axis=0))
        worth = self._worth(left - 1)
        # A robot that reads its reflex may well be counting on the magnet to turn it.
        turn = int(np.argmax(errors * (worth[landings] - worth[landings].min() + _ROUNDING)))
        loss = float(worth[landings[turn]] - worth[after])
        return Verdict(
            move,
            values=dict(zip(ACTIONS, values.tolist(), strict=True)),
            right_action=ACTIONS[right],
            meant_turn=turn,
            meant_landing=self._layout.names[landings[turn]],
            worth=worth,
            loss=loss if loss > _ROUNDING else 0.0,
        )

    def blame(self, verdict: Verdict) -> Blame | None:
        """Each cause's responsibility for the move. None if the model rules the move out."""
        before, after, action, reflex = self._read(verdict.move)
        step, margins = GridStep(self.grid.believed), verdict.worth - verdict.worth[after]
        alike = torch.from_numpy((margins if verdict.loss else -margins) <= _ROUNDING)

        def move_on_map() -> None:
            landing = torch.from_numpy(self._layout.landing(before, step().numpy()))
            pyro.deterministic("alike", alike[pyro.deterministic("landing", landing)])

        evidence = {"landing": after} | ({} if reflex is None else {"reflex": reflex})
        done = {"in_field": int(self._layout.in_field[before]), "action": action}
        try:
            worlds = abduct(CausalModel(move_on_map), evidence, do=done)
        except ImpossibleEvidenceError:
            return None
        instead = {
            # A bad move is set beside the right action; a good one beside any other.
            "action": [ACTIONS.index(verdict.right_action)] if verdict.loss else None,
            "slip": [_NO_SLIP],
            "heading_error": [verdict.meant_turn if verdict.loss else 0],
        }
        degrees = responsibility(worlds, "alike", instead, witnesses=()).degrees
        return Blame(
            {cause: degrees[variable].value for cause, variable in CAUSES.items()},
            p_slipped=1 - worlds.probability({"slip": _NO_SLIP}).value,
            p_turned=1 - worlds.probability({"heading_error": 0}).value,
        )

    def _worth(self, left: int) -> Array:
        onward = self._values.of_states[left][self._states] @ self._tables.reflex_in_field
        return np.asarray(self.grid.arrival_rewards + self.grid.gamma * onward)

    def _read(self, move: Move) -> tuple[int, int, int, int | None]:
        names = self._layout.names
        try:
            if move.number > self._steps or self._layout.is_final[names.index(move.before)]:
                raise ValueError("the episode was over")
            reflex = ACTIONS.index(move.reflex) if move.reflex else None
            return (
                names.index(move.before),
                names.index(move.after),
                ACTIONS.index(move.action),
                reflex,
            )
        except ValueError as error:
            raise InputError(f"step {move.number} of the log does not fit its map") from error
