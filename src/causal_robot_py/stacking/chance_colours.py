"""The colours of a chance to stand, in every picture and in RViz."""

import numpy as np

RAMP = (
    (0.55, 0.20, 0.04),
    (0.90, 0.56, 0.25),
    (0.96, 0.92, 0.82),
    (0.42, 0.72, 0.71),
    (0.02, 0.40, 0.47),
)
"""Red, green and blue, from a sure fall to a sure stand. Colour-blind eyes tell its ends apart."""


def chance_colour(chance: float) -> tuple[float, ...]:
    """Red, green and blue, each from 0 to 1."""
    stops = np.linspace(0, 1, len(RAMP))
    return tuple(float(np.interp(chance, stops, channel)) for channel in np.transpose(RAMP))
