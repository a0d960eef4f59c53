"""Look, decide, place, look again (thesis 5.3.4)."""

import math
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.events import (
    EpisodeEnded,
    EpisodeStarted,
    Outcome,
    Payload,
    PlacementDecided,
    PlacementJudged,
    SceneLatched,
    StageStarted,
)
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import MAX_BLOCKS, Block, Scene
from causal_robot_py.stacking.judge import standing_height, with_hidden_supports
from causal_robot_py.stacking.ports import Robot
from causal_robot_py.stacking.tower import tallest_tower, tower_on

_MOVED = 0.005
"""A decision lapses once a block that it rests on has moved this far."""
_CHOICES_TRIED = 4


class Attempt:
    """One episode, from the first look to the outcome.

    attempt = Attempt(robot, report=print)
    attempt.build()
    attempt.outcome, attempt.height
    """

    def __init__(self, robot: Robot, report: Callable[[str], None], seed: int = 0) -> None:
        self.robot = robot
        self.report = report
        self.id = uuid.uuid4().hex[:8]
        self.outcome: Outcome | None = None
        self.height = 0
        self.decision: Decision | None = None
        self._seed = seed
        self._base = 0
        self._scene = Scene(blocks=())

    def build(
        self, base: int | None = None, queue: Sequence[int] = (), max_height: int = MAX_BLOCKS
    ) -> None:
        """Put the queue's blocks on `base`; by default, all in reach on the tallest tower."""
        with self._ending_on_error():
            for block in self._begin(base, queue, max_height):
                self._decide(block)
                if not self.outcome:
                    self._execute()
                if self.outcome:
                    return
            self.end("stood")

    def decide(self, base: int | None, block: int | None, position: Vector2 | None = None) -> None:
        """Look, and choose one placement or take the one at `position`. Nothing is picked up."""
        with self._ending_on_error():
            queue = self._begin(base, () if block is None else (block,), MAX_BLOCKS, most=1)
            self._decide(queue[0], position)

    def execute(self) -> None:
        """Make the placement that `decide` chose, if the blocks are still where they were."""
        with self._ending_on_error():
            assert self.decision
            now = self._look(tower_on(self._scene, self._base))
            for block_id in (*self.decision.tower, self.decision.block):
                before, seen = self._scene.block(block_id), now.find(block_id)
                if not seen or math.dist(before.pose.position, seen.pose.position) > _MOVED:
                    raise CausalRobotError(
                        f"block {block_id} has moved since the decision", ErrorCode.SCENE_CHANGED
                    )
            self._scene = now
            self._execute()
            if not self.outcome:
                self.end("stood")

    def end(self, outcome: Outcome, reason: str = "") -> None:
        """Close the episode."""
        self.outcome = outcome
        self._log(EpisodeEnded(outcome=outcome, height=self.height, reason=reason))

    def _begin(
        self, base: int | None, queue: Sequence[int], max_height: int, most: int = MAX_BLOCKS
    ) -> list[int]:
        if len(set(queue)) < len(queue):
            raise InputError("the queue names a block twice")
        self._scene = scene = self._look(())
        if not scene.blocks:
            raise CausalRobotError("no block is in sight", ErrorCode.BLOCK_NOT_SEEN)
        tower = tallest_tower(scene, without=queue) if base is None else tower_on(scene, base)
        self._base, self.height = tower[0].id, len(tower)
        for block in map(scene.block, queue):
            if block in tower:
                raise InputError(f"block {block.id} is part of the tower")
        if self.height >= max_height:
            raise InputError(f"the tower is {self.height} blocks high already")
        blocks = (list(queue) or self._spare_blocks(tower))[: min(most, max_height - self.height)]
        self._log(EpisodeStarted(base=self._base, queue=tuple(blocks)))
        return blocks

    def _spare_blocks(self, tower: Sequence[Block]) -> list[int]:
        scene, top = self._scene, tower[-1]

        def can_add(block: Block) -> bool:
            target = Pose.upright(*top.pose.xy, top.top + block.size[2] / 2, top.pose.yaw)
            return self.robot.can_place(scene, block.id, target)

        spare = sorted(b.id for b in scene.blocks if b.resting and b not in tower and can_add(b))
        if not spare:
            raise CausalRobotError("no spare block is in sight and in reach", ErrorCode.UNREACHABLE)
        return spare

    def _decide(self, block: int, position: Vector2 | None = None) -> None:
        self.decision = decision = self._choose_within_reach(block, position)
        self._log(PlacementDecided(decision=decision))
        chance = f"{decision.p_stable:.0%} likely to stand"
        if _goes_ahead(decision):
            x, y = decision.pose.xy
            self.report(f"block {block} goes at ({x:.3f}, {y:.3f}), {chance}")
        else:
            self.end("declined", f"the best placement of block {block} is only {chance}")

    def _choose_within_reach(self, block: int, position: Vector2 | None) -> Decision:
        scene = self._scene
        unreachable: list[Vector2] = []
        while len(unreachable) < _CHOICES_TRIED:
            decision = self.robot.choose(
                scene, block, self._base, self._seed, position, unreachable
            )
            if not _goes_ahead(decision) or self.robot.can_place(scene, block, decision.pose):
                return decision
            unreachable.append(decision.pose.xy)
            if decision.policy != "greedy":
                break
        raise CausalRobotError(
            f"the arm cannot take block {block} to the top of the tower", ErrorCode.UNREACHABLE
        )

    def _execute(self) -> None:
        assert self.decision
        scene, block, target = self._scene, self.decision.block, self.decision.pose

        def report_stage(stage: str) -> None:
            self._log(StageStarted(block=block, stage=stage))
            self.report(f"block {block}: {stage}")

        self.robot.place(scene, block, target, report_stage)
        expected = (*tower_on(scene, self._base), scene.block(block).at(target))
        self._scene = after = self._look(expected)
        self.height = standing_height(expected, after)
        stood = self.height == len(expected)
        self._log(PlacementJudged(block=block, scene_id=after.id, stood=stood, height=self.height))
        self.report(f"the tower stands {self.height} high" if stood else "the tower fell")
        if not stood:
            self.end("fell")

    def _look(self, tower: Sequence[Block]) -> Scene:
        self.report("looking")
        scene = with_hidden_supports(tower, self.robot.look())
        self._log(SceneLatched(scene=scene))
        return scene

    def _log(self, payload: Payload) -> None:
        self.robot.log(self.id, payload)

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.outcome:
                self.end("aborted", str(error))
            raise


def _goes_ahead(decision: Decision) -> bool:
    """A placement that a person asked for is made however unlikely it is to stand."""
    return decision.accepted or decision.policy == "told"
