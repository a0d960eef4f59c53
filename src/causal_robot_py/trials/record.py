"""From the episodes of a trial to its row, in the same way live and out of a log."""

import csv
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from causal_robot_py.blackbox.reader import Log
from causal_robot_py.core.data import Data
from causal_robot_py.core.episode import Episode, Step
from causal_robot_py.core.events import TrialOrdered
from causal_robot_py.core.pose import Pose, Vector3
from causal_robot_py.core.scene import Block
from causal_robot_py.files.spreadsheet import as_text
from causal_robot_py.trials import cubes
from causal_robot_py.trials.plan import Order

HEADINGS = (*cubes.LENGTHS, *cubes.OUTCOMES, *cubes.RECORD_KEEPING)


class Verdict(Data):
    """The last word on one placement."""

    stood: bool | None
    """None voids the trial."""
    by: Literal["camera", "person", "simulator"] = "camera"
    note: str = ""


class TrialReviewed(Data):
    """The event that ties an episode to its trial. The camera's verdict stays in the log too."""

    kind: ClassVar[str] = "trial_reviewed"
    order: Order
    cube: Literal[1, 2]
    source: str
    verdict: Verdict


class Placement(NamedTuple):
    """One cube of a trial. It has no review if no campaign ordered it."""

    episode: Episode
    review: TrialReviewed | None = None

    @property
    def step(self) -> Step | None:
        """The decision in force, with what followed."""
        return next(reversed(self.episode.steps), None)

    @property
    def seen_standing(self) -> bool | None:
        """The camera's verdict, if it had one."""
        return step.judgement.stood if (step := self.step) and step.judgement else None

    @property
    def declined(self) -> bool:
        """Whether a policy kept the cube."""
        return bool(self.episode.end and self.episode.end.outcome == "declined")

    @property
    def stood(self) -> bool | None:
        """The verdict that counts. None if there is none."""
        return self.review.verdict.stood if self.review else self.seen_standing


Trial = Sequence[Placement]


def is_void(trial: Trial) -> bool:
    """Whether it ended with no verdict. A policy's trial needs a tower for the policy."""
    by_policy = trial[0].review and trial[0].review.order.policy
    return trial[-1].stood is None or (len(trial) == 1 and bool(trial[0].stood or by_policy))


def row_of(trial: Trial) -> dict[str, object]:
    """Lengths are in metres. What was not measured is left out."""
    reviews = [placement.review for placement in trial if placement.review]
    row: dict[str, object] = {"source": "not stated"}
    if reviews:
        order = reviews[0].order
        row = {"trial": order.trial, "group": order.group, "policy": order.policy}
        row |= {"source": reviews[0].source}
        for cube, release in enumerate(order.releases, start=1):
            row |= _named(cube, release, "Commanded")
    for cube, placement in enumerate(trial, start=1):
        row |= _measurements(cube, placement)
    notes = [review.verdict.note for review in reviews if review.verdict.note]
    if is_void(trial) and trial[0].stood is False:
        notes.append("the tower fell before the policy's turn")
    if not is_void(trial):
        row |= {"onTop1": int(bool(trial[0].stood)), "onTop2": int(bool(trial[-1].stood))}
    return row | {
        "review": _review(trial),
        "note": "; ".join(notes),
        "episodes": "+".join(placement.episode.id for placement in trial),
    }


def append_rows(path: Path, trials: Sequence[Trial]) -> None:
    """Add them to the table, which begins with its header."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, HEADINGS, lineterminator="\n")
        if not file.tell():
            writer.writeheader()
        writer.writerows({k: as_text(v) for k, v in row_of(trial).items()} for trial in trials)


def trials_in(bag: Path) -> list[Trial]:
    """Each cube that was told to go on a single one, with the next placement if that was on it."""
    trials: list[list[Placement]] = []
    for placement in _placements(Log(bag)):
        review, step = placement.review, placement.step
        tower = step.decision.tower if step else ()
        first = trials[-1][0].step if trials and len(trials[-1]) == 1 else None
        on_first = first and trials[-1][0].stood and tower[-1:] == (first.decision.block,)
        if first and (review.cube == 2 if review else on_first):
            trials[-1].append(placement)
        elif (
            review.cube == 1
            if review
            else len(tower) == 1 and placement.episode.every(TrialOrdered)
        ):
            trials.append([placement])
    return list(trials)


def _placements(log: Log) -> Iterator[Placement]:
    for summary in log.episodes:
        events = log.events(summary.id)
        payloads = [event.payload for event in events if event.kind == TrialReviewed.kind]
        review = TrialReviewed.model_validate_json(payloads[-1]) if payloads else None
        yield Placement(Episode.from_events(summary.id, events), review)


def _review(trial: Trial) -> str:
    if is_void(trial):
        return "voided"
    reviewed = [p for p in trial if p.review and p.review.verdict.by != "camera"]
    if any(placement.stood != placement.seen_standing for placement in reviewed):
        return "corrected"
    return "confirmed" if reviewed else "unreviewed"


def _measurements(cube: int, placement: Placement) -> dict[str, object]:
    if not (step := placement.step):
        return {}
    decision = step.decision
    below = step.before.block(decision.tower[-1])
    told = [
        (*order.offset, order.release_height) for order in placement.episode.every(TrialOrdered)
    ]
    row = _named(cube, told[0] if told else _offset(below, decision.pose), "Commanded")
    row["cubeSide"] = below.size[2]
    if step.looks and (look := step.looks[-1]).report.measured:
        row |= _named(cube, _offset(look.scene.block(below.id), look.report.measured))
    if placement.seen_standing is not None:
        row[cubes.camera_verdict(f"onTop{cube}")] = int(placement.seen_standing)
    if placement.seen_standing and step.after:
        pair = step.after.block(below.id), step.after.block(decision.block)
        if not any(block.remembered for block in pair):
            row |= _named(cube, _offset(pair[0], pair[1].pose)[:2], "Landed")
    return row


def _offset(below: Block, pose: Pose) -> Vector3:
    """Along the lower cube's own edges, as in simulation, and the gap between the two."""
    yaw = math.remainder(below.pose.yaw, math.pi / 2)
    x, y, z = (a - b for a, b in zip(pose.position, below.pose.position, strict=True))
    cos, sin = math.cos(yaw), math.sin(yaw)
    return cos * x + sin * y, cos * y - sin * x, z - below.size[2]


def _named(cube: int, lengths: Sequence[float], suffix: str = "") -> dict[str, object]:
    names = (f"{name}{cube}{suffix}" for name in ("xOff", "yOff", "dropOff"))
    return {name: round(length, 6) for name, length in zip(names, lengths, strict=False)}
