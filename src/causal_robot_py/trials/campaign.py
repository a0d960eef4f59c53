"""Running a plan on a robot, real or simulated (Liang et al., IV-C and V-C)."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np

from causal_robot_py.core.decision import Policy
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.pose import Vector3
from causal_robot_py.files.table import read_table
from causal_robot_py.trials import cubes
from causal_robot_py.trials.plan import Order
from causal_robot_py.trials.record import (
    HEADINGS,
    Placement,
    Trial,
    TrialReviewed,
    Verdict,
    append_rows,
    is_void,
    row_of,
)

_TRIES = 3
_MOST_VOIDED = 9
_MISHAPS = (
    ErrorCode.SCENE_MOVING,
    ErrorCode.BLOCK_NOT_SEEN,
    ErrorCode.SCENE_CHANGED,
    ErrorCode.UNREACHABLE,
    ErrorCode.GRASP_FAILED,
)
"""These spoil one trial. Any other error ends the campaign."""


class Placed(NamedTuple):
    """An episode, and what cut it short, if anything did."""

    episode: Episode
    error: CausalRobotError | None


class Rig(Protocol):
    """A robot with three cubes."""

    source: str
    """What the table's rows say that they were run on."""

    def reset(self, seed: int) -> None:
        """Have the cubes laid out apart."""

    def place(self, cube: int, how: Vector3 | Policy, seed: int) -> Placed:
        """Put the first or second cube on the stack, at a told release or as a policy chooses.

        A told release looks only for the cube below, whose overhang may hide the base.
        """

    def review(self, cube: int, seen_standing: bool | None) -> Verdict:
        """Confirm, correct or void what the camera saw; None means that it could not tell."""

    def log(self, episode: str, review: TrialReviewed) -> None:
        """Tell the black box."""


def collect(
    rig: Rig, plan: Sequence[Order], out: Path, report: Callable[[str], None] = lambda _: None
) -> Counter[str]:
    """Run what `out` does not hold yet, adding each row as it ends, and count the results.

        collect(EmbeddedRig(settings, folder), offset_plan(), Path("robot.csv"))

    A voided trial keeps its row, and is tried up to three times.
    """
    done, results = finished_trials(out, plan, rig.source), Counter[str]()
    in_a_row = 0
    for order in (order for order in plan if order.trial not in done):
        for attempt in range(_TRIES):
            rig.reset(order.seed + attempt)
            trial: list[Placement] = []
            try:
                _run(rig, order, trial)
            finally:
                if trial:
                    append_rows(out, [trial])
            results[result := _result(trial)] += 1
            why = f" ({row_of(trial)['note']})" * is_void(trial)
            report(f"trial {order.trial} of {len(plan)} (group {order.group}): {result}{why}")
            in_a_row = in_a_row + 1 if is_void(trial) else 0
            if in_a_row == _MOST_VOIDED:
                raise CausalRobotError(f"{in_a_row} trials in a row were voided{why}")
            if not in_a_row:
                break
    return results


def finished_trials(out: Path, plan: Sequence[Order], source: str) -> set[int]:
    """Those that need not be run again. The table must be of this plan and this robot."""
    if not out.exists() or not out.stat().st_size:
        return set()
    table = read_table(out)
    if table.names != list(HEADINGS) or not out.read_bytes().endswith(b"\n"):
        raise InputError(f"{out} is not as `trials collect` left it; choose another --out")
    orders = {order.trial: order for order in plan}
    numbers = table.numbers("trial").astype(int).tolist()
    told = np.transpose([table.lengths(cubes.commanded(n), gaps=True) for n in cubes.LENGTHS])
    rows = zip(numbers, told, table.texts("policy"), table.texts("source"), strict=True)
    for row, (number, lengths, policy, origin) in enumerate(rows):
        if origin != source:
            raise table.fault(row, f"this trial was run on {origin}, and the robot is {source}")
        if order := orders.get(number):
            wanted = np.ravel(order.releases)
            if policy != (order.policy or "") or abs(lengths[: len(wanted)] - wanted).max() > 1e-6:
                raise table.fault(
                    row, "this trial is of another plan or seed; choose another --out"
                )
    return {
        n for n, review in zip(numbers, table.texts("review"), strict=True) if review != "voided"
    }


def _run(rig: Rig, order: Order, trial: list[Placement]) -> None:
    """`trial` grows as the cubes are placed, so that a stop loses nothing."""
    both: tuple[Literal[1, 2], ...] = (1, 2)
    for cube, how in zip(both, (*order.releases, order.policy), strict=False):
        assert how
        episode, error = rig.place(cube, how, order.seed)
        verdict = Verdict(stood=None, note=str(error or "stopped before the review"))
        try:
            if error and error.code not in _MISHAPS:
                raise error
            placed = Placement(episode)
            if placed.declined:
                verdict = Verdict(stood=False, note="the policy declined")
            elif placed.step and (placed.step.released or not error):
                verdict = rig.review(cube, placed.seen_standing)
        finally:
            review = TrialReviewed(order=order, cube=cube, source=rig.source, verdict=verdict)
            rig.log(episode.id, review)
            trial.append(Placement(episode, review))
        if not verdict.stood:
            return


def _result(trial: Trial) -> str:
    if is_void(trial):
        return "voided"
    return "declined" if trial[-1].declined else "stood" if trial[-1].stood else "fell"
