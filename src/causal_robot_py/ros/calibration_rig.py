"""A running suite as a `calibration.rig.Rig`."""

import threading
import time
from collections.abc import Callable

from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from causal_robot.action import GoToPose
from causal_robot_py.calibration.rig import Exposure
from causal_robot_py.core.errors import CancelledError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.ros import convert
from causal_robot_py.ros.camera import CameraFeed, Frame
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.frames import Frames
from causal_robot_py.ros.remote_robot import pick_goal
from causal_robot_py.ros.spinning import call_service, on_spin_thread

_FRAME_SECONDS = 15.0
_TF_SECONDS = 2.0


class RemoteRig:
    """It moves through the executor, and reads the camera and tf itself, uncorrected."""

    def __init__(
        self,
        client: Client,
        robot: RobotProfile,
        cancelled: threading.Event,
        ask: Callable[[str], None],
        *,
        external: bool,
    ) -> None:
        """`ask` returns once a person has done what it says. A simulator needs no person."""
        self._client, self._robot, self._cancelled = client, robot, cancelled
        self._ask, self._external = ask, external
        node = client.node
        self._asking = False
        on_spin_thread(node, node.create_subscription, Empty, "stopped", self._hear_stop, 1)
        self._feed, self._frames = on_spin_thread(
            node, lambda: (CameraFeed(node, robot.camera), Frames(node))
        )

    def clear_table(self, height: float) -> None:
        """Have every block taken off the table, and its rough height confirmed."""
        request = (
            f"Check with a ruler that the table is within 1 cm of {height:.3f} m high (if not, "
            "set table.height), take everything off it, and stand clear."
        )
        self._have_done("sim/clear_table", request)

    def hand_over(self, block: int) -> None:
        """Have the block set between the open fingers."""
        request = f"Slide block {block} along the table, squarely between the fingers. Stand clear."
        self._have_done("sim/hand_over", request)

    def clear_view(self) -> None:
        """Put down any block in the hand, move the arm aside and aim the head."""
        for pose in ("ready", "look"):
            self._client.go_to.call(GoToPose.Goal(name=pose), self._cancelled)

    def move_block(self, scene: Scene, block: int, target: Pose, until: str) -> None:
        """Pick and place up to the stage `until`."""
        self._client.pick.call(pick_goal(scene, block, target, stop_after=until), self._cancelled)

    def show(self, pose: Pose) -> None:
        """Hold the block that is in the hand at `pose`, and aim the head at it."""
        goal = GoToPose.Goal(name="show", block_pose=convert.pose_msg(pose))
        self._client.go_to.call(goal, self._cancelled)

    def expose(self, count: int) -> list[Exposure]:
        """So many fresh frames."""
        frames: list[Frame] = []
        deadline = time.monotonic() + _FRAME_SECONDS
        with self._feed.listening(since=self._frames.latest_stamp) as next_frame:
            while len(frames) < count:
                if self._cancelled.is_set():
                    raise CancelledError
                if time.monotonic() > deadline:
                    raise self._feed.silence()
                frames += filter(None, [next_frame(0.05)])
        return list(map(self._with_poses, frames))

    def _with_poses(self, frame: Frame) -> Exposure:
        def pose_of(name: str) -> Pose:
            return self._frames.pose(name, self._robot.frame, frame.stamp, _TF_SECONDS)

        camera = None if self._external else pose_of(frame.frame_id)
        return Exposure(frame.grey, frame.camera, pose_of(self._robot.gripper.frame), camera)

    def _have_done(self, service: str, request: str) -> None:
        node = self._client.node
        if node.resolve_service_name(service) in dict(node.get_service_names_and_types()):
            call_service(node, Trigger, service, Trigger.Request())
        else:
            self._asking = True
            self._ask(request)
            self._asking = False

    def _hear_stop(self, _: Empty) -> None:
        """A stop between two motions ends it all, unless a person pressed it to reach in."""
        if not self._asking:
            self._cancelled.set()
