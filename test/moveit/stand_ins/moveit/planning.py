"""Each plan takes the next of the words in the file that `STAND_IN_PLANS` names."""

import atexit
import ctypes
import os
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from moveit_msgs import msg
from scripted_moveit import ScriptedMoveIt

atexit.register(os.abort)


class _State(SimpleNamespace):
    def update(self):
        pass


class _Scene:
    def __init__(self, world):
        self._world = world
        self.current_state = _State(joint_positions={})
        self.planning_scene_message = world.scene()

    def is_state_colliding(self, state, group):
        return state.joint_positions["head_1_joint"] > 1


class MoveItPy:
    """Its own scene monitor and planning component too."""

    def __init__(self, node_name, launch_params_filepaths, provide_planning_service):
        assert Path(*launch_params_filepaths).read_text().startswith("/**:")
        self._world, self._locked = ScriptedMoveIt(), False
        self.new_planning_scene_message = self._world.apply

    def get_planning_scene_monitor(self):
        return self

    def get_planning_component(self, group):
        return self

    @contextmanager
    def read_only(self):
        self._locked = True
        yield _Scene(self._world)
        self._locked = False

    def set_start_state(self, robot_state):
        self._start = robot_state.joint_positions

    def set_goal_state(self, motion_plan_constraints):
        (self._goal,) = motion_plan_constraints

    def set_path_constraints(self, constraints):
        pass

    def plan(self, single_plan_parameters, planning_scene):
        assert not self._locked
        script = Path(os.environ["STAND_IN_PLANS"])
        word, _, rest = script.read_text().partition(" ")
        script.write_text(rest)
        if word == "crash":
            os._exit(139)
        if word.isdigit():
            ctypes.PyDLL(None).sleep(int(word))  # This holds the GIL.
        if word == "fail":
            self._world.codes.append(msg.MoveItErrorCodes.INVALID_MOTION_PLAN)
        response = self._world.respond(self._start, self._goal)
        trajectory = SimpleNamespace(get_robot_trajectory_msg=lambda: response.trajectory)
        return SimpleNamespace(error_code=response.error_code, trajectory=trajectory)


def PlanRequestParameters(moveit, namespace):  # noqa: N802
    return SimpleNamespace()
