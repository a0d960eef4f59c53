"""The embedded robot's joints as a `motion.ports.Drive`, for use without ROS."""

from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.ports import check_arrival
from causal_robot_py.sim.world import World

_LONGEST_SETTLING = 5.0


class SimDrive:
    """Advances the world for as long as each motion takes."""

    def __init__(self, world: World, robot: RobotProfile) -> None:
        self._world = world
        self._robot = robot
        self.leaps = False
        """Whether to skip to the end of each motion."""

    def positions(self) -> Joints:
        """Where every joint is now."""
        return self._world.robot.state()[0]

    def raise_if_stopped(self) -> None:
        """Nothing stops this drive."""

    def follow(self, trajectory: Trajectory, *, may_stall: bool = False) -> None:
        """Run the trajectory, and let the world come to rest."""
        world = self._world
        if self.leaps:
            world.leap(trajectory.end)
        else:
            for controller, part in self._robot.split(trajectory).items():
                world.command(controller, part)
        end = world.time + (0.0 if self.leaps else trajectory.duration)
        while world.time < end or (not world.is_at_rest and world.time < end + _LONGEST_SETTLING):
            world.tick()
        if not may_stall:
            check_arrival(trajectory, self.positions())
