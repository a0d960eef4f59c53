"""Getting a decision about one block that the arm can carry out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from causal_robot_py.core.decision import MAX_LOOKS, Decision, PlacementRequest
from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.events import PlacementDecided
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Vector2
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.stacking.tower import tower_on
from causal_robot_py.stacking.witness import Witness

_CHOICES_TRIED = 4


class Choice(NamedTuple):
    """A decision, and the scene that it was made from."""

    scene: Scene
    decision: Decision

    @property
    def tower(self) -> tuple[Block, ...]:
        """As it was seen then."""
        return tuple(map(self.scene.block, self.decision.tower))

    @property
    def goes_ahead(self) -> bool:
        """A placement that a person asked for is made however unlikely it is to stand."""
        return self.decision.accepted or self.decision.policy == "told"

    @property
    def chance(self) -> str:
        """In words."""
        return f"{self.decision.p_stable:.0%} likely to stand"

    @property
    def refusal(self) -> str:
        """Why it does not go ahead."""
        decision = self.decision
        if decision.p_stable >= decision.rule.threshold:
            return f"block {decision.block} is {self.chance}, which is not worth the risk of a fall"
        return f"the best placement of block {decision.block} is only {self.chance}"


@dataclass(frozen=True)
class Chooser:
    """Asks the policy where `block` goes on the tower on `base`, and logs each decision."""

    witness: Witness
    block: int
    base: int
    remaining: tuple[int, ...]
    seed: int

    def choose(self, noise: Noise, position: Vector2 | None) -> Choice:
        """From the latest scene, and from as many more as the policy asks for."""
        looks = 0
        while True:
            choice = self._logged(self._within_reach(noise, position, looks))
            if not choice.decision.look_again:
                return choice
            self.witness.report("another look is worth its cost")
            self.witness.look(tower_on(choice.scene, self.base))
            looks += 1

    def choose_in_hand(self, scene: Scene, noise: Noise, position: Vector2 | None) -> Choice:
        """With the block over the tower, from `scene` alone."""
        decision = self._ask(scene, noise, position=position, looks=MAX_LOOKS)
        return self._logged(Choice(scene, decision))

    def chance(self, scene: Scene, noise: Noise, position: Vector2) -> float:
        """That the tower stands if the block is let go there."""
        return self._ask(scene, noise, position=position).p_stable

    def _within_reach(self, noise: Noise, position: Vector2 | None, looks: int) -> Choice:
        *earlier, scene = self.witness.scenes
        unreachable: list[Vector2] = []
        while len(unreachable) < _CHOICES_TRIED:
            decision = self._ask(
                scene,
                noise,
                position=position,
                unreachable=unreachable,
                earlier=earlier,
                looks=looks,
            )
            choice = Choice(scene, decision)
            robot = self.witness.robot
            if not choice.goes_ahead or robot.can_place(scene, self.block, decision.pose):
                return choice
            unreachable.append(decision.pose.xy)
            if decision.policy in ("centre", "told"):
                break
        raise CausalRobotError(
            f"the arm cannot take block {self.block} to the top of the tower", ErrorCode.UNREACHABLE
        )

    def _ask(self, scene: Scene, noise: Noise, **details: Any) -> Decision:
        request = PlacementRequest(
            scene=scene,
            block=self.block,
            base=self.base,
            remaining=self.remaining,
            seed=self.seed,
            noise=noise,
            **details,
        )
        return self.witness.robot.choose(request)

    def _logged(self, choice: Choice) -> Choice:
        self.witness.log(PlacementDecided(decision=choice.decision))
        return choice
