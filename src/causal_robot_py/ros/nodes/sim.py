"""`sim`: stands in for the hardware, on the real robot's topics."""

import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.transforms import look_at
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros import convert, qos
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.sim_controllers import SimController
from causal_robot_py.ros.wall_timer import every
from causal_robot_py.sim.head_camera import HeadCamera
from causal_robot_py.sim.layout import scatter_blocks
from causal_robot_py.sim.renderer import Lens, Renderer
from causal_robot_py.sim.world import TICK, World

_PERIOD = 0.025
_GRACE = 0.1
"""After a command, time keeps its pace so long, for the other controllers' parts to arrive."""
_FRAME_GAP = 0.3
"""Real seconds between frames. Over a network, lost parts of one are sent again in this time."""
_MOVING_FRAME_GAP = 0.5


@dataclass
class _Camera:
    publisher: Any
    frame: str
    capture: Callable[[], NDArray[np.uint8]]


class SimNode(SuiteNode):
    """Runs faster than real time while the robot moves, and renders only for a subscriber."""

    SECTIONS = ("robot", "table", "blocks", "sim")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        settings, sim = self.settings, self.settings.sim
        self._robot = robot = load_robot(settings.robot)
        blocks = scatter_blocks(sim.blocks, settings.blocks, settings.table, sim.seed)
        self._world = World(robot, settings.table, blocks, sim)
        self._resets = 0
        self._renderer = Renderer(robot, settings.table, settings.blocks)
        self._head = HeadCamera(robot.camera, self._renderer, sim)
        self._cameras = [self._head_camera(), self._overview_camera()]
        self._info = self.create_publisher(CameraInfo, robot.camera.info, 1)
        self._clock_publisher = self.create_publisher(Clock, "/clock", 1)
        self._joint_states = self.create_publisher(JointState, robot.joint_states, 10)
        self._tf = self.create_publisher(TFMessage, "/tf", 100)
        body = self._world.robot
        description = self.create_publisher(String, robot.moveit.description, qos.LATEST)
        description.publish(String(data=robot.urdf.read_text()))
        static = self.create_publisher(TFMessage, "/tf_static", qos.LATEST)
        static.publish(self._transforms(body.parents.keys() - body.moving_links))
        if robot.base:
            self._odometry = self.create_publisher(Odometry, robot.base.odometry, 10)
        self._controllers = [SimController(self, self._world, name) for name in robot.controllers]
        self._offer("reset", self._scatter_anew)
        self._offer("clear_table", self._world.clear_table)
        self._offer("hand_over", partial(self._world.hand_over, 0))
        self._owed = self._render_seconds = 0.0
        self._last_cycle = self._last_frame = time.monotonic()
        every(self, _PERIOD, self._cycle)
        every(self, 0.5, self._publish_info)
        every(self, 0.5, self._refuse_company)

    def _head_camera(self) -> _Camera:
        camera = self._robot.camera
        publisher = self.create_publisher(Image, camera.image, 1)
        return _Camera(publisher, camera.frame, partial(self._head.capture, self._world))

    def _overview_camera(self) -> _Camera:
        (x, y), height = self.settings.table.focus, self.settings.table.height
        pose = look_at(eye=(x + 1.0, y + 1.15, height + 0.6), target=(x - 0.25, y, height + 0.26))
        publisher = self.create_publisher(Image, "overview/image", 1)
        draw = partial(self._renderer.render, camera=pose, lens=Lens(640, 480, 0.95), smooth=True)
        return _Camera(publisher, "overview", lambda: draw(self._world.snapshot()))

    def _offer(self, name: str, chore: Callable[[], None]) -> None:
        """Serve something that a person does for a real robot."""

        def serve(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            chore()
            response.success = True
            return response

        self.create_service(Trigger, f"sim/{name}", serve)

    def _scatter_anew(self) -> None:
        settings, self._resets = self.settings, self._resets + 1
        seed = settings.sim.seed + self._resets
        self._world.rearrange(
            scatter_blocks(settings.sim.blocks, settings.blocks, settings.table, seed)
        )

    def _cycle(self) -> None:
        world, now = self._world, time.monotonic()
        # Only a trajectory runs fast: a clock that raced on would make the next one arrive late.
        latest = max(controller.commanded_at for controller in self._controllers)
        hurrying = world.is_commanded and world.time > latest + _GRACE
        speed = self.settings.sim.max_speed if hurrying else 1.0
        self._owed = self._owed % TICK + min(now - self._last_cycle, 2 * _PERIOD) * speed
        self._last_cycle, began = now, world.time
        while self._owed >= TICK and time.monotonic() < now + _PERIOD:
            world.tick()
            self._owed -= TICK
            if hurrying and not world.is_commanded:
                break
        if world.time > began:
            self._publish_state()
            for controller in self._controllers:
                controller.update()
            gap = max(_MOVING_FRAME_GAP, 10 * self._render_seconds) if hurrying else _FRAME_GAP
            if now - self._last_frame > gap:
                self._render()

    def _publish_state(self) -> None:
        stamp, body = self._world.time, self._world.robot
        positions, velocities = body.state()
        self._clock_publisher.publish(Clock(clock=convert.time_msg(stamp)))
        self._tf.publish(self._transforms(body.moving_links))
        if base := self._robot.base:
            x, y, heading = map(positions.pop, base.joints)
            odometry = Odometry(header=convert.header_msg(stamp, self._robot.frame))
            odometry.pose.pose = convert.pose_msg(Pose.upright(x, y, 0.0, heading))
            self._odometry.publish(odometry)
        self._joint_states.publish(
            JointState(
                header=convert.header_msg(stamp),
                name=list(positions),
                position=convert.floats(positions.values()),
                velocity=convert.floats(velocities[name] for name in positions),
            )
        )

    def _transforms(self, links: set[str]) -> TFMessage:
        body, stamp = self._world.robot, self._world.time
        transforms = [
            convert.transform_msg(body.pose_in_parent(link), body.parents[link], link, stamp)
            for link in links
        ]
        return TFMessage(transforms=transforms)

    def _render(self) -> None:
        world, began = self._world, time.monotonic()
        for camera in self._cameras:
            if camera.publisher.get_subscription_count():
                pixels = camera.capture()
                height, width, _ = pixels.shape
                image = Image(height=height, width=width, step=3 * width, encoding="rgb8")
                image.header = convert.header_msg(world.time, camera.frame)
                image.data = array("B", pixels.tobytes())
                camera.publisher.publish(image)
                self._last_frame = time.monotonic()
                self._render_seconds = self._last_frame - began

    def _publish_info(self) -> None:
        lens = self._head.lens
        matrix = lens.matrix
        self._info.publish(
            CameraInfo(
                header=convert.header_msg(self._world.time, self._robot.camera.frame),
                width=lens.width,
                height=lens.height,
                distortion_model="plumb_bob",
                d=[0.0] * 5,
                k=matrix.ravel(),
                r=np.eye(3).ravel(),
                p=(matrix @ np.eye(3, 4)).ravel(),
            )
        )

    def _refuse_company(self) -> None:
        """Commands meant for this robot would move the other one too."""
        if self.count_publishers(self._robot.joint_states) > 1:
            raise CausalRobotError(
                f"another robot publishes {self._robot.joint_states}; "
                "give the simulation a ROS_DOMAIN_ID of its own"
            )
