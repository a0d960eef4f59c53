"""How a grid robot moves: the chances of a heading error, of each reflex and of each slip."""

from typing import Annotated, Literal, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, field_validator

from causal_robot_py.core.data import Data

Action = Literal["RIGHT", "UP", "LEFT", "DOWN"]
HeadingError = Literal[0, 90, 180, -90]
Slip = Literal[
    "none", "ahead_left", "ahead_right", "left", "right", "stall", "back_left", "back_right", "back"
]
ACTIONS: tuple[Action, ...] = get_args(Action)
"""In quarter turns anticlockwise, as are the heading errors, so that the two add."""
HEADING_ERRORS: tuple[HeadingError, ...] = get_args(HeadingError)
SLIPS: tuple[Slip, ...] = get_args(Slip)

_FACING_RIGHT = np.array([1, 1 + 1j, 1 - 1j, 1j, -1j, 0, -1 + 1j, -1 - 1j, -1])
_TURNED = np.outer([1, 1j, -1, -1j], _FACING_RIGHT)
MOVES = np.stack([_TURNED.real, _TURNED.imag], axis=-1).astype(np.int64)
"""By heading and slip, the change in x and y."""

_ROUNDING = 1e-3
Key = TypeVar("Key")


def _summing_to_one(chances: dict[Key, float]) -> dict[Key, float]:
    if abs((total := sum(chances.values())) - 1) > _ROUNDING:
        raise ValueError(f"the chances must sum to 1, and they sum to {total:g}")
    return chances


def _for_each_action(table: dict[Action, Key]) -> dict[Action, Key]:
    if missing := [action for action in ACTIONS if action not in table]:
        raise ValueError(f"each action needs its slips, and {missing[0]} has none")
    return table


Chance = Annotated[float, Field(ge=0, le=1)]
SlipTable = Annotated[
    dict[Action, Annotated[dict[Slip, Chance], AfterValidator(_summing_to_one)]],
    AfterValidator(_for_each_action),
]


class Disturbance(Data):
    """One thing that the magnet may do to a robot in its field, afresh at each step."""

    heading_error: HeadingError
    """Degrees anticlockwise, by which the move is turned."""
    chance: Chance
    reflex: Annotated[dict[Action, Chance], AfterValidator(_summing_to_one)]
    """What the robot then does if left to itself."""
    slips: SlipTable | None = None
    """By default, those outside the field."""


class Tables(NamedTuple):
    """Chances along the last axis. The first is 0 outside the field, and 1 inside."""

    heading_error: NDArray[np.float64]
    reflex: NDArray[np.float64]
    """By field and heading error."""
    slip: NDArray[np.float64]
    """By field, heading error and action."""

    @property
    def reflex_in_field(self) -> NDArray[np.float64]:
        """The chance of each reflex there, whatever the heading error."""
        return np.asarray(self.heading_error[1] @ self.reflex[1])


class Dynamics(Data):
    """The parameters of a grid's causal model, stated in a map or learned from a survey."""

    slip: Annotated[float, Field(ge=0, le=0.5)] = 0.05
    """The chance of landing diagonally ahead, on each side."""
    slips: SlipTable | None = None
    """In place of `slip`: by action, the chance of each slip."""
    magnet: tuple[Disturbance, ...] = ()

    @field_validator("magnet")
    @classmethod
    def _is_a_distribution(cls, magnet: tuple[Disturbance, ...]) -> tuple[Disturbance, ...]:
        chances = {each.heading_error: each.chance for each in magnet}
        if len(chances) < len(magnet):
            raise ValueError("a heading error is listed twice")
        if magnet:
            _summing_to_one(chances)
        return magnet

    def tables(self) -> Tables:
        """The same as arrays. Outside the field the heading is true, and the reflex aimless."""
        errors, reflex, slip = np.zeros((2, 4)), np.ones((2, 4, 4)), np.zeros((2, 4, 4, len(SLIPS)))
        errors[:, 0] = 1, not self.magnet
        slip[..., :3] = 1 - 2 * self.slip, self.slip, self.slip
        if self.slips:
            slip[:] = _rows(self.slips)
        for each in self.magnet:
            turn = HEADING_ERRORS.index(each.heading_error)
            errors[1, turn] = each.chance
            reflex[1, turn] = [each.reflex.get(action, 0) for action in ACTIONS]
            if each.slips:
                slip[1, turn] = _rows(each.slips)
        return Tables(*(table / table.sum(-1, keepdims=True) for table in (errors, reflex, slip)))


def _rows(slips: SlipTable) -> list[list[float]]:
    return [[slips[action].get(slip, 0) for slip in SLIPS] for action in ACTIONS]
