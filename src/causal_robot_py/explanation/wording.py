"""Numbers and directions as a person would say them. Directions are the robot's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from causal_robot_py.core.episode import Step
from causal_robot_py.core.pose import Vector2

_RELATIONS = (("short of", "beyond"), ("right of", "left of"))
_SIDES = (("near", "far"), ("right", "left"))
_NEGLIGIBLE = 0.0005
_MINOR = 0.4
"""A component this much smaller than the other goes unsaid."""


@dataclass
class Reply:
    """An explanation in the making."""

    sentences: list[str]
    figures: dict[str, float] = field(default_factory=dict)
    responsibility: dict[str, float] = field(default_factory=dict)


def length(metres: float) -> str:
    """Such as "21 mm"."""
    return "under 1 mm" if abs(metres) <= _NEGLIGIBLE else f"{abs(metres) * 1000:.0f} mm"


def give_or_take(metres: float) -> str:
    """Such as " (give or take 4 mm)"; nothing for less than can be said."""
    return f" (give or take {length(metres)})" if metres >= _NEGLIGIBLE else ""


def percent(chance: float) -> str:
    """Such as "88%". Sampling never proves a certainty."""
    return "over 99%" if chance >= 0.995 else "under 1%" if chance <= 0.005 else f"{chance:.0%}"


def relative_to(offset: ArrayLike, reference: str) -> str:
    """Such as "21 mm left of its target"."""
    vector = np.asarray(offset, dtype=float)
    if abs(vector).max() < _NEGLIGIBLE:
        return f"within 1 mm of {reference}"
    parts = [
        f"{length(vector[axis])} {_RELATIONS[axis][int(vector[axis] > 0)]}"
        for axis in _main_axes(vector)
        if abs(vector[axis]) >= _NEGLIGIBLE
    ]
    return f"{' and '.join(parts)} {reference}"


def aimed_at(offset: ArrayLike, reference: str) -> str:
    """Such as "at a point 21 mm left of its target"."""
    if np.abs(offset).max() < _NEGLIGIBLE:
        return f"at {reference}"
    return f"at a point {relative_to(offset, reference)}"


def place_of(step: Step, aim: Vector2) -> str:
    """An aim in words."""
    top = step.before.block(step.decision.tower[-1])
    return aimed_at(np.subtract(aim, top.pose.xy), f"the middle of block {top.id}")


def side(direction: ArrayLike) -> str:
    """Such as "the far left side"."""
    vector = np.asarray(direction, dtype=float)
    words = (_SIDES[axis][int(vector[axis] > 0)] for axis in _main_axes(vector))
    return f"the {' '.join(words)} side"


def count(number: int, noun: str) -> str:
    """Such as "3 blocks"."""
    return f"{number} {noun}{'s' * (number != 1)}"


def listing(items: Iterable[object]) -> str:
    """Such as "1, 2 and 3"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def sentence(clause: str) -> str:
    """With a capital and a full stop."""
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."


def by_axis(name: str, vector: ArrayLike) -> dict[str, float]:
    """A vector as two figures."""
    x, y = np.asarray(vector, dtype=float).tolist()
    return {f"{name}_x": x, f"{name}_y": y}


def _main_axes(vector: ArrayLike) -> Sequence[int]:
    sizes = np.abs(vector)
    return [axis for axis in (0, 1) if sizes[axis] >= _MINOR * sizes.max()]
