"""Measuring a robot's noise from its own logs (thesis 5.5.2.1 and 5.5.3.1).

A log has no ground truth. Sight is measured by how far still blocks seem to move between looks,
and aim by where blocks are first seen over or on the tower.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.episode import Episode, Step
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.pose import Vector2
from causal_robot_py.core.scene import Block
from causal_robot_py.physics.statics import Array
from causal_robot_py.stacking.model import TowerModel
from causal_robot_py.stacking.tower import intended_tower

MIN_PLACEMENTS = 10

_ROUNDS = 8
_SAMPLES = 1024
_KNOCKED = 8.0
"""A block that seems to move this many times the median distance, and over a millimetre, did."""


class NoiseFit(NamedTuple):
    """The noise, and how much of the log it rests on."""

    noise: Noise
    sightings: int
    """Pairs of looks at a still block."""
    landings: int
    falls: int
    """Those that the noise can explain, which count as large errors that were not seen."""


def fit_noise(episodes: Iterable[Episode]) -> NoiseFit:
    """Per-axis perception and placement noise, and the bias of placement.

    fit_noise(read_episodes("logs/run")).noise
    """
    steps = [step for episode in episodes for step in episode.steps]
    stood = [step for step in steps if step.judgement and step.judgement.stood]
    fell = [step for step in steps if step.judgement and not step.judgement.stood]
    pairs = [(step, *pair) for step in stood for pair in _seen_twice(step)]
    still = [(old, new) for step, old, new in pairs if new.id != step.decision.block]
    landed = [(step, new) for step, _, new in pairs if new.id == step.decision.block]
    # Corrections hide the arm's own error, which only the first look at a held block shows.
    landed = [(step, new) for step, new in landed if not _was_seen_in_hand(step)]
    landed += _first_looks(steps)
    fell = [step for step in fell if not _was_seen_in_hand(step)]
    if min(len(landed), len(still)) < MIN_PLACEMENTS:
        raise InputError(
            f"fitting needs {MIN_PLACEMENTS} placements that were seen to stand, with other blocks "
            f"in sight; the log has {min(len(landed), len(still))}"
        )
    perception, sightings = _fit_perception(still)
    misses = np.array([np.subtract(new.pose.xy, _command(step)) for step, new in landed])
    blur = np.square(perception.sigma) + _own_variance([new for _, new in landed])
    seen = np.stack([misses, misses**2 - blur], axis=1)
    # A fall hides its landing, and those are the worst. Leaving them out would flatter the arm,
    # so each is filled in by expectation-maximisation.
    hidden: list[Array] = []
    for _ in range(_ROUNDS):
        noise = Noise(perception=perception, placement=_from_moments([*seen, *hidden]))
        hidden = [moments for step in fell if (moments := _hidden_moments(step, noise)) is not None]
    return NoiseFit(noise, sightings, len(landed), len(hidden))


def _was_seen_in_hand(step: Step) -> bool:
    return any(look.report.measured for look in step.looks)


def _command(step: Step) -> Vector2:
    return (step.looks[0].report.commanded if step.looks else step.decision.pose).xy


def _first_looks(steps: Sequence[Step]) -> Iterator[tuple[Step, Block]]:
    """Each block that was seen in the hand before any correction."""
    corrected = False
    for step in (step for step in steps if step.looks):
        if step.looks[0].report.measured and not corrected:
            yield step, step.looks[0].scene.block(step.decision.block)
        corrected = step.looks[-1].report.verdict == "correct"


def _seen_twice(step: Step) -> list[tuple[Block, Block]]:
    blocks = step.after.blocks if step.after else ()
    pairs = ((step.before.find(block.id), block) for block in blocks)
    return [
        (old, new)
        for old, new in pairs
        if old and all(block.resting and not block.remembered for block in (old, new))
    ]


def _own_variance(blocks: Sequence[Block]) -> Array:
    """What perception already reports along x and y, to which the fitted noise adds."""
    return np.asarray(np.mean([(block.covariance[0], block.covariance[7]) for block in blocks], 0))


def _fit_perception(still: Sequence[tuple[Block, Block]]) -> tuple[Gaussian, int]:
    moves = np.array([np.subtract(new.pose.xy, old.pose.xy) for old, new in still])
    distances = np.linalg.norm(moves, axis=1)
    moves = moves[distances <= max(_KNOCKED * float(np.median(distances)), 0.001)]
    variance = (moves**2).mean(axis=0) / 2 - _own_variance([b for pair in still for b in pair])
    return Gaussian(sigma=np.sqrt(variance.clip(min=0)).tolist()), len(moves)


def _from_moments(moments: Sequence[Array]) -> Gaussian:
    mean, square = np.mean(moments, axis=0)
    variance = (square - mean**2).clip(min=0) * len(moments) / (len(moments) - 1)
    return Gaussian(sigma=np.sqrt(variance).tolist(), bias=mean.tolist())


def _hidden_moments(step: Step, noise: Noise) -> Array | None:
    """The mean of the error and of its square, given a fall. None if noise would not cause one."""
    *tower, new = intended_tower(step)
    model = TowerModel(tower, noise, step.before.table_height, new)
    worlds = model.given_standing(model.draw(_SAMPLES, seed=0))
    errors = worlds[model.margins(worlds)[0] <= 0, -1] - new.pose.xy
    return np.array([errors.mean(axis=0), (errors**2).mean(axis=0)]) if len(errors) else None
