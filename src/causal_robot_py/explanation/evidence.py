"""What the log says about one placement: where each block stood, and how the tower came down."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.episode import Step
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.physics.statics import Array
from causal_robot_py.stacking.judge import is_seen_down
from causal_robot_py.stacking.model import Normal, placement_error, sighting
from causal_robot_py.stacking.tower import intended_tower

_SHOVE = 0.003
"""How far a falling block typically pushes those that stay standing."""
_SLIP = 0.03
"""The spread of a slip at release, which is rare and large."""
_CLEAR = 3.0
"""A block this many of its sides from every fallen one was not hit by them."""


class Move(NamedTuple):
    """A block that should have stayed still, and was then seen elsewhere."""

    block: int
    by: Array
    confirmed: bool
    """Whether a second sighting backs the first place. If not, that may have been seen wrongly."""


class Fall(NamedTuple):
    """How a tower came down."""

    levels: range
    """The lowest block to fall is among these. There are several if some are hidden."""
    direction: Array | None
    """A unit vector towards the fallen blocks, if any was seen."""


@dataclass(frozen=True)
class Evidence:
    """Of the last of some steps."""

    step: Step
    blocks: tuple[Block, ...]
    """The tower as the robot saw it when deciding, and then the new block where it was aimed."""
    centres: Normal
    """Where each truly was, by all sightings and aims, before the outcome is taken into account."""
    landing_seen: bool
    moves: tuple[Move, ...]
    fall: Fall | None
    stood_at_first: bool
    """Whether the whole tower was seen standing once the hand had drawn back."""
    slipped: bool = False
    """Whether the block is taken to have left its place as the fingers opened."""

    @classmethod
    def gather(cls, steps: Sequence[Step]) -> "Evidence":
        """Fuse what `steps` show."""
        step = steps[-1]
        blocks = intended_tower(step)
        located = [_locate(block, steps, blocks) for block in blocks]
        fall = _fall(step, blocks)
        moves = [move for _, move in located if move]
        return cls(
            step,
            blocks,
            Normal.stack([centre for centre, _ in located]),
            landing_seen=bool(_landing(step, blocks)),
            moves=(*moves, *_moved_bystanders(step, blocks)),
            fall=fall,
            stood_at_first=_standing_at_first(step, blocks) is not None,
        )

    def with_slip(self) -> "Evidence":
        """The same, but with the landing known only roughly."""
        means, covariances = self.centres
        loose = np.concatenate([covariances[:-1], covariances[-1:] + _SLIP**2 * np.eye(2)])
        return replace(self, centres=Normal(means, loose), landing_seen=False, slipped=True)


def aimed_offset(step: Step) -> Array:
    """Where the block was aimed, from the middle of the block below as that was seen."""
    top = step.before.block(step.decision.tower[-1])
    return np.subtract(step.decision.pose.xy, top.pose.xy)


def _locate(
    block: Block, steps: Sequence[Step], tower: Sequence[Block]
) -> tuple[Normal, Move | None]:
    """Fuse the clues to a block's place, leaving out any that clash with the best supported."""
    step, noise = steps[-1], steps[-1].decision.noise
    after = _sighting_after(step, block.id)
    error = placement_error(noise)
    aims = [
        Normal(each.decision.pose.xy + error.mean, error.covariance)
        for each in steps
        if each.decision.block == block.id and (each.judgement or each is step)
    ][-1:]
    if block.id == step.decision.block:
        best, *others = _landing(step, tower) + aims
        return best.fused_with(others), None
    deciding, earlier = sighting(block, noise), list(_earlier_sightings(block.id, steps))
    if block.remembered and earlier:
        deciding = earlier.pop()
    if at_release := _sightings_at_release(step, block.id):
        latest = at_release.pop(0)
        centre = latest.fused_with([*at_release, deciding, *aims, *earlier, *filter(None, [after])])
        # Of two snapshots that clash, the first was misread, unless an earlier one backs it.
        if any(map(deciding.agrees_with, earlier)) and not latest.agrees_with(deciding):
            return centre, Move(block.id, latest.mean - deciding.mean, confirmed=True)
        if after and step.judgement and step.judgement.stood and not after.agrees_with(latest):
            return centre, Move(block.id, after.mean - latest.mean, confirmed=True)
        return centre, None
    if after is None or after.agrees_with(deciding):
        return deciding.fused_with([*aims, *earlier, *([after] if after else [])]), None
    if any(after.agrees_with(each) and not deciding.agrees_with(each) for each in earlier):
        return after.fused_with([*aims, *earlier]), None
    confirmed = any(map(deciding.agrees_with, earlier))
    if step.released and not confirmed and step.judgement and not step.judgement.stood:
        return after.fused_with(aims), None  # A knock after the release would have been seen.
    move = Move(block.id, after.mean - deciding.mean, confirmed)
    return deciding.fused_with([*aims, *earlier]), move


