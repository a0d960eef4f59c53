"""An injected fault: the hand is not where the joints say that it is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.files.sim_settings import Faults

Vector = NDArray[np.float64]

CORRECTION_SHARE, CORRECTION_FLOOR = 0.1, 0.001
"""A correction misses by this share of its length plus this, as a standard deviation."""
_DESCENT = (0.004, 0.03)
"""The first miss builds up between these depths of a straight descent."""
_SIDEWAYS = (0.0005, 0.0015)
"""A hand that has moved less than the first of these was only meant to go up or down."""
_FADE = 0.002


@dataclass
class _Move:
    start: Vector
    offset: Vector
    draw: Vector
    is_correction: bool


class ArmError:
    """The miss along the table. It arises as a block is first lowered, and with each correction."""

    def __init__(self, faults: Faults, random: np.random.Generator) -> None:
        self.offset = np.zeros(2)
        self._faults, self._random = faults, random
        self._lowered = False
        self._move: _Move | None = None

    def carry(self, hand: Vector) -> None:
        """The joints are taking a held block to `hand`, as far as they know."""
        if not self._move:
            self._move = _Move(hand, self.offset, self._random.normal(size=2), self._lowered)
        move, faults = self._move, self._faults
        across = float(np.linalg.norm((hand - move.start)[:2]))
        if move.is_correction:
            spread = CORRECTION_SHARE * across + CORRECTION_FLOOR * _ramp(across, _SIDEWAYS)
            self.offset = move.offset + move.draw * spread * bool(faults.arm_error)
        elif across < _SIDEWAYS[1] and (share := _ramp(move.start[2] - hand[2], _DESCENT)):
            self.offset = move.offset + share * (faults.arm_offset + move.draw * faults.arm_error)
            self._lowered = True

    def pause(self) -> None:
        """The joints are at rest."""
        self._move = None

    def fade(self) -> None:
        """The hand is empty and clear of everything, so it finds its way back."""
        self._lowered, self._move = False, None
        self.offset = self.offset - self.offset.clip(-_FADE, _FADE)

    def forget(self) -> None:
        """It has found its way back."""
        self.offset = np.zeros(2)
        self.fade()


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return float(np.interp(value, ends, (0.0, 1.0)))
