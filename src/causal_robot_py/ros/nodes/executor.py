"""`executor`: moves the arm, and never reasons."""

from std_srvs.srv import Trigger

from causal_robot.action import GoToPose, PickAndPlace
from causal_robot_py.core.errors import InputError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.motion.builtin_planner import BuiltinPlanner
from causal_robot_py.motion.manipulator import Manipulator
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.convert import to_pose, to_scene
from causal_robot_py.ros.drive import RosDrive
from causal_robot_py.ros.node import SuiteNode


class ExecutorNode(SuiteNode):
    """Serves `pick_and_place`, `go_to_pose` and `stop`."""

    SECTIONS = ("robot", "table", "motion")
    EXCLUSIVE = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        robot, motion = load_robot(self.settings.robot), self.settings.motion
        self._drive = RosDrive(self, robot)
        self._manipulator = Manipulator(
            robot, self.settings.table, motion, BuiltinPlanner(robot, motion.speed), self._drive
        )
        self.create_service(Trigger, "stop", self._stop)
        self.actions.serve(PickAndPlace, "pick_and_place", self._pick_and_place)
        self.actions.serve(GoToPose, "go_to_pose", self._go_to_pose)

    def _pick_and_place(self, goal: Goal) -> None:
        self._drive.cancelled, request = goal.cancelled, goal.request
        scene, target = to_scene(request.scene), to_pose(request.target)
        if request.plan_only:
            self._manipulator.check_reach(scene, request.block, target)
        else:
            self._manipulator.pick_and_place(
                scene, request.block, target, lambda s: goal.report(stage=s), request.stop_after
            )

    def _go_to_pose(self, goal: Goal) -> None:
        self._drive.cancelled, name = goal.cancelled, goal.request.name
        if name not in ("stow", "ready", "look"):
            raise InputError(f"there is no pose {name!r}; the poses are stow, ready and look")
        if goal.request.scene.id:
            self._manipulator.see(to_scene(goal.request.scene))
        if name == "look":
            self._manipulator.look(lambda stage: goal.report(stage=stage))
        else:
            self._manipulator.go_to(name, lambda stage: goal.report(stage=stage))

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "stopping" if self.actions.is_busy else "nothing is moving"
        self.actions.cancel_all()
        return response
