"""What the logs of campaigns say of the robot and its policies (thesis Tables 5.1 to 5.3)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.episode import Step
from causal_robot_py.stacking.threshold import fit_threshold
from causal_robot_py.trials.record import Placement, Trial, is_void
from causal_robot_py.trials.scores import share
from causal_robot_py.trials.variable import Array

BASELINE = "centre"

_DRAWS = 1_000_000


class Comparison(NamedTuple):
    """The tables, and what their plots are drawn from."""

    tables: dict[str, list[dict[str, object]]]
    """`errors`, `prediction` and `policies`. One that the logs say nothing of is empty."""
    errors: dict[str, Array]
    """Of `measurement` and of `placement`: a row of x, y and z for each, in metres."""
    chances: Array
    stood: Array
    example: Step | None
    """The decision of a policy whose tower leaned the most."""


def compare(trials: Sequence[Trial]) -> Comparison:
    """Voided trials are left out.

    compare(trials_in(bag)).tables["policies"]
    """
    trials = [trial for trial in trials if not is_void(trial)]
    released = [(p, p.step) for trial in trials for p in trial if p.step and not p.declined]
    standing = [step for placement, step in released if placement.stood and placement.seen_standing]
    errors = {
        "measurement": np.reshape([e for step in standing for e in _sightings(step)], (-1, 3)),
        "placement": np.reshape([e for step in standing for e in _landing(step)], (-1, 3)),
    }
    chances = np.array([_chance(step) for _, step in released])
    stood = np.array([placement.stood for placement, _ in released], bool)
    both_kinds = 0 < stood.sum() < len(stood)
    tables: dict[str, list[dict[str, object]]] = {
        "errors": [_spreads(kind, each) for kind, each in errors.items() if len(each) > 1],
        "prediction": [{"placements": len(stood), **fit_threshold(chances, stood)._asdict()}]
        if both_kinds
        else [],
        "policies": _policies([trial[-1] for trial in trials]),
    }
    chosen = [step for _, step in released if step.decision.policy != "told"]
    return Comparison(tables, errors, chances, stood, max(chosen, key=_lean, default=None))


def _chance(step: Step) -> float:
    """The robot's last word before it let go."""
    return step.looks[-1].report.p_stable if step.looks else step.decision.p_stable


def _sightings(step: Step) -> list[Array]:
    """A log has no truth. Two looks at a still block differ by root two times one's error."""
    assert step.after
    pairs = ((step.before.find(new.id), new) for new in step.after.blocks)
    return [
        np.subtract(new.pose.position, old.pose.position) / np.sqrt(2)
        for old, new in pairs
        if old and new.id != step.decision.block and not (old.remembered or new.remembered)
    ]


def _landing(step: Step) -> list[Array]:
    block = step.after.find(step.decision.block) if step.after else None
    return [np.subtract(block.pose.position, step.decision.pose.position)] if block else []


def _spreads(kind: str, errors: Array) -> dict[str, object]:
    spreads = (100 * errors.std(axis=0, ddof=1)).tolist()
    by_axis = dict(zip(("sd_x_cm", "sd_y_cm", "sd_z_cm"), spreads, strict=True))
    return {"error": kind, "samples": len(errors), **by_axis, "sd_mean_cm": sum(spreads) / 3}


def _policies(last_placements: Sequence[Placement]) -> list[dict[str, object]]:
    """A placement that was declined is no success. The intervals are from a uniform prior."""
    groups: dict[tuple[str, str], list[Placement]] = defaultdict(list)
    for placement in last_placements:
        if placement.step and placement.step.decision.policy != "told":
            source = placement.review.source if placement.review else "not stated"
            groups[source, placement.step.decision.policy].append(placement)
    counts = {key: (sum(bool(p.stood) for p in group), len(group)) for key, group in groups.items()}
    random = np.random.default_rng(0)
    draws = {key: random.beta(won + 1, n - won + 1, _DRAWS) for key, (won, n) in counts.items()}
    rows: list[dict[str, object]] = []
    for (source, policy), (won, total) in sorted(counts.items()):
        declined, rate = sum(p.declined for p in groups[source, policy]), share(won, total)
        rival = draws.get((source, BASELINE)) if policy != BASELINE else None
        better = None if rival is None else float((draws[source, policy] > rival).mean())
        rows.append(
            {"source": source, "policy": policy}
            | {"stood": won, "fell": total - won - declined, "declined": declined}
            | {"success_rate": rate.value, "low": rate.low, "high": rate.high}
            | {f"p_better_than_{BASELINE}": better}
        )
    return rows


def _lean(step: Step) -> float:
    tower = [step.before.block(block).pose.xy for block in step.decision.tower]
    return float(np.hypot(*np.subtract(tower[-1], tower[0])))
