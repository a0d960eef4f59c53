"""What the loop needs of a robot."""

from collections.abc import Callable
from typing import Protocol

from causal_robot_py.core.decision import Decision, PlacementRequest
from causal_robot_py.core.events import Payload
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene


class Robot(Protocol):
    """Each method blocks until it is done, and raises a `CausalRobotError` if it fails."""

    def look(self) -> Scene:
        """Clear the arm from view, aim the head and latch a scene."""

    def glance(self, held: int | None) -> Scene:
        """Aim the head and latch a scene with the arm where it is, and `held` in its hand."""

    def choose(self, request: PlacementRequest) -> Decision:
        """Ask the policy."""

    def can_place(self, scene: Scene, block: int, target: Pose) -> bool:
        """Whether the arm can make this pick and place."""

    def place(
        self, scene: Scene, block: int, target: Pose, report: Callable[[str], None], until: str
    ) -> None:
        """Pick and place up to the stage `until`, going on if the block is in the hand already."""

    def log(self, episode: str, payload: Payload) -> None:
        """Send an event to the black box."""
