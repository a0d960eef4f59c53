"""Checks of what the robot's own software must provide."""

import time
from collections.abc import Iterator

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Bool

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.ros import qos
from causal_robot_py.ros.camera import image_qos, image_type, to_camera, to_grey_image
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.controller_link import ControllerLink
from causal_robot_py.ros.convert import seconds
from causal_robot_py.ros.doctor.finding import Finding, failed, passed
from causal_robot_py.ros.frames import Frames
from causal_robot_py.ros.joint_feed import JointFeed
from causal_robot_py.ros.spinning import listening, on_spin_thread

_WAIT_SECONDS = 5.0
_MAX_SKEW = 0.1


class HardwareChecks:
    """They need none of the suite's nodes."""

    def __init__(self, client: Client, robot: RobotProfile) -> None:
        self._client, self._robot = client, robot
        node = client.node
        self._frames = on_spin_thread(node, Frames, node)
        self._feed = on_spin_thread(node, JointFeed, node, robot, _WAIT_SECONDS)
        self._links = {n: on_spin_thread(node, ControllerLink, node, n) for n in robot.controllers}

    def run(self) -> Iterator[Finding]:
        """Each check whose inputs have arrived."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while (self._feed.silent() or self._silent_controllers()) and time.monotonic() < deadline:
            time.sleep(0.05)
        if silent := self._feed.silent():
            fix = "Start the robot's drivers, and check that robot names the right profile."
            yield failed("joint states", f"nothing from {', '.join(silent)}", fix)
        else:
            yield passed("joint states", f"all {len(self._robot.joints)} joints report")
            yield self._clock()
        if absent := self._silent_controllers():
            fix = "Activate them; `ros2 control list_controllers` shows their state."
            yield failed("controllers", f"missing: {', '.join(absent)}", fix)
        else:
            yield passed("controllers", ", ".join(self._links))
        yield self._run_stop()
        yield from self._camera()

    def _silent_controllers(self) -> list[str]:
        return [name for name, link in self._links.items() if not link.is_up]

    def _is_simulated(self) -> bool:
        return bool(self._client.node.count_publishers("/clock"))

    def _clock(self) -> Finding:
        if self._is_simulated():
            return passed("clock", "simulated")
        skew = time.time() - self._feed.stamp
        detail = (
            f"this computer is {abs(skew):.3f} s {'ahead of' if skew > 0 else 'behind'} the robot"
        )
        if abs(skew) > _MAX_SKEW:
            fix = "Synchronise the two, with chrony for one, so that the log's stamps agree."
            return failed("clock", detail, fix)
        return passed("clock", detail)

    def _run_stop(self) -> Finding:
        topic = self._robot.run_stop
        if not self._client.node.count_publishers(topic):
            if self._is_simulated():
                return passed("run-stop", "this simulation has none")
            fix = "Set run_stop in the robot's profile to its topic, or the suite cannot hear it."
            return failed("run-stop", f"nothing publishes {topic}", fix)
        state = self._client.receive(Bool, topic, qos_profile_sensor_data, 1.0)
        state = state or self._client.receive(Bool, topic, qos.LATEST, 1.0)
        if state and state.data:
            return failed("run-stop", "pressed", "Release it once the area is clear.")
        return passed("run-stop", f"not pressed, on {topic}")

    def _camera(self) -> Iterator[Finding]:
        camera, client = self._robot.camera, self._client
        # Some drivers send the calibration only while someone listens to the images.
        with listening(client.node, CameraInfo, camera.info, qos_profile_sensor_data) as next_info:
            profile = image_qos(client.node, camera.image)
            image = client.receive(image_type(camera.image), camera.image, profile, _WAIT_SECONDS)
            info = next_info(_WAIT_SECONDS)
        if image is None:
            yield failed("camera", f"nothing on {camera.image}", "Start the camera's driver.")
            return
        try:
            grey = to_grey_image(image)
        except CausalRobotError as error:
            yield failed("camera", str(error), "Have the driver publish rgb8 or mono8.")
            return
        yield passed("camera", f"{grey.shape[1]} x {grey.shape[0]}, on {camera.image}")
        try:
            if info is None:
                raise CausalRobotError(f"nothing on {camera.info}")
            to_camera(info, rectified=camera.rectified).check_size(grey)
            yield passed("calibration", "rectified" if camera.rectified else info.distortion_model)
        except CausalRobotError as error:
            yield failed("calibration", str(error), "Calibrate the camera at this resolution.")
        frame, stamp = image.header.frame_id, seconds(image.header.stamp)
        try:
            self._frames.pose(frame, self._robot.frame, stamp, _WAIT_SECONDS)
            yield passed("tf", f"{frame} is known in {self._robot.frame}")
        except CausalRobotError as error:
            fix = "Run robot_state_publisher, and give the camera's driver the robot's clock."
            yield failed("tf", str(error), fix)
