"""The embedded robot without ROS, for tests of motion and of the simulator."""

from dataclasses import dataclass, field

import pytest

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import MotionSettings, Settings
from causal_robot_py.files.sim_settings import SimSettings
from causal_robot_py.motion.builtin_planner import BuiltinPlanner
from causal_robot_py.motion.manipulator import Manipulator
from causal_robot_py.sim.drive import SimDrive
from causal_robot_py.sim.layout import scatter_blocks
from causal_robot_py.sim.world import World

SETTINGS = Settings(motion=MotionSettings(speed=0.5))
each_robot = pytest.mark.parametrize("name", ["tiago", "hsr"])


@dataclass
class Rig:
    count: int = 2
    seed: int = 0
    slip: tuple = (0.0, 0.0)
    name: str = "tiago"
    stages: list = field(default_factory=list)

    def __post_init__(self):
        self.robot = load_robot(self.name)
        table, motion = SETTINGS.table, SETTINGS.motion
        self.start = scatter_blocks(self.count, SETTINGS.blocks, table, self.seed)
        self.world = World(self.robot, table, self.start, SimSettings(placement_error=self.slip))
        self.drive = SimDrive(self.world, self.robot)
        self.planner = BuiltinPlanner(self.robot, motion.speed)
        self.arm = Manipulator(self.robot, table, motion, self.planner, self.drive)

    def scene(self):
        return Scene(
            blocks=self.world.blocks(), table_height=SETTINGS.table.height, frame=self.robot.frame
        )

    def position(self, block):
        return self.world.blocks()[block].pose.position

    def above(self, block):
        below = self.world.blocks()[block]
        return Pose.upright(*below.pose.xy, below.top + below.size[2] / 2, below.pose.yaw)

    def stack(self, block, on, **options):
        target = self.above(on)
        self.arm.pick_and_place(self.scene(), block, target, self.stages.append, **options)
        return target

    def go_to(self, name):
        self.arm.go_to(name, self.stages.append)
