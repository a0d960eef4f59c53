"""The latch: a snapshot taken only from fresh frames of a still scene."""

import math
import uuid
from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, BlockSet, Scene
from causal_robot_py.perception.blocks import survey_blocks
from causal_robot_py.perception.camera import Camera, Floats
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.perception.symmetry import nearest_equivalent

_FRAMES_FUSED = 8
_STILL = np.diag([0.0003] * 3 + [math.radians(0.3)] * 3) ** 2
_CHI_SQUARED_MOVED = 30.0


class Latch:
    """Gathers frames until they agree. Make a new one for each snapshot.

        latch = Latch(BlockSet(), table_height=0.55, frame="base_footprint")
        while not latch.settled:
            latch.add(*next_frame())
        scene = latch.snapshot()

    Two frames that show the same blocks in the same places settle it. A block that only one
    frame shows takes a frame or two more: it is kept once seen again, and dropped once missed
    twice running, since it may have fallen out of sight.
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
        self._still: deque[dict[int, Block]] = deque(maxlen=_FRAMES_FUSED)
        self._moved: list[int] = []
        self._stamp = -math.inf

    def add(self, grey: Grey, camera: Camera, camera_pose: Pose, stamp: float) -> None:
        """Take in a frame, with the optical frame's pose at its stamp. A repeat is ignored."""
        if stamp == self._stamp:
            return
        camera.check_size(grey)
        markers = self._detector.detect(grey)
        survey = survey_blocks(
            markers, camera, camera_pose, self._block_set, self._table_height, held=self._held
        )
        blocks, self.warnings = survey.blocks, survey.warnings
        before = self._sightings()
        moved = [b.id for b in blocks if b.id in before and not _agree(before[b.id][0], b)]
        if moved:
            self._moved = moved
            self._still.clear()
        self._still.append({block.id: block for block in blocks})
        self._stamp = stamp

    @property
    def settled(self) -> bool:
        """Whether the frames so far show that the scene is still."""
        return len(self._still) >= 2 and all(len(s) >= 2 for s in self._sightings().values())

    @property
    def bridged(self) -> tuple[int, ...]:
        """The ids of the blocks that the last frame missed and the snapshot still holds."""
        return tuple(i for i in self._sightings() if i not in self._still[-1])

    def snapshot(self) -> Scene:
        """The frames that agree, fused into one scene with an id of its own."""
        if not self._still:
            raise CausalRobotError("no image has arrived from the camera", ErrorCode.NO_IMAGE)
        if len(self._still) == 1 and not self._moved:
            raise CausalRobotError(
                "one image has arrived from the camera, and it takes two to show a still scene",
                ErrorCode.NO_IMAGE,
            )
        sightings = self._sightings()
        if not self.settled:
            unsure = [i for i, seen in sightings.items() if len(seen) < 2]
            ids = ", ".join(map(str, self._moved if len(self._still) == 1 else unsure))
            raise CausalRobotError(
                f"the scene is not still; blocks that moved, came or went: {ids}",
                ErrorCode.SCENE_MOVING,
            )
        return Scene(
            blocks=tuple(_fuse(seen) for seen in sightings.values()),
            table_height=self._table_height,
            id=uuid.uuid4().hex,
            stamp=self._stamp,
            frame=self._frame,
        )

    def _sightings(self) -> dict[int, list[Block]]:
        """Every sighting, oldest first, of each block that one of the last two frames shows."""
        recent = sorted({i for frame in list(self._still)[-2:] for i in frame})
        return {i: [frame[i] for frame in self._still if i in frame] for i in recent}


def _covariance(block: Block) -> Floats:
    return np.reshape(block.covariance, (6, 6))


def _motion(start: Pose, end: Pose) -> Floats:
    """The shift and the least turn that take a cube from one pose to another."""
    first, second = Rotation.from_quat([start.orientation, end.orientation]).as_matrix()
    turn = Rotation.from_matrix(nearest_equivalent(second, first) @ first.T).as_rotvec()
    return np.concatenate([np.subtract(end.position, start.position), turn])


def _agree(earlier: Block, later: Block) -> bool:
    motion = _motion(earlier.pose, later.pose)
    spread = _covariance(earlier) + _covariance(later) + _STILL
    distance = motion @ np.linalg.solve(spread, motion)
    return earlier.resting == later.resting and bool(distance < _CHI_SQUARED_MOVED)


def _fuse(sightings: list[Block]) -> Block:
    """Average by covariance intersection: frames of a still scene share most of their error."""
    last = sightings[-1]
    weights = np.linalg.inv([_covariance(block) for block in sightings]) / len(sightings)
    motions = [_motion(last.pose, block.pose) for block in sightings]
    covariance = np.linalg.inv(weights.sum(axis=0))
    motion = covariance @ np.einsum("nij,nj->i", weights, motions)
    x, y, z = last.pose.position + motion[:3]
    if last.resting:
        yaw = math.remainder(last.pose.yaw + motion[5], math.pi / 2)
        pose = Pose.upright(x, y, last.pose.position[2], yaw)
    else:
        turned = Rotation.from_rotvec(motion[3:]) * Rotation.from_quat(last.pose.orientation)
        pose = Pose(position=(x, y, z), orientation=turned.as_quat().tolist())
    return last.model_copy(
        update={
            "pose": pose,
            "covariance": tuple(covariance.ravel().tolist()),
            "top_visible": any(block.top_visible for block in sightings[-2:]),
        }
    )
