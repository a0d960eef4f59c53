"""How likely a tower is to stand as it is (thesis 5.4.3.1)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from causal_robot_py.causal.limits import require_within
from causal_robot_py.core.decision import MAX_SAMPLES
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.physics.statics import Margins
from causal_robot_py.physics.support import pile_around
from causal_robot_py.stacking.model import TowerModel
from causal_robot_py.stacking.tower import tallest_tower

DEFAULT_SAMPLES = 4096


class Prediction(NamedTuple):
    """The chance that nothing falls."""

    p_stable: float
    standard_error: float
    """That of independent draws, which the even draws in use usually beat."""

    @classmethod
    def from_margins(cls, margins: Margins) -> "Prediction":
        """From one margin a world."""
        p_stable = float((margins > 0).mean())
        return cls(p_stable, math.sqrt(p_stable * (1 - p_stable) / margins.size))


def predict_stability(
    scene: Scene,
    noise: Noise,
    *,
    base: int | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Prediction:
    """The chance that the tower on `base` stands, with all that leans or is dropped on it.

        predict_stability(scene, Noise()).p_stable

    By default that is the tallest tower.
    """
    first = tallest_tower(scene)[0] if base is None else scene.block(base)
    pile = pile_around(first, scene.blocks)
    return predict_pile(pile, noise, table_height=scene.table_height, samples=samples, seed=seed)


def predict_pile(
    pile: Sequence[Block],
    noise: Noise,
    *,
    table_height: float = 0.0,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Prediction:
    """The chance that none of these blocks, given lowest first, comes down."""
    require_within("samples", samples, 1, MAX_SAMPLES)
    model = TowerModel(pile, noise, table_height)
    return Prediction.from_margins(model.margins(model.draw(samples, seed)))
