"""What the loop needs of a robot."""

from collections.abc import Callable, Sequence
from typing import Protocol

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.events import Payload
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Scene


class Robot(Protocol):
    """Each method blocks until it is done, and raises a `CausalRobotError` if it fails."""

    def look(self) -> Scene:
        """Clear the arm from view, aim the head and latch a scene."""

    def choose(
        self,
        scene: Scene,
        block: int,
        base: int,
        seed: int,
        position: Vector2 | None,
        unreachable: Sequence[Vector2],
    ) -> Decision:
        """Choose by the policy, avoiding `unreachable`; or assess the placement at `position`."""

    def can_place(self, scene: Scene, block: int, target: Pose) -> bool:
        """Whether the arm can make this pick and place."""

    def place(self, scene: Scene, block: int, target: Pose, report: Callable[[str], None]) -> None:
        """Pick the block and place it, reporting each stage as it starts."""

    def log(self, episode: str, payload: Payload) -> None:
        """Send an event to the black box."""
