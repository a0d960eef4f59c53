"""What calibration needs of a robot, and of the person beside it."""

from typing import NamedTuple, Protocol

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.image import Grey


class Exposure(NamedTuple):
    """An image, and what tf said at that moment."""

    grey: Grey
    intrinsics: Camera
    hand: Pose
    camera: Pose | None
    """None for an external camera."""


class Rig(Protocol):
    """Each method blocks until it is done, and raises a `CausalRobotError` if it fails."""

    def clear_table(self, height: float) -> None:
        """Have every block taken off the table, and its rough height confirmed."""

    def hand_over(self, block: int) -> None:
        """Have the block set between the open fingers."""

    def clear_view(self) -> None:
        """Put down any block in the hand, move the arm aside and aim the head."""

    def move_block(self, scene: Scene, block: int, target: Pose, until: str) -> None:
        """Pick and place up to the stage `until`."""

    def show(self, pose: Pose) -> None:
        """Hold the block that is in the hand at `pose`, and aim the head at it."""

    def expose(self, count: int) -> list[Exposure]:
        """So many fresh frames."""
