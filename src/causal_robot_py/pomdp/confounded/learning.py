"""Learning a grid's dynamics from a survey, by stochastic variational inference (thesis 4.4.2)."""

import numpy as np
import pyro
import pyro.distributions as dist
import torch
from pyro.infer import SVI, Trace_ELBO
from pyro.infer.autoguide import AutoDelta, init_to_mean
from pyro.optim.clipped_adam import ClippedAdam
from pyro.optim.optim import PyroOptim
from scipy.special import rel_entr

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.confounded.dynamics import ACTIONS, HEADING_ERRORS, SLIPS, Dynamics
from causal_robot_py.pomdp.confounded.grid import Grid

_STEPS = 300
_FIRST_RATE, _LAST_RATE = 1.0, 0.002
_DIGITS = 6


def learn_dynamics(counts: Array) -> Dynamics:
    """The most probable parameters, given `Survey.counts`.

        learned = learn_dynamics(read_survey(path).counts())

    The likelihood depends on the rows only through their counts, so each step of SVI sees the
    whole survey, at a cost that does not grow with it.
    """
    met = np.flatnonzero(counts[1].any(axis=(1, 2)))
    outside, inside = counts[0, 0], counts[1, met]
    _require_each_action(outside, "outside the field")
    for turn, table in zip(met, inside, strict=True):
        _require_each_action(table, f"in the field with a heading error of {HEADING_ERRORS[turn]}")
    tallies = {"slips": np.concatenate([outside[None], inside])}
    if len(met):
        tallies |= {"heading_error": inside.sum(axis=(1, 2)), "reflex": inside.sum(axis=2)}
    fitted = _fit(tallies)
    slips = [
        {action: _named(SLIPS, row) for action, row in zip(ACTIONS, table, strict=True)}
        for table in fitted["slips"]
    ]
    magnet = [
        {
            "heading_error": HEADING_ERRORS[turn],
            "chance": _rounded(fitted["heading_error"][place]),
            "reflex": _named(ACTIONS, fitted["reflex"][place]),
            "slips": slips[1 + place],
        }
        for place, turn in enumerate(met)
    ]
    return Dynamics.model_validate({"slips": slips[0], "magnet": magnet})


def divergence(grid: Grid, learned: Dynamics) -> float:
    """KL(map's || learned) of P(move | action, heading error), in nats.

    It is the plain mean over each action outside the field, and with each heading error inside, so
    the situations that a survey seldom meets count as much as the rest.
    """
    stated, fitted = grid.tables(), learned.tables()
    possible = stated.heading_error > 0
    possible[1] &= grid.layout.in_field.any()
    return float(rel_entr(stated.slip, fitted.slip).sum(axis=-1)[possible].mean())


def _survey_model(tallies: dict[str, torch.Tensor]) -> None:
    for name, counts in tallies.items():
        # One imagined row, spread evenly, keeps what the survey never saw from being impossible.
        prior = dist.Dirichlet(torch.full_like(counts, 1 + 1 / counts.shape[-1]))
        chances = pyro.sample(name, prior.to_event(counts.dim() - 1))
        pyro.factor(f"{name}_rows", (counts * chances.log()).sum())


def _fit(tallies: dict[str, Array]) -> dict[str, Array]:
    data = {name: torch.from_numpy(counts.astype(float)) for name, counts in tallies.items()}
    decay = (_LAST_RATE / _FIRST_RATE) ** (1 / _STEPS)
    # A rare outcome's gradient shrinks a millionfold on the way, so Adam must forget quickly.
    options = {"lr": _FIRST_RATE, "lrd": decay, "betas": (0.7, 0.8), "clip_norm": np.inf}
    with pyro.get_param_store().scope(), pyro.validation_enabled(False):
        guide = AutoDelta(_survey_model, init_loc_fn=init_to_mean)
        svi = SVI(_survey_model, guide, PyroOptim(ClippedAdam, options), Trace_ELBO())
        for _ in range(_STEPS):
            svi.step(data)
        return {name: chances.numpy() for name, chances in guide.median(data).items()}


def _require_each_action(counts: Array, where: str) -> None:
    for action, row in zip(ACTIONS, counts, strict=True):
        if not row.any():
            raise InputError(
                f"the survey has no row of {action} {where}, among {int(counts.sum()):,}; "
                "what an action does can only be learned where the reflex takes it"
            )


def _named(names: tuple[str, ...], chances: Array) -> dict[str, float]:
    return dict(zip(names, map(_rounded, chances), strict=True))


def _rounded(chance: float) -> float:
    return float(f"{chance:.{_DIGITS}g}")
