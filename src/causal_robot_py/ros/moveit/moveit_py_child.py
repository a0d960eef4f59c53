"""The process that holds `moveit_py`, and answers `MoveItPy` over a pipe."""

import os
import sys
from collections.abc import Sequence
from copy import copy
from multiprocessing.connection import Connection
from typing import Any

from moveit_msgs import msg

from causal_robot_py.ros.moveit.configuration import parameter_file


class Session:
    """It stays on the wall clock: each question carries its own state, so time plays no part."""

    def start(self, parameters: dict[str, Any], group: str) -> None:
        """Load the robot and OMPL."""
        from moveit.planning import MoveItPy, PlanRequestParameters

        with parameter_file(parameters) as path:
            self._moveit = MoveItPy(
                node_name="causal_robot_moveit_py",
                launch_params_filepaths=[path],
                provide_planning_service=False,
            )
        self._group = group
        self._monitor = self._moveit.get_planning_scene_monitor()
        self._component = self._moveit.get_planning_component(group)
        self._options = PlanRequestParameters(self._moveit, "request")

    def scene(self) -> msg.PlanningScene:
        """The whole planning scene."""
        return self._snapshot().planning_scene_message

    def apply(self, diff: msg.PlanningScene) -> None:
        """Change the planning scene."""
        self._monitor.new_planning_scene_message(diff)

    def any_collides(self, states: Sequence[msg.RobotState]) -> bool:
        """Whether the group touches anything in one of these states."""
        scene = self._snapshot()
        return any(scene.is_state_colliding(_in(scene, state), self._group) for state in states)

    def plan(self, request: msg.MotionPlanRequest) -> msg.MotionPlanResponse:
        """Search for a path."""
        scene = self._snapshot()
        self._component.set_start_state(robot_state=_in(scene, request.start_state))
        self._component.set_goal_state(motion_plan_constraints=request.goal_constraints)
        self._component.set_path_constraints(request.path_constraints)
        self._options.planning_time = request.allowed_planning_time
        result = self._component.plan(single_plan_parameters=self._options, planning_scene=scene)
        response = msg.MotionPlanResponse(error_code=result.error_code)
        if result.trajectory is not None:
            response.trajectory = result.trajectory.get_robot_trajectory_msg()
        return response

    def _snapshot(self) -> Any:
        """A copy, since `plan()` hangs while the scene is locked."""
        with self._monitor.read_only() as scene:
            return copy(scene)


def _in(scene: Any, diff: msg.RobotState) -> Any:
    """The scene's own state, and so what it holds, with the joints moved."""
    state, joints = copy(scene.current_state), diff.joint_state
    # A dict, since the setters that take arrays crash where NumPy is newer than MoveIt's build.
    state.joint_positions = dict(zip(joints.name, joints.position, strict=True))
    state.update()
    return state


def main() -> None:
    """Answer until the pipe closes."""
    pipe, session = Connection(int(sys.argv[1])), Session()
    try:
        while True:
            method, arguments = pipe.recv()
            try:
                answer = getattr(session, method)(*arguments)
            except ImportError as error:
                answer = RuntimeError(
                    f"moveit_py is not installed ({error}); on Humble, plan with move_group"
                )
            except Exception as error:
                answer = RuntimeError(f"moveit_py failed to {method}: {error}")
            pipe.send(answer)
    finally:
        os._exit(0)  # MoveIt's destructors crash.


if __name__ == "__main__":
    main()