def _landing(step: Step, tower: Sequence[Block]) -> list[Normal]:
    """The sightings of the new block on or over the tower, the most telling first."""
    block, noise = step.decision.block, step.decision.noise
    at_first = _standing_at_first(step, tower)
    held = _seen(step.looks[-1].scene, block) if step.looks else None
    settled = [at_first and sighting(at_first, noise), _sighting_after(step, block)]
    return [each for each in (*settled, held and sighting(held, noise)) if each]


def _standing_at_first(step: Step, tower: Sequence[Block]) -> Block | None:
    """The new block, if it was seen on the tower just after its release."""
    if step.released is None or is_seen_down(tower, step.released):
        return None
    return _seen(step.released, tower[-1].id)


def _sightings_at_release(step: Step, block_id: int) -> list[Normal]:
    """Of a block of the tower, while the new one was held over it. The last comes first."""
    scenes = (look.scene for look in reversed(step.looks) if look.scene.id != step.before.id)
    blocks = filter(None, (_seen(scene, block_id) for scene in scenes))
    return [sighting(block, step.decision.noise) for block in blocks]


def _earlier_sightings(block_id: int, steps: Sequence[Step]) -> Iterator[Normal]:
    scenes = {step.before.id: step.before for step in steps if block_id in step.decision.tower}
    for step in steps[:-1]:
        if step.after and block_id in _left_standing(step):
            scenes[step.after.id] = step.after
    del scenes[steps[-1].before.id]
    for scene in scenes.values():
        if block := _seen(scene, block_id):
            yield sighting(block, steps[-1].decision.noise)


def _sighting_after(step: Step, block_id: int) -> Normal | None:
    block = _seen(step.after, block_id) if block_id in _left_standing(step) else None
    if not block or not step.judgement:
        return None
    mean, covariance = sighting(block, step.decision.noise)
    return Normal(mean, covariance + (not step.judgement.stood) * _SHOVE**2 * np.eye(2))


def _left_standing(step: Step) -> tuple[int, ...]:
    height = step.judgement.height if step.judgement else 0
    return (*step.decision.tower, step.decision.block)[:height]


def _seen(scene: Scene | None, block_id: int) -> Block | None:
    block = scene.find(block_id) if scene else None
    return block if block and not block.remembered else None


def _fall(step: Step, blocks: Sequence[Block]) -> Fall | None:
    if not step.judgement or step.judgement.stood:
        return None
    height = min(step.judgement.height, len(blocks) - 1)
    down = {
        level: seen
        for level in range(height, len(blocks))
        if (seen := _seen(step.after, blocks[level].id))
    }
    levels = range(height, min(down, default=len(blocks) - 1) + 1)
    if not down:
        return Fall(levels, None)
    # The highest block leads the fall; those below it may be kicked the other way.
    away = np.subtract(down[max(down)].pose.xy, blocks[max(height - 1, 0)].pose.xy)
    distance = float(np.linalg.norm(away))
    return Fall(levels, away / distance if distance > blocks[0].size[0] / 2 else None)


def _moved_bystanders(step: Step, blocks: Sequence[Block]) -> Iterator[Move]:
    """Spare blocks that moved although nothing of the tower came near them."""
    noise, ours = step.decision.noise, [_seen(step.after, block.id) for block in blocks]
    if not all(ours):
        return
    touched = [b for b in (*ours, step.before.find(step.decision.block)) if b]
    for before in step.before.blocks:
        after = _seen(step.after, before.id)
        if not after or not before.resting or before.remembered:
            continue
        nearest = min(math.dist(after.pose.xy, block.pose.xy) for block in touched)
        if nearest > _CLEAR * max(after.size) and not sighting(before, noise).agrees_with(
            sighting(after, noise)
        ):
            yield Move(before.id, np.subtract(after.pose.xy, before.pose.xy), confirmed=False)
