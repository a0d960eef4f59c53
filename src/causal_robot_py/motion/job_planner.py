"""Choosing the grasp and the postures for a whole pick and place, or for the rest of one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.grasps import Grasp, grasps
from causal_robot_py.motion.ports import ARRIVAL_TOLERANCE
from causal_robot_py.motion.sight import Sight
from causal_robot_py.motion.stages import Plan, StagePlanner, after
from causal_robot_py.motion.surroundings import Surroundings

_NEARBY = 0.1
_ELBOW_ROOM = 0.06
_UNMOVED = 0.001

_Request = tuple[Block, Pose, Surroundings]


@dataclass
class Job:
    """A pick and place under way."""

    grasp: Grasp
    target: Pose
    stage: str
    """The last one to start; `lift` as soon as the grasp is confirmed."""
    paused_at: Joints | None = None
    """Where the arm was left, if that stage ran to its end."""

    @property
    def is_holding(self) -> bool:
        """Whether the block is in the hand."""
        return self.stage in ("lift", "carry", "lower")


class JobPlanner:
    """It prefers plans that keep the block in view. `around` never has the job's own block."""

    def __init__(
        self,
        robot: RobotProfile,
        stages: StagePlanner,
        camera: str | Pose | None,
        raise_if_stopped: Callable[[], None],
    ) -> None:
        self._robot, self._stages, self._raise_if_stopped = robot, stages, raise_if_stopped
        rooms = (_ELBOW_ROOM, 0.0)
        sights = [Sight(stages.planner, camera, room) for room in rooms] if camera else []
        self._best_first = [replace(stages, sight=sight) for sight in (*sights, None)]
        self._showing = replace(stages, sight=sights[-1] if sights else None)
        self._last: tuple[Joints, _Request, tuple[Grasp, Plan]] | None = None

    def whole(
        self, start: Joints, block: Block, target: Pose, around: Surroundings
    ) -> tuple[Grasp, Plan]:
        """From an empty hand. A placement that has just been checked is not planned again."""
        request, last = (block, target, around), self._last
        if not (
            last and last[1] == request and _agree(start, last[0], self._robot.joints, _UNMOVED)
        ):
            self._last = last = start, request, self._search(start, *request)
        return last[2]

    def is_paused_after(self, job: Job, stage: str, now: Joints) -> bool:
        """Whether that stage was the last to run, to its end, and the arm has not moved since."""
        if job.stage != stage or job.paused_at is None:
            return False
        return _agree(now, job.paused_at, self._robot.arm.joints, ARRIVAL_TOLERANCE)

    def onward(self, start: Joints, job: Job, target: Pose, around: Surroundings) -> Plan:
        """From where the job stopped, with the block in the hand or between its fingers."""
        stages, grasp = self._stages, job.grasp
        if job.stage == "approach":
            if not (taking := stages.close_on(start, grasp, around)):
                raise unreachable(f"block {grasp.block.id} cannot be lifted")
            return taking | self.from_hand(after(start, taking), grasp, target, around)
        plan, still_lowered = None, self.is_paused_after(job, "lower", start)
        if job.stage == "lower" and job.paused_at and target == job.target:
            # The caller may have measured the block as it hangs, so it must not be moved again.
            if still_lowered and (plan := stages.let_go(start, grasp, target, around)):
                return plan
            job.paused_at = None
            raise unreachable(f"block {grasp.block.id} cannot be let go where it was lowered")
        if still_lowered and math.dist(target.position, job.target.position) < _NEARBY:
            plan = stages.shift(start, grasp, target, around)
        return plan or self.from_hand(start, grasp, target, around)

    def from_hand(self, start: Joints, grasp: Grasp, target: Pose, around: Surroundings) -> Plan:
        """From anywhere, with the block in the hand."""
        plan: Plan = {}
        if self._stages.is_cramped(start, grasp, around):
            lift = self._stages.lift(start, grasp, around)
            plan = {"lift": lift} if lift else {}
        for stages in self._best_first:
            for place in stages.places(after(start, plan), grasp, target, around):
                return plan | place
        raise unreachable(f"the block in the hand cannot be set down at {point(target)}")

    def showing(self, start: Joints, grasp: Grasp, pose: Pose, around: Surroundings) -> Trajectory:
        """To the block held in the air at `pose`, where the camera sees it."""
        if not (carry := self._showing.hold_at(start, grasp, pose, around)):
            raise unreachable(f"the block in the hand cannot be shown at {point(pose)}")
        return carry

    def _search(
        self, start: Joints, block: Block, target: Pose, around: Surroundings
    ) -> tuple[Grasp, Plan]:
        if not block.resting:
            raise unreachable(f"block {block.id} does not lie flat")
        if not (candidates := list(grasps(block, self._robot.gripper))):
            raise unreachable(f"block {block.id} is too wide for the hand")
        tried = picked = False
        for stages in self._best_first:
            for grasp in stages.placeable(start, self._heeding(candidates), target, around):
                tried = True
                for pick in stages.picks(start, grasp, around):
                    picked = True
                    for place in stages.places(after(start, pick), grasp, target, around):
                        return grasp, pick | place
                    break  # Another posture for the same grasp seldom helps the place.
        failure = f"cannot be set down at {point(target)}"
        if tried and not picked:
            failure = f"at {point(block.pose)} cannot be picked up"
        reason = "it is out of reach, or something is in the way"
        raise unreachable(f"block {block.id} {failure}: {reason}")

    def _heeding(self, candidates: list[Grasp]) -> Iterator[Grasp]:
        for grasp in candidates:
            self._raise_if_stopped()
            yield grasp


def unreachable(message: str) -> CausalRobotError:
    """The error of a motion that cannot be planned."""
    return CausalRobotError(message, ErrorCode.UNREACHABLE)


def point(pose: Pose) -> str:
    """A position, for a message."""
    return "({:.3f}, {:.3f}, {:.3f})".format(*pose.position)


def _agree(one: Joints, other: Joints, names: tuple[str, ...], tolerance: float) -> bool:
    return all(abs(one[name] - other[name]) < tolerance for name in names)
