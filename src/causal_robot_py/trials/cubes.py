"""The variables of the two-cube task, and how simulation draws them (Liang et al., Fig. 2)."""

from typing import NamedTuple

SIDE = 0.05


class CutNormal(NamedTuple):
    """A normal distribution, truncated."""

    mean: float
    sigma: float
    low: float
    high: float


OFFSET = CutNormal(0.0, 0.02, -0.03, 0.03)
DROP = CutNormal(0.01, 0.03, 0.004, 0.1)
COLOURS = ("Red", "Green", "Blue", "Orange")

OFFSETS = ("xOff1", "yOff1", "xOff2", "yOff2")
"""Of each cube's centre from that of the cube below, along the table."""
DROPS = ("dropOff1", "dropOff2")
LENGTHS = ("xOff1", "yOff1", "dropOff1", "xOff2", "yOff2", "dropOff2")
OUTCOMES = ("onTop1", "onTop2")
COLUMNS = tuple(
    f"{name}{cube}" for cube in (1, 2) for name in ("xOff", "yOff", "dropOff", "cubeColor", "onTop")
)


def commanded(length: str) -> str:
    """The column of what the robot was told, beside that of what it measured."""
    return f"{length}Commanded"


def landed(offset: str) -> str:
    """The column of where the cube was seen after its release."""
    return f"{offset}Landed"


def camera_verdict(outcome: str) -> str:
    """The column of what the camera saw, which a person may have corrected."""
    return f"{outcome}Camera"


RECORD_KEEPING = (
    *map(commanded, LENGTHS),
    *map(landed, OFFSETS),
    *map(camera_verdict, OUTCOMES),
    *("cubeSide", "trial", "group", "policy", "source", "review", "note", "episodes"),
)
"""The columns of a collected table that are no variables of the task."""
