"""The answer to a query."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Estimate:
    """A probability or a mean, and how far to trust it."""

    value: float
    standard_error: float
    """Zero when exact."""
    exact: bool
    """Whether the worlds were enumerated, and not sampled."""
