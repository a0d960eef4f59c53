"""From evidence to the worlds that could have given it."""

import numpy as np

from causal_robot_py.causal import limits
from causal_robot_py.causal.errors import ImpossibleEvidenceError, TooFewSamplesError
from causal_robot_py.causal.inversion import Inversion
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.replay import Facts
from causal_robot_py.causal.variable import Array, Assignment, Values
from causal_robot_py.causal.weighing import Weighing
from causal_robot_py.causal.worlds import Worlds


def abduct(
    model: CausalModel,
    evidence: Assignment | None = None,
    *,
    do: Assignment | None = None,
    samples: int = limits.DEFAULT_SAMPLES,
    seed: int = 0,
) -> Worlds:
    """The worlds in which `evidence` was seen, after `do` was really done.

        abduct(model, {"wet": 1}).expect("held")                     # seeing
        abduct(model, do={"wet": 1}).expect("held")                  # doing
        abduct(model, {"held": 0}).expect("held", do={"wet": 0})     # imagining

    Worlds are enumerated where that is possible, and otherwise `samples` are drawn and weighed.
    Raises an `EvidenceError` when no worlds, or too few, fit.
    """
    most = min(limits.MAX_SAMPLES, model.max_worlds)
    limits.require_within("samples", samples, limits.MIN_SAMPLES, most)
    limits.require_within("seed", seed, 0, 2**64 - 1)
    done = model.settings(do)
    facts = Facts(model, _checked(model, evidence or {}, done), done, samples, seed)
    inversion = Inversion(model, facts.evidence, done)
    return _enumerate(facts, inversion) or _sample(facts, inversion)


def _checked(model: CausalModel, evidence: Assignment, do: Values) -> Values:
    seen = {name: model[name].parse(value) for name, value in evidence.items()}
    for name, value in seen.items():
        if reason := model[name].misfit(value):
            raise ImpossibleEvidenceError(f"the evidence is impossible: {reason}")
        if name in do and not model[name].same(value[None], do[name]).all():
            raise ImpossibleEvidenceError(
                f"the evidence is impossible: {name!r} was set to {do[name]}, and seen as {value}"
            )
    return {name: value for name, value in seen.items() if name not in do}


def _open_columns(facts: Facts, solved: Array) -> Array:
    """The noise that neither a cell nor the evidence pins down."""
    model = facts.model
    columns = model.columns(model.variables, "continuous", "count")
    columns &= ~model.columns(facts.evidence, "continuous")
    columns[solved] = False
    return columns


def _enumerate(facts: Facts, inversion: Inversion) -> Worlds | None:
    model = facts.model
    open_columns = _open_columns(facts, inversion.columns)
    if facts.depends_on(open_columns, model.ancestors(facts.evidence, facts.do)):
        return None
    noise = np.zeros((1, model.noise_width))
    top = model.columns(model.variables, "finite")[None].astype(float)
    if not facts.evidence:
        return Worlds(facts, noise, np.ones(1), top, open_columns)
    log_size = np.zeros(1)
    while (run := inversion.weigh(noise, top)).cuts:
        if len(noise) + len(run.cuts) > facts.max_cells:
            return None
        cells = run.cuts.apply(noise, top)
        noise, top = cells.noise, cells.top
        log_size = log_size[cells.source] + np.log(cells.share)
    if run.refuted_by is not None:
        raise ImpossibleEvidenceError(
            f"the evidence is impossible under the model: {_clash(facts, run.refuted_by)}"
        )
    return _survivors(facts, run, run.log_weight + log_size, open_columns)


def _sample(facts: Facts, inversion: Inversion) -> Worlds:
    noise = facts.model.draw_noise(facts.samples, np.random.default_rng(facts.seed))
    run = inversion.weigh(noise, None)
    if run.refuted_by is not None:
        _try_to_refute(facts)
        raise TooFewSamplesError(
            f"none of {facts.samples:,} sampled worlds fits the evidence, so it is impossible or "
            f"needs more samples: {_clash(facts, run.refuted_by)}"
        )
    worlds = _survivors(facts, run, run.log_weight, None)
    if worlds.effective_samples < limits.MIN_EFFECTIVE_SAMPLES:
        raise TooFewSamplesError(
            f"the evidence leaves {worlds.effective_samples:.1f} effective samples of "
            f"{facts.samples:,}, and an answer needs {limits.MIN_EFFECTIVE_SAMPLES}; draw more"
        )
    return worlds


def _try_to_refute(facts: Facts) -> None:
    """Sampling proves nothing, but the part of the evidence that can be enumerated may."""
    open_columns = _open_columns(facts, np.empty(0, dtype=int))
    part = {
        name: value
        for name, value in facts.evidence.items()
        if not facts.depends_on(open_columns, facts.model.ancestors([name], facts.do))
    }
    _enumerate(facts._replace(evidence=part), Inversion(facts.model, part, facts.do))


def _clash(facts: Facts, name: str) -> str:
    if name not in facts.evidence:
        return f"{name!r} would have to leave its range"
    others = ", with the evidence before it" if len(facts.evidence) > 1 else ""
    return f"{name!r} is never {facts.evidence[name]}{others}"


def _survivors(
    facts: Facts, run: Weighing, log_weight: Array, open_columns: Array | None
) -> Worlds:
    # So far out, rounding would hide the differences between worlds.
    if not -1e9 < log_weight.max() < np.inf:
        raise ImpossibleEvidenceError("the evidence is impossible: its density is nil, or infinite")
    weights = np.exp(log_weight - log_weight.max())
    worlds = Worlds(facts, run.noise, weights / weights.sum(), run.top, open_columns)
    return worlds if weights.all() else worlds.where(weights > 0)
