"""Carrying out a decision: hold the block over the tower, look, correct, and only then let go."""

import math
from dataclasses import dataclass
from typing import NoReturn

from causal_robot_py.core.errors import CausalRobotError, ErrorCode, unless_unreachable
from causal_robot_py.core.events import (
    LookedAfterRelease,
    LookedBeforeRelease,
    StageStarted,
    Verdict,
)
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.files.settings import ReleaseSettings
from causal_robot_py.stacking.choosing import Choice, Chooser
from causal_robot_py.stacking.glance import (
    first_moved,
    guided_noise,
    moved_by,
    shifted,
    with_remembered,
)
from causal_robot_py.stacking.judge import is_seen_down

_SURE = 0.99
_LEAST_CORRECTION = 0.0015
"""A block that is not sure to stand is corrected even within the tolerance, down to this."""
_FARTHEST_CORRECTION = 0.1
_MOST_TILT = math.radians(15)
_MOST_DROP = 0.02


def deciding_noise(noise: Noise, release: ReleaseSettings) -> Noise:
    """The noise that a placement will have, once any corrections are made."""
    if release.look != "correct":
        return noise
    return guided_noise(noise, (release.tolerance / 2, release.tolerance / 2))


@dataclass
class Placing:
    """One block's way from the table to the tower.

    placing = Placing(chooser, choice, scene, noise, release, 0.002)
    expected = placing.run()     # the tower that should now stand; None if the block went back
    """

    chooser: Chooser
    choice: Choice
    """The decision in force. It is made again if the tower moves or the block is hidden."""
    scene: Scene
    noise: Noise
    """Of an arm that nothing corrects."""
    release: ReleaseSettings
    release_height: float
    """How far above its target the executor lets a block go."""
    extra_height: float = 0.0
    refusal: str = ""
    """Why the block went back."""

    def __post_init__(self) -> None:
        self._witness, self._block = self.chooser.witness, self.scene.block(self.chooser.block)
        self._command = shifted(self.choice.decision.pose, (0.0, 0.0), self.extra_height)
        self._believed = self._command

    def run(self) -> tuple[Block, ...] | None:
        """Pick and place."""
        if self.release.look == "skip":
            self._move(self._command)
            return (*self.choice.tower, self._block.at(self.choice.decision.pose))
        for corrections_left in range(self.release.corrections, -1, -1):
            self._move(self._command, until="lower")
            verdict = self._look(may_correct=corrections_left > 0)
            if verdict != "correct":
                break
        if verdict == "put back":
            self._move(self._block.pose)
            return None
        tower = tuple(map(self.scene.block, self.choice.decision.tower))
        self._let_go()
        if released := self._witness.glance(tower, None):
            scene_id = self._witness.record(released).id
            self._witness.log(LookedAfterRelease(block=self._block.id, scene_id=scene_id))
        return (*tower, self._block.at(self._aim()))

    def _let_go(self) -> None:
        with unless_unreachable():
            self._move(self._command)
            return
        self._give_up("the hand found no way to draw back", ErrorCode.UNREACHABLE)

    def _look(self, *, may_correct: bool) -> Verdict:
        held = self._measure()
        if self.release.look == "correct":
            self._reconsider(held)
        aim = self._aim()
        miss = math.dist(held.pose.xy, aim.xy)
        spread = math.sqrt(held.covariance[0]), math.sqrt(held.covariance[7])
        noise = self.noise if held.remembered else guided_noise(self.noise, spread)
        chance = self.chooser.chance(self.scene, noise, held.pose.xy)
        verdict = self._verdict(held, miss, chance, may_correct=may_correct)
        self._witness.log(
            LookedBeforeRelease(
                block=held.id,
                scene_id=self.scene.id,
                commanded=self._command,
                measured=None if held.remembered else held.pose,
                p_stable=chance,
                verdict=verdict,
            )
        )
        where = "is hidden" if held.remembered else f"is {miss * 1000:.1f} mm off its aim"
        self._witness.report(f"block {held.id} {where}, {chance:.0%} likely to stand: {verdict}")
        if verdict == "correct":
            # Relative to the last command, so that the errors of arm and camera cancel.
            self._command = shifted(self._command, moved_by(held, held.at(aim)))
            self._believed = shifted(aim, (0.0, 0.0), self.extra_height)
        return verdict

    def _measure(self) -> Block:
        """Take a scene. A hidden block is remembered where it should be."""
        witness, tower = self._witness, self.choice.tower
        if not (seen := witness.glance(tower, self._block.id)):
            self._give_up("the scene would not keep still", ErrorCode.SCENE_MOVING)
        if is_seen_down(tower, seen):
            witness.record(seen)
            # Any of its blocks that are hidden may still stand, so the arm must avoid them.
            self.scene = with_remembered(seen, self.scene.blocks, (), self._in_hand())
            self._give_up("the tower came down", ErrorCode.SCENE_CHANGED)
        scene = with_remembered(seen, self.scene.blocks, tower, self._in_hand())
        self.scene = witness.record(scene)
        return self.scene.block(self._block.id)

    def _give_up(self, reason: str, code: ErrorCode) -> NoReturn:
        self._move(self._block.pose)
        raise CausalRobotError(f"{reason} before block {self._block.id} was let go", code)

    def _in_hand(self) -> Block:
        return self._block.model_copy(update={"pose": self._believed, "resting": False})

    def _reconsider(self, held: Block) -> None:
        """Decide again if the tower has moved, or if the decision counted on a sight now lost."""
        decision = self.choice.decision
        noise = self.noise if held.remembered else deciding_noise(self.noise, self.release)
        lost_sight = held.remembered and decision.noise != noise
        if lost_sight or first_moved(self.choice.tower, self.scene) is not None:
            position = self._aim().xy if decision.policy == "told" else None
            self.choice = self.chooser.choose_in_hand(self.scene, noise, position)

    def _aim(self) -> Pose:
        """Where the decision wants the block, on the tower as it is seen now."""
        top = self.choice.tower[-1]
        return shifted(self.choice.decision.pose, moved_by(top, self.scene.block(top.id)))

    def _verdict(self, held: Block, miss: float, chance: float, *, may_correct: bool) -> Verdict:
        decision = self.choice.decision
        if self.release.look != "correct":
            return "release"
        self.refusal = self._beyond_correction(held, miss)
        if self.refusal:
            return "put back"
        worth_it = miss > self.release.tolerance or (chance < _SURE and miss > _LEAST_CORRECTION)
        if may_correct and worth_it:
            return "correct"
        if chance >= decision.rule.threshold or decision.policy == "told":
            return "release"
        self.refusal = f"as held, block {held.id} was only {chance:.0%} likely to stand"
        return "put back"

    def _beyond_correction(self, held: Block, miss: float) -> str:
        """Why moving the block sideways would not make it fit to let go, if so."""
        gap = held.bottom - self.scene.block(self.choice.decision.tower[-1]).top
        if not self.choice.goes_ahead:
            return self.choice.refusal
        if held.remembered:
            return ""
        if miss > _FARTHEST_CORRECTION:
            return f"block {held.id} was seen {miss * 1000:.0f} mm from where the hand should be"
        if held.pose.tilt > _MOST_TILT:
            return f"block {held.id} hung {math.degrees(held.pose.tilt):.0f} degrees askew"
        if gap > self.release_height + _MOST_DROP:
            return f"block {held.id} hung {gap * 1000:.0f} mm above the tower"
        return ""

    def _move(self, target: Pose, until: str = "retreat") -> None:
        block = self._block.id

        def report_stage(stage: str) -> None:
            self._witness.log(StageStarted(block=block, stage=stage))
            self._witness.report(f"block {block}: {stage}")

        self._witness.robot.place(self.scene, block, target, report_stage, until)
