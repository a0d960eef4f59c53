"""`perception`: turns camera frames into scenes, latched or live."""

import threading
import time
from array import array

import cv2
from sensor_msgs.msg import CompressedImage

from causal_robot import msg
from causal_robot.action import LatchScene
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import MAX_BLOCKS, Scene
from causal_robot_py.files.robot import load_robot
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.latch import Latch
from causal_robot_py.perception.tracker import MarkerTracker
from causal_robot_py.perception.warm_up import warm_up
from causal_robot_py.ros import qos
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.camera import CameraFeed, Frame
from causal_robot_py.ros.convert import header_msg, optional_id, scene_msg
from causal_robot_py.ros.frames import Frames
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.wall_timer import every

_LATCH_SECONDS = 10.0
_TF_SECONDS = 2.0
_WARN_EVERY = 10.0


class PerceptionNode(SuiteNode):
    """Serves `latch_scene`, and tracks the blocks while anyone subscribes to `live_scene`."""

    SECTIONS = ("robot", "table", "blocks", "calibration")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._robot = load_robot(self.settings.robot)
        cv2.setNumThreads(1)  # Frames are small, and the other nodes need the cores.
        warm_up(self.settings.blocks.dictionary)
        self._frames = Frames(self)
        self._feed = CameraFeed(self, self._robot.camera)
        self._scenes = self.create_publisher(msg.Scene, "scene", qos.LATEST)
        self._images = self.create_publisher(CompressedImage, "scene_image/compressed", qos.LATEST)
        self._live = self.create_publisher(msg.Scene, "live_scene", 1)
        self._tracking = threading.Thread()
        self._is_stopping = False
        every(self, 0.25, self._track_if_watched)
        self.actions.serve(LatchScene, "latch_scene", self._latch)

    def trouble(self) -> str | None:
        """A camera that is not there, or that has no calibration."""
        topics = self._robot.camera.image, self._robot.camera.info
        return next(
            (f"nothing publishes {t}" for t in topics if not self.count_publishers(t)), None
        )

    def has_work_left(self) -> bool:
        """Tracking ends by dropping its subscription, for which the node must still spin."""
        self._is_stopping = True
        return super().has_work_left() or self._tracking.is_alive()

    def _latch(self, goal: Goal) -> None:
        settings, held = self.settings, optional_id(goal.request.held)
        latch = Latch(settings.blocks, settings.table.height, self._robot.frame, held=held)
        deadline, frames = time.monotonic() + _LATCH_SECONDS, 0
        with self._feed.listening(since=self._frames.latest_stamp) as next_frame:
            while not latch.settled and time.monotonic() < deadline:
                goal.raise_if_cancelled()
                if frame := next_frame(0.05):
                    latch.add(frame.grey, frame.camera, self._camera_pose(frame), frame.stamp)
                    last, frames = frame, frames + 1
                    goal.report(frames=frames)
        if not frames:
            raise self._feed.silence()
        goal.result.warnings = list(latch.warnings)
        for warning in latch.warnings:
            self.get_logger().warning(warning)
        goal.result.scene = scene_msg(latch.snapshot())
        self._scenes.publish(goal.result.scene)
        jpeg = array("B", cv2.imencode(".jpg", last.grey)[1].tobytes())
        header = header_msg(last.stamp, last.frame_id)
        self._images.publish(CompressedImage(header=header, format="jpeg", data=jpeg))

    def _is_watched(self) -> bool:
        return not self._is_stopping and self._live.get_subscription_count() > 0

    def _track_if_watched(self) -> None:
        if self._is_watched() and not self._tracking.is_alive():
            self._tracking = threading.Thread(target=self._track, daemon=True)
            self._tracking.start()

    def _track(self) -> None:
        tracker = MarkerTracker(self.settings.blocks.dictionary)
        with self._feed.listening() as next_frame:
            while self._is_watched():
                try:
                    if frame := next_frame(0.2):
                        self._live.publish(scene_msg(self._live_scene(tracker, frame)))
                except CausalRobotError as error:
                    self.get_logger().warning(str(error), throttle_duration_sec=_WARN_EVERY)

    def _live_scene(self, tracker: MarkerTracker, frame: Frame) -> Scene:
        markers, table = tracker.track(frame.grey, frame.stamp), self.settings.table.height
        pose = self._camera_pose(frame)
        blocks = locate_blocks(markers, frame.camera, pose, self.settings.blocks, table)
        return Scene(
            blocks=blocks[:MAX_BLOCKS],
            table_height=table,
            stamp=frame.stamp,
            frame=self._robot.frame,
        )

    def _camera_pose(self, frame: Frame) -> Pose:
        calibration = self.settings.calibration
        if calibration.external:
            return calibration.pose
        reported = self._frames.pose(frame.frame_id, self._robot.frame, frame.stamp, _TF_SECONDS)
        return calibration.camera_pose(reported)
