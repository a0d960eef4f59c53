"""Planning a pick and place as named stages, all of them before anything moves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.core.transforms import Transform, to_pose
from causal_robot_py.files.robot import GripperProfile
from causal_robot_py.files.settings import MotionSettings
from causal_robot_py.motion.grasps import Grasp, equivalent_poses
from causal_robot_py.motion.ports import Planner
from causal_robot_py.motion.sight import Sight
from causal_robot_py.motion.surroundings import Surroundings
from causal_robot_py.motion.timing import RAMP_TIME, allowed_speed, time_path

STAGES = ("open", "reach", "approach", "grasp", "lift", "carry", "lower", "release", "retreat")

_STANDOFF = 0.1
_HOVER = 0.05
_BERTHS = (0.05, 0.02)
_FINGER_RAMP = 0.05
"""Fingers that part slowly let the block wedge between them, and it lands tilted."""
_POSTURES_TRIED = 3
_FINGER_SPEED = 0.5

Plan = dict[str, Trajectory]
"""Motions by the name of their stage, in order."""


@dataclass(frozen=True)
class StagePlanner:
    """Each method yields the plans that work, best first. `around` never has the grasp's block."""

    planner: Planner
    gripper: GripperProfile
    settings: MotionSettings
    sight: Sight | None = None
    """With this, a block is only set down in a posture that leaves a face of it in view."""

    def placeable(
        self, start: Joints, grasps: Iterable[Grasp], target: Pose, around: Surroundings
    ) -> Iterator[Grasp]:
        """A quick first test: the grasps that let the hand be at the target, and leave it."""
        verdicts: dict[bytes, bool] = {}  # Grasps of a block's four sides share their hand poses.

        def fits(grasp: Grasp, pose: Pose) -> bool:
            hand = grasp.hand(pose, up=self.settings.release_height)
            key = np.rint(hand * 1e4).astype(int).tobytes()
            if key not in verdicts:
                postures = partial(self.planner.postures, self.gripping(start, grasp))
                placing = postures(hand, around.holding(grasp.block_in_hand))
                verdicts[key] = any(self.shows(p, grasp, pose) for p in placing) and any(
                    postures(grasp.drawn_back(hand, _STANDOFF), around)
                )
            return verdicts[key]

        for grasp in grasps:
            if any(fits(grasp, pose) for pose in equivalent_poses(grasp.block, target)):
                yield grasp

    def picks(self, start: Joints, grasp: Grasp, around: Surroundings) -> Iterator[Plan]:
        """From an empty hand to the block lifted."""
        pose = grasp.block.pose
        lying = around.with_block(grasp.block)
        opening = self.fingers(start, self.gripper.widest)
        start = start | self.gripper.shape_at(self.gripper.widest)
        roomy = lying.padded(self.settings.clearance)
        postures = self.planner.postures(
            start, grasp.drawn_back(grasp.hand(pose), _STANDOFF), roomy
        )
        for posture in islice(postures, _POSTURES_TRIED):
            if not (approach := self.planner.plan_straight(posture, grasp.hand(pose), lying)):
                continue
            taking = self.close_on(posture | approach.end, grasp, around)
            if taking and (reach := self.travel(start, posture, roomy)):
                yield {"open": opening, "reach": reach, "approach": approach, **taking}

    def places(
        self, start: Joints, grasp: Grasp, target: Pose, around: Surroundings
    ) -> Iterator[Plan]:
        """From the block lifted to the hand empty and clear of it."""
        holding = around.holding(grasp.block_in_hand)
        roomy = holding.padded(self.settings.clearance)
        gripping = self.gripping(start, grasp)
        fingers = {joint: start[joint] for joint in self.gripper.joints}
        for pose in equivalent_poses(grasp.block, target):
            postures = self.planner.postures(gripping, grasp.hand(pose, up=_HOVER), roomy)
            for posture in islice(postures, _POSTURES_TRIED):
                ending = self.set_down(posture | fingers, grasp, pose, around)
                if not ending or not self.shows(posture | ending["lower"].end, grasp, pose):
                    continue
                if carry := self.travel(gripping, posture, roomy):
                    yield {"carry": carry, **ending}

    def shift(self, start: Joints, grasp: Grasp, target: Pose, around: Surroundings) -> Plan | None:
        """From one place to another nearby: up, straight across and down, keeping the posture."""
        hand = self.planner.frame_pose(start, self.gripper.frame)
        held = grasp.block.at(to_pose(hand @ np.linalg.inv(grasp.hand_in_block)))
        pose = equivalent_poses(held, target)[0]
        if not (lift := self.lift(start, grasp, around)):
            return None
        start = start | lift.end
        across = self._carry_straight(start, grasp.hand(pose, up=_HOVER), grasp, around)
        ending = across and self.set_down(start | across.end, grasp, pose, around)
        return {"lift": lift, "carry": across, **ending} if across and ending else None

    def hold_at(
        self, start: Joints, grasp: Grasp, pose: Pose, around: Surroundings
    ) -> Trajectory | None:
        """From the block lifted to the block held in the air at `pose`, which may be tilted."""
        roomy = around.holding(grasp.block_in_hand).padded(self.settings.clearance)
        gripping = self.gripping(start, grasp)
        free = self.planner.postures(gripping, grasp.hand(pose), roomy)
        postures = islice((p for p in free if self.shows(p, grasp, pose)), _POSTURES_TRIED)
        return next(filter(None, (self.travel(gripping, p, roomy) for p in postures)), None)

    def travel(self, start: Joints, goal: Joints, around: Surroundings) -> Trajectory | None:
        """A free motion, which gives the blocks as wide a berth as its two ends allow."""
        for wide in map(around.berthed, _BERTHS):
            ends_fit = not any(self.planner.collides(end, wide) for end in (start, goal))
            if ends_fit and (trajectory := self.planner.plan(start, goal, wide)):
                return trajectory
        return self.planner.plan(start, goal, around)

    def shows(self, joints: Joints, grasp: Grasp, pose: Pose) -> bool:
        """Whether the posture keeps the block at `pose` in sight, if that is asked for."""
        return self.sight is None or self.sight.shows(joints, grasp.block.at(pose))

    def close_on(self, start: Joints, grasp: Grasp, around: Surroundings) -> Plan | None:
        """From the open hand around the block to the block lifted."""
        lift = self.lift(start, grasp, around)
        if lift is None or self.is_cramped(start | lift.end, grasp, around):
            return None
        return {"grasp": self.fingers(start, grasp.width - self.gripper.squeeze), "lift": lift}

    def lift(self, start: Joints, grasp: Grasp, around: Surroundings) -> Trajectory | None:
        """Straight up from where the hand is."""
        hand = self.planner.frame_pose(start, self.gripper.frame)
        hand[2, 3] += _HOVER
        return self._carry_straight(start, hand, grasp, around)

    def set_down(
        self, start: Joints, grasp: Grasp, pose: Pose, around: Surroundings
    ) -> Plan | None:
        """From just above `pose` to the hand empty and clear of it."""
        hand = grasp.hand(pose, up=self.settings.release_height)
        lower = self._carry_straight(start, hand, grasp, around)
        leaving = lower and self.let_go(start | lower.end, grasp, pose, around)
        return {"lower": lower, **leaving} if lower and leaving else None

    def let_go(self, start: Joints, grasp: Grasp, pose: Pose, around: Surroundings) -> Plan | None:
        """Open the fingers, and draw them back from the block, which rests at `pose`."""
        release = self.fingers(start, self.gripper.widest)
        hand = grasp.drawn_back(self.planner.frame_pose(start, self.gripper.frame), _STANDOFF)
        lying = around.with_block(grasp.block.at(pose))
        opened = start | self.gripper.shape_at(self.gripper.widest)
        retreat = self.planner.plan_straight(opened, hand, lying)
        return {"release": release, "retreat": retreat} if retreat else None

    def is_cramped(self, joints: Joints, grasp: Grasp, around: Surroundings) -> bool:
        """Whether the robot or its block is too near something for a free motion to begin."""
        roomy = around.holding(grasp.block_in_hand).padded(self.settings.clearance)
        return self.planner.collides(self.gripping(joints, grasp), roomy)

    def gripping(self, start: Joints, grasp: Grasp) -> Joints:
        """With the fingers on the block's faces, though their motors are told to go further."""
        return start | self.gripper.shape_at(grasp.width)

    def fingers(self, start: Joints, gap: float) -> Trajectory:
        """Open or close the hand to a gap."""
        return self.direct(start, self.gripper.joints_at(gap), _FINGER_SPEED, _FINGER_RAMP)

    def direct(
        self, start: Joints, goal: Joints, speed: float, ramp: float = RAMP_TIME
    ) -> Trajectory:
        """An unchecked motion, for the head and the fingers."""
        speeds = {j: allowed_speed(self.planner.limits(j)[2], speed) for j in goal}
        return time_path(
            speeds, [np.array([[start[j] for j in goal], list(goal.values())])], ramp=ramp
        )

    def _carry_straight(
        self, start: Joints, hand: Transform, grasp: Grasp, around: Surroundings
    ) -> Trajectory | None:
        holding = around.holding(grasp.block_in_hand)
        return self.planner.plan_straight(self.gripping(start, grasp), hand, holding)


def after(start: Joints, plan: Plan) -> Joints:
    """Where the joints are once the plan has run."""
    for trajectory in plan.values():
        start = start | trajectory.end
    return start
