"""One step of a grid robot as a structural causal model (thesis 4.3, and Eq. 4.2 to 4.4)."""

import numpy as np
import pyro
import pyro.distributions as dist
import torch
from numpy.typing import NDArray

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.pomdp.confounded.dynamics import ACTIONS, MOVES, Dynamics


class GridStep:
    """The Pyro program. It returns the move in x and y, which holds anywhere on a map.

        model = CausalModel(GridStep(load_grid("gridworld")))
        abduct(model, {"in_field": 1}, do={"action": 1}).probability({"move": [0, 1]})

    The heading error is the confounder: it sways the reflex, and turns the move.
    """

    def __init__(self, dynamics: Dynamics, share_in_field: float = 0.5) -> None:
        self._errors, self._reflexes, self._slips = map(torch.from_numpy, dynamics.tables())
        self._places = torch.tensor([1 - share_in_field, share_in_field], dtype=torch.float64)
        self._moves = torch.from_numpy(MOVES)

    def __call__(self) -> torch.Tensor:
        """Each site is an index into the names in `dynamics`."""
        field = pyro.sample("in_field", dist.Categorical(self._places))
        error = pyro.sample("heading_error", dist.Categorical(self._errors[field]))
        reflex = pyro.sample("reflex", dist.Categorical(self._reflexes[field, error]))
        action = pyro.deterministic("action", reflex)
        slip = pyro.sample("slip", dist.Categorical(self._slips[field, error, action]))
        heading = (action + error) % len(ACTIONS)
        return pyro.deterministic("move", self._moves[heading, slip], event_dim=1)


def derive_moves(dynamics: Dynamics) -> NDArray[np.float64]:
    """P(reflex, move under do(action)), exactly: by field, reflex, action, x + 1 and y + 1."""
    model = CausalModel(GridStep(dynamics))
    choices = [{"action": action} for action in range(len(ACTIONS))]
    chances = np.zeros((2, len(ACTIONS), len(ACTIONS), 3, 3))
    for field in (0, 1):
        worlds, runs = abduct(model, do={"in_field": field}).simulate(*choices)
        for action, run in enumerate(runs):
            x, y = run["move"].T + 1
            np.add.at(chances[field, :, action], (run["reflex"], x, y), worlds.weights)
    return chances
