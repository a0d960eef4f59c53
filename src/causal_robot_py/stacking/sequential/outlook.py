"""Where the robot would aim later in the episode, and the chance that it would give that aim.

A plan holds thousands of imagined decisions, too many to weigh a grid of candidates for each. These
estimates steer the imagined robot; statics says what becomes of its tower.

Each function works along one edge of the top block. `centres` and `variances` cover the tower,
`masses` the new block too, and `reaches` are half faces. `scatter` is the variance of a landing.
"""

import math

from causal_robot_py.physics.statics import Array
from causal_robot_py.pomdp.tree import kernel

_CAUTION = 1.5
"""A limit is drawn in by this many deviations, so the aim keeps further from a doubtful one."""


@kernel
def outlook(
    centres: Array, variances: Array, masses: Array, reaches: Array, scatter: float, pull: float
) -> tuple[float, float]:
    """The aim, and the chance that the tower then tips neither way.

    With no `pull`, the aim is the safest for this block. With a pull of 1, it is the middle of what
    all faces below have in common, which is the safest under a great weight yet to come.
    """
    low, high, doubt_low, doubt_high = _limits(
        centres, variances, masses, reaches, scatter, _CAUTION
    )
    safest = (low + high + _CAUTION * (doubt_low - doubt_high)) / 2
    shared_low, shared_high = -math.inf, math.inf
    for level in range(len(centres)):
        shared_low = max(shared_low, centres[level] - reaches[level])
        shared_high = min(shared_high, centres[level] + reaches[level])
    aim = safest + pull * ((shared_low + shared_high) / 2 - safest)
    return aim, _between((aim - low) / doubt_low, (high - aim) / doubt_high)


@kernel
def landing_odds(
    centres: Array, masses: Array, reaches: Array, scatter: float, aim: float, landing: float
) -> tuple[bool, float]:
    """Whether a tower that is known exactly bears this landing, and how likely that was."""
    low, high, deviation, _ = _limits(centres, None, masses, reaches, scatter, 0.0)
    return low < landing < high, _between((aim - low) / deviation, (high - aim) / deviation)


@kernel
def _limits(
    centres: Array,
    variances: Array | None,
    masses: Array,
    reaches: Array,
    scatter: float,
    caution: float,
) -> tuple[float, float, float, float]:
    """The lowest and highest landings that every contact bears, and the deviation from each."""
    low, high, doubt_low, doubt_high = -math.inf, math.inf, 0.0, 0.0
    lever, moment, variance = 1.0, 0.0, scatter
    for level in range(len(centres) - 1, -1, -1):
        own = 0.0 if variances is None else variances[level]
        middle, room = lever * centres[level] - moment, lever * reaches[level]
        doubt = math.sqrt(variance + lever**2 * own)
        if middle - room + caution * doubt > low + caution * doubt_low:
            low, doubt_low = middle - room, doubt
        if middle + room - caution * doubt < high - caution * doubt_high:
            high, doubt_high = middle + room, doubt
        weight = masses[level] / masses[len(centres)]
        lever += weight
        moment += weight * centres[level]
        variance += weight**2 * own
    return low, high, doubt_low, doubt_high


@kernel
def _between(behind: float, ahead: float) -> float:
    """The chance of an error within so many deviations one way, and so many the other."""
    return max(0.0, (math.erf(behind / math.sqrt(2)) + math.erf(ahead / math.sqrt(2))) / 2)
