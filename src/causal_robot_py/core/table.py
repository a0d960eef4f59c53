"""The table that the blocks stand on."""

from typing import Annotated

from pydantic import Field, model_validator

from causal_robot_py.core.data import Data
from causal_robot_py.core.pose import Vector2

Side = Annotated[float, Field(ge=0.1, le=10.0)]


class Table(Data):
    """A level rectangle, square to the robot's frame."""

    height: Annotated[float, Field(ge=0.05, le=2.0)] = 0.55
    """Of the top above the floor, in metres."""
    centre: Vector2 = (0.8, 0.0)
    """The middle of the top, in the robot's frame."""
    size: tuple[Side, Side] = (0.65, 1.0)
    """Along x and y, in metres."""
    focus: Vector2 = (0.66, 0.0)
    """The spot that the robot looks at; the blocks lie around it."""

    @model_validator(mode="after")
    def _focus_is_on_it(self) -> "Table":
        if not self.holds(self.focus):
            raise ValueError(f"the focus {self.focus} is not on the table")
        return self

    def holds(self, point: Vector2) -> bool:
        """Whether a point, seen from above, is on the table."""
        return all(abs(point[i] - self.centre[i]) <= self.size[i] / 2 for i in (0, 1))
