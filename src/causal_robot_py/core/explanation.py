"""Questions about an episode, and their answers."""

from typing import Annotated, Literal

from pydantic import Field

from causal_robot_py.core.data import Data
from causal_robot_py.core.pose import Vector2

QuestionKind = Literal["outcome", "describe", "decision", "contrast", "what-if", "least-change"]


class Question(Data):
    """What a person wants to know."""

    kind: QuestionKind = "outcome"
    step: Annotated[int, Field(ge=1)] | None = None
    """Which placement, counted from 1. By default the last."""
    alternative: Vector2 | None = None
    """For `contrast` and `what-if`: another placement, as an offset from the block below."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class Explanation(Data):
    """An answer in words, and the numbers behind it."""

    outcome: str
    text: str
    responsibility: dict[str, float] = Field(default_factory=dict)
    """Expected degree of responsibility, by cause."""
    figures: dict[str, float] = Field(default_factory=dict)
    """The other numbers that the text rests on, by name."""
