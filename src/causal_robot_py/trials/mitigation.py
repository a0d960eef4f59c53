"""Two ways to close the gap between simulation and a robot (Liang et al., VI-C)."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Gaussian
from causal_robot_py.trials import cubes
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.network import successes
from causal_robot_py.trials.smooth import Smooth
from causal_robot_py.trials.trial_table import TrialTable
from causal_robot_py.trials.variable import Array, Values

TRUST = 2.0

_FEWEST_LANDINGS = 10
_SHIFT_PRIOR = 0.25
"""How far off a robot's measurement may be, as a share of the training trials' spread."""


def measured_noise(table: TrialTable) -> Gaussian:
    """Where the robot's cubes landed, less where they were measured before the release.

    A cube that fell has no landing, so the largest errors are missing from this.
    """
    if not table.of_cubes:
        raise InputError(f"{table.path} needs the columns {', '.join(cubes.OFFSETS)}")
    by_offset = [table.lengths(cubes.landed(name)) - table.lengths(name) for name in cubes.OFFSETS]
    misses = np.transpose(by_offset).reshape(-1, 2)
    misses = misses[~np.isnan(misses).any(axis=1)]
    if len(misses) < _FEWEST_LANDINGS:
        raise InputError(f"{table.path} has {len(misses)} landings; {_FEWEST_LANDINGS} are needed")
    return Gaussian(sigma=misses.std(axis=0, ddof=1).tolist(), bias=misses.mean(axis=0).tolist())


def update(model: Model, table: TrialTable, trust: float = TRUST) -> Model:
    """The model after a few of the robot's own trials.

    In each parent setting that they visit, all of simulation counts as at most `trust` trials.
    The smooth model learns a bias for each number, and how much less sure to be.
    """
    if not 0 < trust < np.inf:
        raise InputError(f"the trust must be a number above 0; got {trust:g}")
    network = model.network
    values = table.values(network.variables[n] for n in (*network.outcomes, *network.causes))
    counts = dict(network.counts)
    for outcome in network.outcomes:
        old, new = counts[outcome], network.count(outcome, network.states(values))
        weight = trust / old.sum(axis=-1, keepdims=True).clip(min=trust)
        counts[outcome] = np.where(new.any(axis=-1, keepdims=True), weight * old + new, old)
    smooth = model.smooth and _recalibrated(
        model.smooth, table.values(model.smooth.inputs), successes(network.outcomes, values)
    )
    return model._replace(network=replace(network, counts=counts), smooth=smooth)


def _recalibrated(smooth: Smooth, values: Values, succeeded: Array) -> Smooth:
    """The most probable adjustment. Its parameters are scaled so that each has a unit prior."""

    def adjusted(parameters: Array) -> Smooth:
        *shifts, sharpness, lift = parameters
        return smooth.adjusted(_SHIFT_PRIOR * np.array(shifts), np.exp(sharpness), lift)

    def surprise(parameters: Array) -> float:
        against = np.where(succeeded, -1, 1) * adjusted(parameters).log_odds(values)
        return float(np.logaddexp(0, against).sum() + parameters @ parameters / 2)

    numbers = sum(bool(variable.edges) for variable in smooth.inputs)
    return adjusted(minimize(surprise, np.zeros(numbers + 2), method="L-BFGS-B").x)
