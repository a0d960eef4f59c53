"""The embedded robot as a `stacking.ports.Robot`, with no ROS between the loop and its parts."""

from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from causal_robot_py.core.decision import Decision, PlacementRequest
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import unless_unreachable
from causal_robot_py.core.events import Payload
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings
from causal_robot_py.motion.builtin_planner import BuiltinPlanner
from causal_robot_py.motion.manipulator import Manipulator
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.latch import Latch
from causal_robot_py.sim.drive import SimDrive
from causal_robot_py.sim.head_camera import HeadCamera
from causal_robot_py.sim.layout import scatter_blocks
from causal_robot_py.sim.renderer import Renderer
from causal_robot_py.sim.world import World
from causal_robot_py.stacking.decide import decide
from causal_robot_py.stacking.loop import Attempt

_FRAME_PERIOD = 0.1
_MOST_FRAMES = 100
_TRANSIT = ("ready", "look", "reach", "lift", "carry")


class EmbeddedRobot:
    """It sees through rendered images and moves blocks by physics, as the `sim` node's does.

    robot = EmbeddedRobot(settings)
    attempt = robot.attempt()
    attempt.build()
    robot.episode(attempt.id).steps, robot.true_blocks()
    robot.reset(seed=1)
    """

    def __init__(self, settings: Settings, *, skip_transit: bool = False) -> None:
        """With `skip_transit`, the arm leaps through the motions that keep clear of the blocks."""
        self.settings, self._skip_transit = settings, skip_transit
        self.profile = profile = load_robot(settings.robot)
        self._planner = BuiltinPlanner(profile, settings.motion.speed)
        self._renderer = Renderer(profile, settings.table, settings.blocks)
        self.head = HeadCamera(profile.camera, self._renderer, settings.sim)
        self.reset(settings.sim.seed)

    def reset(self, seed: int, blocks: Sequence[Block] | None = None) -> None:
        """Start afresh, with these blocks or with scattered ones. The camera's mount stays."""
        settings, self._seed = self.settings, seed
        sim = settings.sim.model_copy(update={"seed": seed})
        blocks = blocks or scatter_blocks(sim.blocks, settings.blocks, settings.table, seed)
        self.world = World(self.profile, settings.table, blocks, sim)
        self._drive = SimDrive(self.world, self.profile)
        self.arm = Manipulator.for_settings(settings, self.profile, self._planner, self._drive)
        self.events: list[tuple[str, Payload]] = []
        """Each with its episode's id."""

    def attempt(self, report: Callable[[str], None] = lambda _: None) -> Attempt:
        """A new episode."""
        return Attempt(self, report, self._seed, self.settings)

    def episode(self, episode_id: str) -> Episode:
        """What has been logged of it."""
        return Episode(episode_id, tuple(p for owner, p in self.events if owner == episode_id))

    def true_blocks(self) -> list[Block]:
        """Where the blocks really are. It is for scoring; the loop never asks."""
        return self.world.blocks()

    def look(self) -> Scene:
        """Clear the arm from view, aim the head and latch a scene."""
        self.clear_view()
        return self._latch(None)

    def clear_view(self) -> None:
        """Put down any block in the hand, move the arm aside and aim the head."""
        self.arm.go_to("ready", self.begin_stage)
        self.arm.look(self.begin_stage)

    def glance(self, held: int | None) -> Scene:
        """Aim the head, unless the arm is in its way, and latch a scene."""
        with unless_unreachable():
            self.arm.look(self.begin_stage)
        return self._latch(held)

    def choose(self, request: PlacementRequest) -> Decision:
        """Ask the policy."""
        return decide(request, self.settings)

    def can_place(self, scene: Scene, block: int, target: Pose) -> bool:
        """Whether the arm can make this pick and place."""
        with unless_unreachable():
            self.arm.check_reach(scene, block, target)
            return True
        return False

    def place(
        self, scene: Scene, block: int, target: Pose, report: Callable[[str], None], until: str
    ) -> None:
        """Pick and place up to the stage `until`."""

        def begin(stage: str) -> None:
            self.begin_stage(stage)
            report(stage)

        self.arm.pick_and_place(scene, block, target, begin, until)

    def log(self, episode: str, payload: Payload) -> None:
        """Keep an event in `events`."""
        self.events.append((episode, payload))

    @cached_property
    def camera(self) -> Camera:
        """The camera's intrinsics."""
        lens = self.head.lens
        return Camera(lens.width, lens.height, lens.matrix, np.zeros(4))

    def frame(self) -> tuple[Grey, Pose, float]:
        """The next image, the optical frame's pose as tf has it, and the stamp."""
        world = self.world
        until = world.time + _FRAME_PERIOD
        while world.time < until:
            world.tick()
        grey = cv2.cvtColor(self.head.capture(world), cv2.COLOR_RGB2GRAY)
        return np.asarray(grey, np.uint8), self.head.reported_pose(world), world.time

    def begin_stage(self, stage: str) -> None:
        """Hear which stage the arm is about to run."""
        self._drive.leaps = self._skip_transit and stage in _TRANSIT

    def _latch(self, held: int | None) -> Scene:
        settings = self.settings
        latch = Latch(settings.blocks, settings.table.height, self.profile.frame, held=held)
        for _ in range(_MOST_FRAMES):
            grey, reported, stamp = self.frame()
            latch.add(grey, self.camera, settings.calibration.camera_pose(reported), stamp)
            if latch.settled:
                break
        return latch.snapshot()
