"""The embedded robot as a `calibration.rig.Rig`."""

from dataclasses import dataclass

from causal_robot_py.calibration.rig import Exposure
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.sim.robot import EmbeddedRobot


@dataclass(frozen=True)
class EmbeddedRig:
    """The simulator plays the person too."""

    robot: EmbeddedRobot

    def clear_table(self, height: float) -> None:
        """Put every block on the floor."""
        self.robot.world.clear_table()

    def hand_over(self, block: int) -> None:
        """Set the block between the open fingers."""
        self.robot.world.hand_over(block)

    def clear_view(self) -> None:
        """Put down any block in the hand, move the arm aside and aim the head."""
        self.robot.clear_view()

    def move_block(self, scene: Scene, block: int, target: Pose, until: str) -> None:
        """Pick and place up to the stage `until`."""
        self.robot.place(scene, block, target, lambda _: None, until)

    def show(self, pose: Pose) -> None:
        """Hold the block that is in the hand at `pose`, and aim the head at it."""
        self.robot.arm.show(pose, self.robot.begin_stage)

    def expose(self, count: int) -> list[Exposure]:
        """So many fresh frames."""
        robot = self.robot
        hand = robot.world.reported_pose(robot.profile.gripper.frame)
        frames = (robot.frame() for _ in range(count))
        return [Exposure(grey, robot.camera, hand, camera) for grey, camera, _ in frames]
