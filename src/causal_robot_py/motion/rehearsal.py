"""Going through a motion without making it."""

from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import GripperProfile
from causal_robot_py.motion.ports import Drive


class Rehearsal:
    """A `Drive` that starts where the real one is, and only notes where it would have gone."""

    def __init__(self, real: Drive, gripper: GripperProfile, block_width: float) -> None:
        self.raise_if_stopped = real.raise_if_stopped
        self.postures = [real.positions()]
        self._around_block = gripper.joints_at(block_width)

    def positions(self) -> Joints:
        """Where the joints would be by now."""
        return self.postures[-1]

    def follow(self, trajectory: Trajectory, *, may_stall: bool = False) -> None:
        """Note each point. Fingers that may stall are taken to have met the block."""
        for row in trajectory.positions.tolist():
            self.postures.append(self.positions() | dict(zip(trajectory.joints, row, strict=True)))
        if may_stall:
            self.postures.append(self.positions() | self._around_block)
