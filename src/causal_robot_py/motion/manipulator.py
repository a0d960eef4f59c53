"""Running the stages on a robot, and picking up where an interrupted motion left off."""

from collections.abc import Callable
from typing import Literal

from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError, unless_unreachable
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.core.table import Table
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.settings import MotionSettings, Settings
from causal_robot_py.motion.gaze import aim_head
from causal_robot_py.motion.grasps import Grasp
from causal_robot_py.motion.job_planner import Job, JobPlanner, point, unreachable
from causal_robot_py.motion.limits import LimitGuard
from causal_robot_py.motion.ports import Drive, Planner
from causal_robot_py.motion.stages import STAGES, Plan, StagePlanner
from causal_robot_py.motion.surroundings import Surroundings

Report = Callable[[str], None]

_UNSEEN_HEIGHT = 0.45
"""Blocks that the robot has not seen could stand this high on the table."""
_GAZE_HEIGHT = 0.12
_HEAD_CHECKS = 10
_MAX_TARGET_TILT = 0.02
_BLOCK_FIT = 0.003


class Manipulator:
    """The robot's motions. It only moves; it never reasons about the tower.

    manipulator.go_to("ready", report=print)
    manipulator.pick_and_place(scene, block_id=1, target=pose, report=print)
    """

    def __init__(
        self,
        robot: RobotProfile,
        table: Table,
        settings: MotionSettings,
        planner: Planner,
        drive: Drive,
        camera: str | Pose | None = None,
    ) -> None:
        """With `camera`, its frame or its pose, placements keep the block in view if they can."""
        self._robot = robot
        self._table = table
        self._settings = settings
        self._planner = planner
        self._drive = drive
        self._stages = StagePlanner(planner, robot.gripper, settings)
        self._jobs = JobPlanner(robot, self._stages, camera, drive.raise_if_stopped)
        self._limits = LimitGuard(robot)
        self._blocks: dict[int, Block] = {}
        self._job: Job | None = None
        self._has_used_hand = False

    @classmethod
    def for_settings(
        cls, settings: Settings, robot: RobotProfile, planner: Planner, drive: Drive
    ) -> "Manipulator":
        """One that keeps the held block in view, unless nobody will look."""
        calibration = settings.calibration
        camera = calibration.pose if calibration.external else robot.camera.frame
        looks = settings.release.look != "skip"
        return cls(
            robot, settings.table, settings.motion, planner, drive, camera if looks else None
        )

    def check_reach(self, scene: Scene, block_id: int, target: Pose) -> None:
        """Raise unless the pick and place can be planned from where the arm is."""
        self._check(scene, target)
        self._plan(scene, block_id, target)

    def pick_and_place(
        self, scene: Scene, block_id: int, target: Pose, report: Report, stop_after: str = "retreat"
    ) -> None:
        """Run the stages up to `stop_after`; with that block in hand, go on from there."""
        if stop_after not in STAGES:
            raise InputError(f"there is no stage {stop_after!r}; they are {', '.join(STAGES)}")
        self._check(scene, target)
        job = self._job
        if job and job.grasp.block.id == block_id and self._can_go_on(job):
            self.see(scene)
            plan = self._jobs.onward(self._start(), job, target, self._around(block_id))
        else:
            self._check_hand_is_empty(scene.block(block_id))
            self._put_down(report)
            self.see(scene)
            grasp, plan = self._plan(scene, block_id, target)
            job = Job(grasp, target, "open")
        job.target, job.paused_at = target, None
        wanted = STAGES[: STAGES.index(stop_after) + 1]
        self._run(job, {stage: plan[stage] for stage in wanted if stage in plan}, report)

    def go_to(self, name: Literal["stow", "ready"], report: Report) -> None:
        """Move the arm to a named pose, having put back any block in the hand."""
        self._put_down(report)
        start, goal = self._start(), self._robot.arm.pose(name)
        if all(abs(start[joint] - goal[joint]) < 0.002 for joint in goal):
            return
        known = self._around()
        unseen = Surroundings.of(self._table, self._settings, self._blocks.values(), _UNSEEN_HEIGHT)
        cautious_first = [unseen]
        if self._has_used_hand:
            cautious_first += [known.padded(self._settings.clearance), known]
        elif self._planner.collides(start, unseen):
            raise CausalRobotError(
                "the arm started over the table, and may be among blocks or holding one; "
                "move it clear with the robot's own tools",
                ErrorCode.NOT_READY,
            )
        for surroundings in cautious_first:
            if trajectory := self._stages.travel(start, start | goal, surroundings):
                self._limits.check_motion(trajectory)
                report(name)
                self._drive.follow(trajectory)
                return
        raise unreachable(f"no collision-free motion to the {name} pose was found")

    def look(self, report: Report) -> None:
        """Aim the head at the blocks, and at the one in the hand."""
        start = self._start()
        gaze = (*self._table.focus, self._table.height + _GAZE_HEIGHT)
        if self._job and self._job.is_holding:
            x, y, z = self._job.target.position
            gaze = ((x + gaze[0]) / 2, (y + gaze[1]) / 2, (z + gaze[2]) / 2)
        goal = aim_head(self._planner, self._robot, start, gaze)
        if any(abs(start[joint] - goal[joint]) > 0.01 for joint in goal):
            turn = self._stages.direct(start, goal, self._settings.speed)
            self._check_head(start, turn)
            report("look")
            self._drive.follow(turn)

    def show(self, pose: Pose, report: Report) -> None:
        """Hold the block that is in the hand at `pose`, in the air, and look at it."""
        job = self._job
        if not job or not job.is_holding:
            raise InputError("the hand holds no block to show")
        around = self._around(job.grasp.block.id)
        carry = self._jobs.showing(self._start(), job.grasp, pose, around)
        job.target, job.paused_at = pose, None
        self._run(job, {"carry": carry}, report)
        with unless_unreachable():
            self.look(report)

    def see(self, scene: Scene) -> None:
        """Keep clear of this scene's blocks from now on."""
        self._check_frame(scene)
        self._blocks = {block.id: block for block in scene.blocks}

    def _start(self) -> Joints:
        joints = self._drive.positions()
        self._limits.check_start(joints)
        return joints

    def _check_hand_is_empty(self, like: Block) -> None:
        """After a restart the hand may hold a block that we know nothing of, and would drop."""
        gap = self._robot.gripper.gap_at(self._drive.positions())
        if not self._has_used_hand and abs(gap - like.size[0]) < _BLOCK_FIT:
            raise CausalRobotError(
                "the hand may hold a block from before this start; take it out and open the hand",
                ErrorCode.NOT_READY,
            )

    def _check_head(self, start: Joints, turn: Trajectory) -> None:
        """A head can turn into its own raised arm."""
        nothing = Surroundings(())
        rows = turn.positions[:: max(1, len(turn.times) // _HEAD_CHECKS)]
        for joints in (*(dict(zip(turn.joints, row, strict=True)) for row in rows), turn.end):
            if self._planner.collides(start | joints, nothing):
                raise unreachable("the arm is in the head's way; go to the ready pose first")

    def _check_frame(self, scene: Scene) -> None:
        if scene.frame != self._robot.frame:
            raise InputError(f"the scene is in frame {scene.frame!r}, not {self._robot.frame!r}")

    def _check(self, scene: Scene, target: Pose) -> None:
        self._check_frame(scene)
        if target.tilt > _MAX_TARGET_TILT:
            raise InputError("the target is tilted; a block can only be set down upright")
        if not self._table.holds(target.xy):
            raise unreachable(f"the target {point(target)} is not over the table")

    def _around(self, without: int | None = None) -> Surroundings:
        return Surroundings.of(
            self._table, self._settings, (b for b in self._blocks.values() if b.id != without)
        )

    def _plan(self, scene: Scene, block_id: int, target: Pose) -> tuple[Grasp, Plan]:
        others = (block for block in scene.blocks if block.id != block_id)
        around = Surroundings.of(self._table, self._settings, others)
        return self._jobs.whole(self._start(), scene.block(block_id), target, around)

    def _can_go_on(self, job: Job) -> bool:
        now = self._drive.positions()
        return job.is_holding or self._jobs.is_paused_after(job, "approach", now)

    def _put_down(self, report: Report) -> None:
        """End an interrupted job with the hand empty and clear of the blocks."""
        job = self._job
        if job is None or job.stage in ("open", "reach"):
            self._job = None
            return
        block, job.paused_at = job.grasp.block, None
        if job.is_holding:
            plan = self._jobs.from_hand(
                self._start(), job.grasp, block.pose, self._around(block.id)
            )
            job.target = block.pose
        else:
            start = self._start()
            if job.stage in ("approach", "grasp"):
                job.target = block.pose
            leaving = self._stages.let_go(start, job.grasp, job.target, self._around(block.id))
            if leaving is None:
                raise unreachable(f"the hand cannot draw back from block {block.id}")
            plan = leaving
        self._run(job, plan, report)

    def _run(self, job: Job, plan: Plan, report: Report) -> None:
        for trajectory in plan.values():
            self._limits.check_motion(trajectory)
        self._job, block, self._has_used_hand = job, job.grasp.block, True
        for stage, trajectory in plan.items():
            report(stage)
            job.stage = stage
            if stage == "release":
                self._blocks[block.id] = block.at(job.target)
            self._drive.follow(trajectory, may_stall=stage == "grasp")
            if stage == "grasp":
                self._confirm_held(job, f"the fingers closed without block {block.id}")
                job.stage = "lift"
            elif stage == "release":
                self._confirm_open(job)
            elif job.is_holding:
                self._confirm_held(job, f"block {block.id} fell from the hand")
        job.paused_at = self._drive.positions()
        if job.stage == "retreat":
            self._job = None

    def _confirm_open(self, job: Job) -> None:
        """Fingers that jam miss their goal by less than any joint's tolerance."""
        if self._robot.gripper.gap_at(self._drive.positions()) < job.grasp.width + _BLOCK_FIT:
            message = f"the fingers did not open, and may still hold block {job.grasp.block.id}"
            raise CausalRobotError(message, ErrorCode.EXECUTION_FAILED)

    def _confirm_held(self, job: Job, failure: str) -> None:
        gripper = self._robot.gripper
        gap = gripper.gap_at(self._drive.positions())
        if job.stage == "grasp" and gap > (job.grasp.width + gripper.widest) / 2:
            message = f"the fingers stopped {gap:.3f} m apart, short of block {job.grasp.block.id}"
            raise CausalRobotError(message, ErrorCode.GRASP_FAILED)
        if gap < job.grasp.width - gripper.squeeze * 0.75:
            if job.stage != "grasp":
                self._job = None
            raise CausalRobotError(failure, ErrorCode.GRASP_FAILED)
