"""The little that differs between the two ways to reach MoveIt."""

from collections.abc import Sequence
from typing import Protocol

from moveit_msgs.msg import MotionPlanRequest, MotionPlanResponse, PlanningScene, RobotState


class Backend(Protocol):
    """Passes questions on, and judges none of the answers."""

    def describe(self) -> tuple[str, str]:
        """The URDF and the SRDF that MoveIt plans with. This is called first."""

    def scene(self) -> PlanningScene:
        """The planning scene, with at least the names of its objects."""

    def apply(self, diff: PlanningScene) -> None:
        """Change the planning scene."""

    def any_collides(self, states: Sequence[RobotState]) -> bool:
        """Whether the group touches anything in one of these states."""

    def plan(self, request: MotionPlanRequest) -> MotionPlanResponse:
        """Search for a path."""

    def close(self) -> None:
        """Release the node and any process."""
