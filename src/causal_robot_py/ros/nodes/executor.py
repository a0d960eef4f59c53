"""`executor`: moves the arm, and never reasons."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial

from std_msgs.msg import Empty
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from causal_robot.action import GoToPose, PickAndPlace
from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.events import ArmStopped
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.core.transforms import to_pose
from causal_robot_py.files.robot import load_robot
from causal_robot_py.motion.inverse_kinematics import warm_up
from causal_robot_py.motion.manipulator import Manipulator, Report
from causal_robot_py.motion.ports import Drive, Planner
from causal_robot_py.motion.rehearsal import Rehearsal
from causal_robot_py.ros import convert, qos
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.drive import RosDrive
from causal_robot_py.ros.interlocks import Interlocks
from causal_robot_py.ros.joint_feed import JointFeed
from causal_robot_py.ros.markers import motion_markers
from causal_robot_py.ros.node import SuiteNode

Motion = Callable[[Manipulator, Report], None]


class ExecutorNode(SuiteNode):
    """Serves `pick_and_place`, `go_to_pose`, `stop` and `next_stage`."""

    SECTIONS = ("robot", "table", "blocks", "calibration", "release", "motion", "safety")
    EXCLUSIVE = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # A stop must not queue behind the planning thread for the interpreter's default 5 ms.
        sys.setswitchinterval(0.0005)
        self._robot, safety = load_robot(self.settings.robot), self.settings.safety
        warm_up()
        feed = JointFeed(self, self._robot, safety.joint_state_timeout)
        self._drive = RosDrive(self, self._robot, feed)
        # Between its motions a tower is under way all the same, so `task` must hear of each stop.
        stops = self.create_publisher(Empty, "stopped", 1)
        self._announce_stop = partial(stops.publish, Empty())
        self._interlocks = Interlocks(
            self, self._robot.run_stop, safety, feed, self._drive, self._announce_stop
        )
        self._resources = ExitStack()
        self._awaited: threading.Event | None = None
        self._markers = self.create_publisher(MarkerArray, "markers", qos.LATEST)
        self.create_service(Trigger, "stop", self._stop)
        self.create_service(Trigger, "next_stage", self._next_stage)
        self.actions.on_cancel = lambda: self._drive.halt(CancelledError())
        self.actions.serve(PickAndPlace, "pick_and_place", self._pick_and_place)
        self.actions.serve(GoToPose, "go_to_pose", self._go_to_pose)

    def trouble(self) -> str | None:
        """Why the arm may not move."""
        refusal = self._interlocks.refusal()
        return str(refusal) if refusal else None

    def close(self) -> None:
        """Let go of MoveIt."""
        self._resources.close()

    @cached_property
    def _planner(self) -> Planner:
        """Made at the first goal, since MoveIt may start after this node."""
        motion = self.settings.motion
        if motion.planner == "builtin":
            from causal_robot_py.motion.builtin_planner import BuiltinPlanner

            return BuiltinPlanner(self._robot, motion.speed)
        from causal_robot_py.ros.moveit.planners import make_moveit_planner

        planner = make_moveit_planner(
            motion.planner, self, self._robot, motion, self._drive.raise_if_stopped
        )
        return self._resources.enter_context(closing(planner))

    @cached_property
    def _manipulator(self) -> Manipulator:
        return self._manipulator_on(self._drive)

    def _manipulator_on(self, drive: Drive) -> Manipulator:
        return Manipulator.for_settings(self.settings, self._robot, self._planner, drive)

    def _pick_and_place(self, goal: Goal) -> None:
        request = goal.request
        scene, target = convert.to_scene(request.scene), convert.to_pose(request.target)
        if request.plan_only:
            with self._guarded(goal, moves=False):
                self._manipulator.check_reach(scene, request.block, target)
            return

        # A dry run ends the episode, so it shows the motion to its end.
        last = "retreat" if self.settings.safety.dry_run else request.stop_after

        def motion(manipulator: Manipulator, report: Report) -> None:
            manipulator.pick_and_place(scene, request.block, target, report, last)

        planned = [block.at(target) for block in scene.blocks if block.id == request.block]
        self._run(goal, motion, scene, planned)
        self._end_dry_run()

    def _go_to_pose(self, goal: Goal) -> None:
        name, scene = goal.request.name, convert.to_scene(goal.request.scene)
        if name not in ("stow", "ready", "look", "show"):
            raise InputError(f"there is no pose {name!r}; the poses are stow, ready, look and show")

        def motion(manipulator: Manipulator, report: Report) -> None:
            if scene.id:
                manipulator.see(scene)
            if name == "look":
                manipulator.look(report)
            elif name == "show":
                manipulator.show(convert.to_pose(goal.request.block_pose), report)
            else:
                manipulator.go_to(name, report)

        self._run(goal, motion, scene, [])
        if name == "stow":  # The others let `task` go on to show its pick and place.
            self._end_dry_run()

    def _end_dry_run(self) -> None:
        if self.settings.safety.dry_run:
            raise CausalRobotError("dry run: the motion was shown, not made", ErrorCode.DRY_RUN)

    def _run(self, goal: Goal, motion: Motion, scene: Scene, planned: list[Block]) -> None:
        robot = self._robot
        show = partial(motion_markers, robot.frame, self.settings.table, scene.blocks, planned)
        with self._guarded(goal, moves=not self.settings.safety.dry_run):
            if self.settings.safety.dry_run:
                rehearsal = Rehearsal(self._drive, robot.gripper, self.settings.blocks.size)
                motion(self._manipulator_on(rehearsal), lambda _: None)
                hand = partial(self._planner.frame_pose, frame=robot.gripper.frame)
                self._markers.publish(show([to_pose(hand(p)) for p in rehearsal.postures[::4]]))
            else:
                if scene.id:
                    self._markers.publish(show([]))
                motion(self._manipulator, partial(self._begin_stage, goal))

    @contextmanager
    def _guarded(self, goal: Goal, *, moves: bool) -> Iterator[None]:
        try:
            with self._interlocks.guarding(
                moves=moves, needs_heartbeat=goal.request.needs_heartbeat
            ):
                goal.raise_if_cancelled()  # A cancel that came before the session halted nothing.
                yield
        except CausalRobotError as error:
            if moves and self._drive.was_halted:
                self.log("", ArmStopped(reason=str(error)))
            raise

    def _begin_stage(self, goal: Goal, stage: str) -> None:
        if self.settings.safety.step:
            self._awaited = go_ahead = threading.Event()
            goal.report(stage=stage, waiting=True)
            try:
                while not go_ahead.wait(0.01):
                    self._drive.raise_if_stopped()
            finally:
                self._awaited = None
        self._drive.raise_if_stopped()
        goal.report(stage=stage)

    def _next_stage(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if awaited := self._awaited:
            awaited.set()
        response.success = bool(awaited)
        response.message = "going on" if awaited else "no stage is waiting"
        return response

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "stopping"
        self.actions.cancel_all()
        self._announce_stop()
        return response
