"""The latch: a snapshot taken only from fresh frames of a still scene."""

import math
import uuid

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, BlockSet, Scene
from causal_robot_py.perception.blocks import survey_blocks
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.footing import with_footings
from causal_robot_py.perception.fusion import agree, fuse
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.markers import MarkerDetector

STILL_FOR = 0.09
"""Seconds that the frames must span. Between two fast frames, a slow fall looks like rest."""
BRIDGED_FOR = 0.5
"""Seconds that a hidden block keeps its place."""
_MOST_SIGHTINGS = 32


class Latch:
    """Gathers frames until they agree. Make a new one for each snapshot.

        latch = Latch(BlockSet(), table_height=0.55, frame="base_footprint")
        while not latch.settled:
            latch.add(*next_frame())
        scene = latch.snapshot()

    It is settled when every block in sight has been seen twice, and none has moved for a tenth
    of a second. A block that was seen still and is then briefly hidden stays, as `remembered`.
    The `held` block gets a free pose.
    """

    def __init__(
        self, block_set: BlockSet, table_height: float, frame: str, *, held: int | None = None
    ) -> None:
        self.warnings: tuple[str, ...] = ()
        """What did not add up in the last frame, such as one id on two cubes."""
        self._block_set = block_set
        self._table_height = table_height
        self._frame = frame
        self._held = held
        self._detector = MarkerDetector(block_set.dictionary)
        self._sightings: dict[int, list[Block]] = {}
        self._last_seen: dict[int, float] = {}
        self._moved: list[int] = []
        self._first, self._stamp = math.inf, -math.inf

    def add(self, grey: Grey, camera: Camera, camera_pose: Pose, stamp: float) -> None:
        """Take in a frame, with the optical frame's pose at its stamp. An old one is ignored."""
        if stamp <= self._stamp:
            return
        camera.check_size(grey)
        markers = self._detector.detect(grey)
        survey = survey_blocks(
            markers, camera, camera_pose, self._block_set, self._table_height, held=self._held
        )
        blocks, self.warnings = survey.blocks, survey.warnings
        self._view = grey, markers, camera, camera_pose
        before = self._sightings
        moved = [b.id for b in blocks if b.id in before and not agree(before[b.id][0], b)]
        if moved or math.isinf(self._stamp):
            self._sightings, self._moved, self._first = {}, moved, stamp
        for block in blocks:
            seen = self._sightings.setdefault(block.id, [])
            seen[_MOST_SIGHTINGS - 1 :] = [block]
            self._last_seen[block.id] = stamp
        previous, self._stamp = self._stamp, stamp
        self._sightings = {
            i: seen
            for i, seen in sorted(self._sightings.items())
            if self._last_seen[i] >= previous or self._is_sure(i)
        }

    @property
    def settled(self) -> bool:
        """Whether the frames so far show that the scene is still."""
        return self._stamp >= self._first + STILL_FOR and all(map(self._is_sure, self._sightings))

    def snapshot(self) -> Scene:
        """The frames that agree, fused into one scene with an id of its own."""
        if not self.settled:
            raise self._failure()
        blocks = (
            fuse(seen).model_copy(update={"remembered": self._last_seen[i] < self._stamp})
            for i, seen in self._sightings.items()
        )
        scene = Scene(
            blocks=tuple(blocks),
            table_height=self._table_height,
            id=uuid.uuid4().hex,
            stamp=self._stamp,
            frame=self._frame,
        )
        return with_footings(scene, *self._view, self._block_set)

    def _is_sure(self, block: int) -> bool:
        """One sighting may be of a block on its way, and an old one of a block that has gone."""
        is_recent = self._stamp - self._last_seen[block] <= BRIDGED_FOR
        return len(self._sightings[block]) > 1 and is_recent

    def _failure(self) -> CausalRobotError:
        if math.isinf(self._stamp):
            return CausalRobotError("no image has arrived from the camera", ErrorCode.NO_IMAGE)
        is_brief = self._stamp < self._first + STILL_FOR
        if is_brief and not self._moved:
            return CausalRobotError(
                f"the camera's images span {self._stamp - self._first:.2f} s, "
                f"and it takes {STILL_FOR} s to show a still scene",
                ErrorCode.NO_IMAGE,
            )
        ids = self._moved if is_brief else [i for i in self._sightings if not self._is_sure(i)]
        return CausalRobotError(
            f"the scene is not still; blocks that moved, came or went: {', '.join(map(str, ids))}",
            ErrorCode.SCENE_MOVING,
        )
