"""Choosing where the next block goes (thesis 5.4.3.2)."""

import math
from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np

from causal_robot_py.core.decision import Candidate, Decision, DecisionRule, Policy, checked_policy
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.physics.statics import Array, Margins, Statics
from causal_robot_py.physics.support import lies_flat, pile_around, rests_on
from causal_robot_py.stacking.model import TowerModel
from causal_robot_py.stacking.prediction import Prediction
from causal_robot_py.stacking.tower import tallest_tower, tower_on

MAX_ROLLOUT_GRID = 5
_AVOIDED = 0.008
"""A candidate this near to an unreachable placement is taken to be unreachable too."""
_DEFAULT_RULE = DecisionRule()


def select_placement(
    scene: Scene,
    block: Block,
    noise: Noise,
    *,
    base: int | None = None,
    rule: DecisionRule = _DEFAULT_RULE,
    policy: Literal["greedy", "centre"] = "greedy",
    seed: int = 0,
    unreachable: Sequence[Vector2] = (),
) -> Decision:
    """Where to put `block` on the tower on `base`, by default the tallest.

        choice = select_placement(scene, block, Noise())
        choice.pose, choice.p_stable, choice.accepted, choice.candidates

    The block takes the yaw of the one below. The policy "centre" is the thesis's baseline.
    The greedy policy keeps away from the `unreachable` placements.
    """
    if checked_policy(policy) == "despot":
        raise InputError("despot needs the remaining blocks; ask it through stacking.decide.decide")
    options = Options(scene, tower_for(scene, block, base), block, noise, rule, seed)
    options.avoid(unreachable)
    return options.decide(options.best() if policy == "greedy" else options.top.pose.xy, policy)


def assess_placement(
    scene: Scene,
    block: Block,
    position: Vector2,
    noise: Noise,
    *,
    base: int | None = None,
    rule: DecisionRule = _DEFAULT_RULE,
    seed: int = 0,
) -> Decision:
    """The decision to aim `block` at `position`, in the scene's frame."""
    if not all(map(math.isfinite, position)):
        raise InputError(f"a position must be two finite numbers; got {position}")
    options = Options(scene, tower_for(scene, block, base), block, noise, rule, seed)
    return options.decide(position, "told")


def place_on(
    tower: Sequence[Block], noise: Noise, rule: DecisionRule = _DEFAULT_RULE, seed: int = 0
) -> Decision:
    """The best place for another block like the top one, on a column that may not even stand."""
    block = tower[-1].model_copy(update={"id": max(each.id for each in tower) + 1})
    options = Options(Scene(blocks=tuple(tower)), tower, block, noise, rule, seed, standing=False)
    return options.decide(options.best(), "greedy")


def tower_for(scene: Scene, block: Block, base: int | None) -> tuple[Block, ...]:
    """The tower on `base`, or the tallest, if `block` can go on it."""
    tower = tallest_tower(scene, without=[block.id]) if base is None else tower_on(scene, base)
    if any(member.id == block.id for member in tower):
        raise InputError(f"block {block.id} is part of the tower, so it cannot go on top")
    if not lies_flat(tower[0]):
        raise InputError(f"block {tower[0].id} is not resting flat, so it cannot be a base")
    if any(rests_on(other, block) for other in scene.blocks if scene.find(block.id)):
        raise InputError(f"block {block.id} has another block on top of it")
    return tower


