"""The structural causal model of a placement that has been made (thesis 6.3.1).

    earlier placements ─► tower ─► seen ─► aim ─► landing ─► stood
           perception error ───────┘        │        │
                     choice ────────────────┘        │
            placement error ─────────────────────────┘

Its only randomness is where the blocks truly were, so the errors follow from that and the log.
"""

import numpy as np
import pyro
import torch

from causal_robot_py.explanation.evidence import Evidence, aimed_offset
from causal_robot_py.physics.statics import Array, Statics

TRUE_CENTRES = "true_centres"
CHOICE = "choice"
PERCEPTION_ERROR = "perception_error"
PLACEMENT_ERROR = "placement_error"

_MOST_EARLIER = 5


class PlacementModel:
    """A Pyro program, for `CausalModel`."""

    def __init__(self, evidence: Evidence) -> None:
        self.column = Statics.of(evidence.blocks)
        self._belief = evidence.centres
        self._logged = np.array([block.pose.xy for block in evidence.blocks])
        self._choice = aimed_offset(evidence.step)
        self._greedy = evidence.step.decision.policy in ("greedy", "despot")
        self._logged_counterweight = self._counterweight(self._logged[None, :-1])
        crookedness = np.linalg.norm(np.diff(self._belief.mean[:-1], axis=0), axis=1)
        levels = np.sort(np.argsort(-crookedness, kind="stable")[:_MOST_EARLIER]) + 1
        self.earlier = {f"earlier_placement_{evidence.blocks[i].id}": int(i) for i in levels}
        """The most crooked placements in the tower are variables; this has their levels."""

    def __call__(self) -> None:
        """Run it for a batch of worlds."""
        true = self._belief.sample(TRUE_CENTRES).numpy()
        offsets = np.diff(true[:, :-1], axis=1, prepend=0.0)
        for name, level in self.earlier.items():
            offsets[:, level] = _variable(name, offsets[:, level])
        perception_error = _variable(PERCEPTION_ERROR, self._logged[:-1] - true[:, :-1])
        placement_error = _variable(PLACEMENT_ERROR, true[:, -1] - self._logged[-1])
        choice = _variable(CHOICE, np.tile(self._choice, (len(true), 1)))

        tower = offsets.cumsum(axis=1)
        seen = tower + perception_error
        aim = seen[:, -1] + choice
        if self._greedy:
            aim += self._counterweight(seen) - self._logged_counterweight
        centres = np.concatenate([tower, (aim + placement_error)[:, None]], axis=1)
        _variable("stood", self.column.margins(centres)[0] > 0)

    def _counterweight(self, seen: Array) -> Array:
        """The middle of the safe offsets on a tower that looks like this.

        Deciding afresh in every world would take seconds. The greedy policy keeps close to this
        point, so its choice is taken to move as this does.
        """
        masses, half_faces, axes = self.column
        loads = self.column.loads(np.concatenate([seen, seen[:, -1:]], axis=1))
        shares, reach = masses[-1] / masses[::-1].cumsum()[-2::-1], half_faces[-2].min()
        forward = back = np.zeros(loads.shape[1:])
        for load, share, half, turn in zip(loads, shares, half_faces, axes, strict=False):
            ends = (((edge[:, None] - load) / share).clip(-reach, reach) for edge in (-half, half))
            push = np.einsum("ab,aw->bw", turn, sum(ends) / 2)
            forward, back = np.maximum(forward, push), np.minimum(back, push)
        return (forward + back).T


def _variable(name: str, value: Array) -> Array:
    """The value, unless an intervention replaces it."""
    return np.asarray(pyro.deterministic(name, torch.from_numpy(value)).numpy())
