"""Look, decide, place, look again (thesis 5.3.4)."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.events import (
    EpisodeEnded,
    EpisodeStarted,
    Outcome,
    PlacementJudged,
    TrialOrdered,
)
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import MAX_BLOCKS, Block, Scene
from causal_robot_py.files.settings import Settings
from causal_robot_py.physics.support import rests_on
from causal_robot_py.stacking.choosing import Choice, Chooser
from causal_robot_py.stacking.glance import first_moved, shifted
from causal_robot_py.stacking.judge import standing_height
from causal_robot_py.stacking.placing import Placing, deciding_noise
from causal_robot_py.stacking.ports import Robot
from causal_robot_py.stacking.tower import tallest_tower, tower_on
from causal_robot_py.stacking.witness import Witness

MAX_TRIAL_OFFSET = 0.1
MAX_TRIAL_HEIGHT = 0.1
_DEFAULTS = Settings()


class Attempt:
    """One episode, from the first look to the outcome.

    attempt = Attempt(robot, report=print)
    attempt.build()
    attempt.outcome, attempt.height
    """

    def __init__(
        self,
        robot: Robot,
        report: Callable[[str], None],
        seed: int = 0,
        settings: Settings = _DEFAULTS,
    ) -> None:
        self.witness = Witness(robot, report)
        self.id = self.witness.episode
        self.outcome: Outcome | None = None
        self.height = 0
        self._seed, self._settings, self._release = seed, settings, settings.release
        self._base = 0
        self._chosen: tuple[Chooser, Choice] | None = None

    @property
    def decision(self) -> Decision | None:
        """The latest."""
        return self._chosen[1].decision if self._chosen else None

    def build(
        self, base: int | None = None, queue: Sequence[int] = (), max_height: int = MAX_BLOCKS
    ) -> None:
        """Put the queue's blocks on `base`; by default, all in reach on the tallest tower."""
        with self._ending_on_error():
            blocks = self._begin(base, queue, max_height)
            while blocks and not self.outcome:
                self._decide(blocks.pop(0), remaining=blocks)
                if not self.outcome:
                    self._execute()
            self._end_standing()

    def decide(self, base: int | None, block: int | None, position: Vector2 | None = None) -> None:
        """Look, and choose one placement or take the one at `position`. Nothing is picked up."""
        with self._ending_on_error():
            self._decide(self._begin_one(base, block), position)

    def execute(self) -> None:
        """Make the placement that `decide` chose, if the blocks are still where they were."""
        with self._ending_on_error():
            assert self._chosen
            _, choice = self._chosen
            concerned = (*choice.tower, choice.scene.block(choice.decision.block))
            if (moved := first_moved(concerned, self.witness.look(choice.tower))) is not None:
                raise CausalRobotError(
                    f"block {moved} has moved since the decision", ErrorCode.SCENE_CHANGED
                )
            self._execute()
            self._end_standing()

    def trial(self, base: int | None, block: int | None, offset: Vector2, height: float) -> None:
        """Let a block go `height` above the tower and `offset` from its middle, uncorrected."""
        if not (math.hypot(*offset) <= MAX_TRIAL_OFFSET and 0.001 <= height <= MAX_TRIAL_HEIGHT):
            raise InputError(
                f"a trial's offset may be up to {MAX_TRIAL_OFFSET} m, and its release height from "
                f"0.001 to {MAX_TRIAL_HEIGHT} m; got {offset} and {height}"
            )
        with self._ending_on_error():
            self._release = self._release.model_copy(update={"look": "record"})
            block = self._begin_one(base, block)
            self.witness.log(TrialOrdered(offset=offset, release_height=height))
            self._decide(block, shifted(tower_on(self._scene, self._base)[-1].pose, offset).xy)
            self._execute(extra_height=height - self._settings.motion.release_height)
            self._end_standing()

    def end(self, outcome: Outcome, reason: str = "") -> None:
        """Close the episode."""
        self.outcome = outcome
        self.witness.log(EpisodeEnded(outcome=outcome, height=self.height, reason=reason))

    @property
    def _scene(self) -> Scene:
        return self.witness.scenes[-1]

    def _begin_one(self, base: int | None, block: int | None) -> int:
        return self._begin(base, () if block is None else (block,), MAX_BLOCKS, most=1)[0]

    def _begin(
        self, base: int | None, queue: Sequence[int], max_height: int, most: int = MAX_BLOCKS
    ) -> list[int]:
        if len(set(queue)) < len(queue):
            raise InputError("the queue names a block twice")
        scene = self.witness.first_look(base)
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
        self.witness.log(EpisodeStarted(base=self._base, queue=tuple(blocks)))
        return blocks

    def _spare_blocks(self, tower: Sequence[Block]) -> list[int]:
        scene, top = self._scene, tower[-1]

        def can_add(block: Block) -> bool:
            target = Pose.upright(*top.pose.xy, top.top + block.size[2] / 2, top.pose.yaw)
            return self.witness.robot.can_place(scene, block.id, target)

        spare = sorted(
            b.id for b in scene.blocks if _is_loose(b, scene) and b not in tower and can_add(b)
        )
        if not spare:
            raise CausalRobotError("no spare block is in sight and in reach", ErrorCode.UNREACHABLE)
        return spare

    def _decide(
        self, block: int, position: Vector2 | None = None, remaining: Sequence[int] = ()
    ) -> None:
        chooser = Chooser(self.witness, block, self._base, tuple(remaining), self._seed)
        choice = chooser.choose(deciding_noise(self._settings.noise, self._release), position)
        self._chosen = chooser, choice
        if choice.goes_ahead:
            x, y = choice.decision.pose.xy
            self.witness.report(f"block {block} goes at ({x:.3f}, {y:.3f}), {choice.chance}")
        else:
            self.end("declined", choice.refusal)

    def _execute(self, extra_height: float = 0.0) -> None:
        assert self._chosen
        witness, (chooser, choice) = self.witness, self._chosen
        noise, release_height = self._settings.noise, self._settings.motion.release_height
        placing = Placing(
            chooser, choice, self._scene, noise, self._release, release_height, extra_height
        )
        expected = placing.run()
        self._chosen = chooser, placing.choice
        after = witness.look(expected or placing.choice.tower)
        if expected is None:
            self.end("declined", placing.refusal)
            return
        self.height = height = standing_height(expected, after)
        stood = height == len(expected)
        witness.log(
            PlacementJudged(block=chooser.block, scene_id=after.id, stood=stood, height=height)
        )
        witness.report(f"the tower stands {height} high" if stood else "the tower fell")
        if not stood:
            self.end("fell")

    def _end_standing(self) -> None:
        if not self.outcome:
            self.end("stood")

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.outcome:
                self.end("aborted", str(error))
            raise


def _is_loose(block: Block, scene: Scene) -> bool:
    covered = any(rests_on(other, block) for other in scene.blocks)
    return block.resting and not block.remembered and not covered
