"""Questions about an episode, and their answers."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from causal_robot_py.core.data import Data

QuestionKind = Literal["outcome", "describe", "decision", "contrast", "what-if", "least-change"]
Offset = Annotated[float, Field(ge=-1.0, le=1.0)]


class Question(Data):
    """What a person wants to know."""

    kind: QuestionKind = "outcome"
    step: Annotated[int, Field(ge=1)] | None = None
    """Which placement, counted from 1. By default the last."""
    alternative: tuple[Offset, Offset] | None = None
    """For `contrast` and `what-if`: an offset from the block below. By default its middle."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @model_validator(mode="after")
    def _alternative_is_used(self) -> "Question":
        if self.alternative and self.kind not in ("contrast", "what-if"):
            raise ValueError(f"an alternative goes with contrast or what-if, not with {self.kind}")
        return self


class Explanation(Data):
    """An answer in words, and the numbers behind it."""

    outcome: str
    text: str
    responsibility: dict[str, float] = Field(default_factory=dict)
    """Expected degree of responsibility, by cause."""
    figures: dict[str, float] = Field(default_factory=dict)
    """The other numbers that the text rests on, by name."""
