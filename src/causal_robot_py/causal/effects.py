"""Twin-world queries: the effect of a treatment, and the probabilities of causation.

    wet, dry = {"wet": 1}, {"wet": 0}
    average_effect(abduct(model), "held", wet, dry)
    necessity(abduct(model), {"held": False}, wet, dry)

Each is asked of abducted worlds, so any evidence in those conditions the answer.
"""

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.errors import ImpossibleEvidenceError, TooFewSamplesError
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.limits import MIN_EFFECTIVE_SAMPLES
from causal_robot_py.causal.variable import Assignment
from causal_robot_py.causal.worlds import Worlds


def average_effect(
    worlds: Worlds, target: str, treated: Assignment, untreated: Assignment
) -> Estimate:
    """E[Y(treated) - Y(untreated)]: the ATE, or in worlds with evidence the CATE."""
    worlds.model.require_scalar(target)
    twins, (first, second) = worlds.simulate(treated, untreated, only=[target])
    return twins.mean(first[target].astype(float) - second[target])


def effect_on_treated(
    worlds: Worlds, target: str, treated: Assignment, untreated: Assignment
) -> Estimate:
    """The ETT: the average effect where the treatment was seen."""
    return average_effect(_also_seeing(worlds, treated), target, treated, untreated)


def necessity(
    worlds: Worlds, outcome: Assignment, treated: Assignment, untreated: Assignment
) -> Estimate:
    """PN: where treatment and outcome were seen, the chance of no outcome if untreated."""
    seen = _also_seeing(_also_seeing(worlds, treated), outcome)
    twins, (values,) = seen.simulate(untreated, only=outcome)
    return twins.mean(~twins.holds(outcome, values))


def sufficiency(
    worlds: Worlds, outcome: Assignment, treated: Assignment, untreated: Assignment
) -> Estimate:
    """PS: where neither treatment nor outcome was seen, the chance of the outcome if treated."""
    twins, (real, imagined) = _also_seeing(worlds, untreated).simulate({}, treated, only=outcome)
    # "Not the outcome" is no single value, so it cannot be evidence: the worlds are sifted here.
    absent = ~twins.holds(outcome, real)
    if twins.top is not None and not absent.any():
        raise ImpossibleEvidenceError(f"{dict(outcome)} always holds when {dict(untreated)} does")
    if not absent.any() or (twins := twins.where(absent)).effective_samples < MIN_EFFECTIVE_SAMPLES:
        raise TooFewSamplesError(
            f"fewer than {MIN_EFFECTIVE_SAMPLES} effective samples lack {dict(outcome)}; draw more"
        )
    return twins.mean(twins.holds(outcome, {name: imagined[name][absent] for name in outcome}))


def necessity_and_sufficiency(
    worlds: Worlds, outcome: Assignment, treated: Assignment, untreated: Assignment
) -> Estimate:
    """PNS: the chance that the outcome comes if treated, and does not if untreated."""
    twins, (first, second) = worlds.simulate(treated, untreated, only=outcome)
    return twins.mean(twins.holds(outcome, first) & ~twins.holds(outcome, second))


def _also_seeing(worlds: Worlds, more: Assignment) -> Worlds:
    model, evidence, do, samples, seed = worlds.facts
    for name in evidence.keys() & more.keys():
        if not model[name].same(evidence[name][None], model[name].parse(more[name])).all():
            raise ImpossibleEvidenceError(
                f"{name!r} cannot be both {evidence[name]} and {more[name]!r}"
            )
    return abduct(model, {**evidence, **more}, do=do, samples=samples, seed=seed)
