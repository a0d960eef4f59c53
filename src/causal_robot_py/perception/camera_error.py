"""What resting cubes say about the camera's height, roll and pitch, and the print's scale.

The model is linear and Gaussian:

    (height above its level, tilt) of each resting cube + effect @ error = noise
"""

import math

import numpy as np

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.kernels import eliminate, kernel

_USUAL_ERROR = np.array([0.005, math.radians(1.0), math.radians(1.0), 0.005])
# The camera may be exact, a little off or as far off as that. The evidence weighs the three.
_SCALES = (1e-4, 0.2, 1.0)
_ODDS = (0.9, 0.02, 0.08)


def effects_at(arms: Floats) -> Floats:
    """How the pose of a cube at each offset from the camera moves with the error: (n, 6, 4)."""
    turns = (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 0)
    return np.array(
        [((0, 0, z, x), (0, -z, 0, y), (1, y, -x, z), *turns) for x, y, z in arms.tolist()]
    )


def usual_error(evidence: Floats) -> tuple[Floats, Floats]:
    """Its mean and covariance, if the camera is off by as much as real ones are."""
    solution, _ = _solved(evidence, len(evidence), 1.0)
    return solution[:4, 4], solution[:4, :4]


def weighed_error(evidence: Floats) -> tuple[Floats, Floats]:
    """Its mean and covariance. An exact camera is found to be so, and costs no accuracy."""
    solutions, costs = zip(
        *(_solved(evidence, len(evidence), scale) for scale in _SCALES), strict=True
    )
    weights = [
        odds * math.exp((min(costs) - cost) / 2) for odds, cost in zip(_ODDS, costs, strict=True)
    ]
    # A faint chance of a large error lies outside any interval, yet would swamp the covariance.
    shares = np.array([weight * (weight >= 0.05 * max(weights)) for weight in weights])
    shares /= shares.sum()
    solved = np.array(solutions)[:, :4]
    mixed = (solved * shares[:, None, None]).sum(axis=0)
    apart = solved[..., 4] - mixed[:, 4]
    return mixed[:, 4], mixed[:, :4] + apart.T * shares @ apart


@kernel
def evidence_of(model: Floats, noise: Floats) -> Floats:
    """Each cube's normal equations (n, 5, 5), from its effect beside minus its gap (n, 3, 5)."""
    evidence = np.zeros((len(model), 5, 5))
    for i in range(len(model)):
        precision = noise[i].copy()
        eliminate(precision, len(precision))
        for j in range(5):
            for k in range(5):
                for a in range(3):
                    for b in range(3):
                        evidence[i, j, k] += model[i, a, j] * precision[a, b] * model[i, b, k]
    return evidence


@kernel
def surprises(evidence: Floats) -> Floats:
    """Chi squared of each cube's gap, given the error as all the others tell it."""
    together, found = _solved(evidence, len(evidence), 1.0)[0][4, 4], np.zeros(len(evidence))
    for i in range(len(evidence)):
        found[i] = together - _solved(evidence, i, 1.0)[0][4, 4]
    return found


@kernel
def _solved(evidence: Floats, left_out: int, scale: float) -> tuple[Floats, float]:
    """The covariance beside the mean, over chi squared; and twice the evidence's negative log."""
    system, volume = np.zeros((5, 5)), 1.0
    for i in range(len(evidence)):
        for j in range(5 * (i != left_out)):
            for k in range(5):
                system[j, k] += evidence[i, j, k]
    for j in range(4):
        system[j, j] += 1 / (scale * _USUAL_ERROR[j]) ** 2
        volume *= scale**2
    volume *= eliminate(system, len(system) - 1)
    return system, system[4, 4] + math.log(volume)