class Options:
    """The places where one block could go on one tower, all weighed on the same draws.

    `standing` is the evidence that the tower stands now, which a robot has and a table has not.
    `stood_at` has the heights at which it was seen standing before.
    """

    def __init__(
        self,
        scene: Scene,
        tower: Sequence[Block],
        block: Block,
        noise: Noise,
        rule: DecisionRule = _DEFAULT_RULE,
        seed: int = 0,
        *,
        standing: bool = True,
        stood_at: Collection[int] = (),
    ) -> None:
        self._scene, self.tower = scene, tower
        self.noise, self._rule, self._seed = noise, rule, seed
        self.stood_at = stood_at
        self.top = top = tower[-1]
        pose = Pose.upright(*top.pose.xy, top.top + block.size[2] / 2, top.pose.yaw)
        self._new = block.model_copy(update={"pose": pose, "resting": True})
        others = [other for other in scene.blocks if other.id != block.id]
        pile = pile_around(tower[0], others) if len(others) > len(tower) else tower
        self.model = TowerModel(pile, noise, scene.table_height, self._new)
        worlds = self.model.draw(rule.samples, seed)
        self._worlds = self.model.given_standing(worlds, stood_at) if standing else worlds
        self.share_standing = len(self._worlds) / len(worlds)
        self._unreachable: tuple[Vector2, ...] = ()
        self.aims = self._grid()
        self._margins = self.margins(self.aims)
        self._chances = (self._margins > 0).sum(axis=1, dtype=np.int32) / len(self._worlds)

    def margins(self, aims: Sequence[Vector2] | Array) -> Margins:
        """By aim and world, a number that is positive if everything stands."""
        return self.model.margins(self._worlds, np.subtract(aims, self.top.pose.xy))

    def weigh(self, aims: Sequence[Vector2]) -> list[Candidate]:
        """Each aim, with its chance."""
        chances = (self.margins(aims) > 0).mean(axis=1).tolist()
        return [Candidate(position=aim, p_stable=p) for aim, p in zip(aims, chances, strict=True)]

    def avoid(self, unreachable: Sequence[Vector2]) -> None:
        """Leave out the candidates near placements that the arm cannot make."""
        if not unreachable:
            return
        self._unreachable = tuple(unreachable)
        kept = np.linalg.norm(self.aims[:, None] - unreachable, axis=-1).min(axis=1) > _AVOIDED
        if not kept.any():
            raise CausalRobotError("no placement on the tower is in reach", ErrorCode.UNREACHABLE)
        self.aims, self._margins = self.aims[kept], self._margins[kept]
        self._chances = self._chances[kept]

    def within_reach(self, aim: Vector2) -> Vector2:
        """The aim; or, if it is near an unreachable placement, the nearest candidate."""
        if all(math.dist(aim, other) > _AVOIDED for other in self._unreachable):
            return aim
        x, y = self.aims[np.linalg.norm(self.aims - aim, axis=1).argmin()].tolist()
        return x, y

    def best(self) -> Vector2:
        """The centroid of the candidates that are nearly the best.

        Where many tie, as they do with little noise, that lies deep inside the safe region.
        """
        rule, chances = self._rule, self._chances
        if rule.objective == "probability" and chances.max() > 0:
            least = chances.max() * (1 - rule.cluster)
            near = chances >= max(least, rule.threshold if chances.max() >= rule.threshold else 0)
        else:
            worst = math.ceil(rule.tail * len(self._worlds))
            cvar = np.partition(self._margins, worst - 1, axis=1)[:, :worst].mean(axis=1)
            near = cvar >= cvar.max() - rule.cluster * min(self.top.size[:2]) / 2
        # Candidates that ring an unreachable placement have it as their centroid.
        aims = self.aims[near]
        centroid = aims.mean(axis=0)
        nearest = aims[np.linalg.norm(aims - centroid, axis=1).argmin()]
        x, y = (nearest if self._unreachable else centroid).tolist()
        return x, y

    def decide(self, aim: Vector2, policy: Policy | Literal["told"]) -> Decision:
        """The decision to aim there."""
        prediction = Prediction.from_margins(self.margins([aim]))
        candidates = zip(self.aims.round(7).tolist(), self._chances.tolist(), strict=True)
        return Decision(
            scene_id=self._scene.id,
            block=self._new.id,
            tower=tuple(block.id for block in self.tower),
            policy=policy,
            pose=Pose.upright(*aim, self._new.pose.position[2], self.top.pose.yaw),
            **prediction._asdict(),
            accepted=prediction.p_stable >= self._rule.threshold,
            candidates=tuple(Candidate(position=xy, p_stable=chance) for xy, chance in candidates),
            noise=self.noise,
            rule=self._rule,
            seed=self._seed,
            unreachable=self._unreachable,
        )

    def _grid(self) -> Array:
        """Aims that land, on average, in the middles of equal cells of the true top face."""
        count = self._rule.grid
        if not self.model.uses_statics:
            count = min(count, MAX_ROLLOUT_GRID)
        steps = (2 * np.arange(count) + 1) / count - 1
        cells = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)
        face = Statics.of([self.top])
        bias = np.add(self.noise.perception.bias, self.noise.placement.bias)
        return np.asarray((cells * face.half_faces[0]) @ face.axes[0] + self.top.pose.xy - bias)
