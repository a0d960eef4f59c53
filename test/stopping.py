"""An executor and the embedded robot, and each way of stopping them in mid-motion."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from std_msgs.msg import Bool, Empty
from trajectory_msgs.msg import JointTrajectory

from causal_robot.action import GoToPose, PickAndPlace
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.simulation import run_simulation
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros import convert
from causal_robot_py.ros.client import connect
from causal_robot_py.ros.joint_feed import JointFeed
from causal_robot_py.ros.spinning import on_spin_thread
from causal_robot_py.ros.wall_timer import every
from causal_robot_py.sim.layout import scatter_blocks

TRIGGERS = ("cancel", "run-stop", "stale joint states", "death of task")
PLANNING = "planning"


def wait_for(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.001)


@dataclass
class Stop:
    result: PickAndPlace.Result
    latency: float
    """From the trigger until a listener heard the stop command."""
    gap_before: float


class StopRig:
    def __init__(self, settings, simulation, client):
        self.settings, self.client, self.robot = settings, client, load_robot(settings.robot)
        self._sim = simulation.supervisor.processes["sim"]
        self.base, self.block = scatter_blocks(2, settings.blocks, settings.table, 0)
        self.other_spot = Pose.upright(0.6, 0.19, self.block.pose.position[2])
        self.stages, self.stops_heard = [], []
        self._beating, self._last_beat = True, 0.0
        on_spin_thread(client.node, self._connect, client.node)
        wait_for(lambda: client.pick.is_served and not self.feed.silent(), 180)
        wait_for(self.run_stop.get_subscription_count)

    def _connect(self, node):
        self.feed = JointFeed(node, self.robot, 5.0)
        self.run_stop = node.create_publisher(Bool, self.robot.run_stop, 1)
        self._heartbeat = node.create_publisher(Empty, "heartbeat", 1)
        every(node, 0.02, self._beat)
        wrist = self.robot.arm.joints[-1]
        (arm,) = (name for name, joints in self.robot.controllers.items() if wrist in joints)
        node.create_subscription(JointTrajectory, f"{arm}/joint_trajectory", self._hear, 10)

    def _beat(self):
        if self._beating:
            self._last_beat = time.monotonic()
            self._heartbeat.publish(Empty())

    def _hear(self, trajectory):
        if len(trajectory.points) == 1:
            self.stops_heard.append(time.monotonic())

    @property
    def gap(self):
        return self.robot.gripper.gap_at(self.feed.positions)

    def goal(self, target=None, **fields):
        table = self.settings.table.height
        scene = Scene(
            id="s", blocks=(self.base, self.block), table_height=table, frame=self.robot.frame
        )
        return PickAndPlace.Goal(
            scene=convert.scene_msg(scene),
            block=1,
            target=convert.pose_msg(target or self.other_spot),
            **fields,
        )

    def stop(self, stage, trigger):
        """Start a pick and place, and pull the trigger once the stage has begun to move."""
        self.stages.clear()
        self.stops_heard.clear()
        # A target just out of reach keeps the planner searching.
        target = Pose.upright(1.1, 0.45, 1.3) if stage == PLANNING else None
        goal, cancel = self.goal(target, needs_heartbeat=True), threading.Event()
        with ThreadPoolExecutor() as pool:
            running = pool.submit(
                self.client.pick.exchange, goal, cancel, lambda f: self.stages.append(f.stage)
            )
            if stage == PLANNING:
                time.sleep(0.05)
            else:
                wait_for(lambda: stage in self.stages)
                began = self.feed.stamp
                wait_for(lambda: self.feed.stamp > began + 0.15)
            gap, triggered = self.gap, self._pull(trigger, cancel)
            try:
                result = running.result(60)
            finally:
                self._sim.send_signal(signal.SIGCONT)
                self._beating = True
        assert self.stops_heard, f"no stop command: {result.error_msg}"
        if trigger == "stale joint states":  # The frozen robot reads that command only as it wakes.
            frozen_at = self.feed.stamp
            wait_for(lambda: self.feed.stamp > frozen_at + 1.0)
        return Stop(result, self.stops_heard[0] - triggered, gap)

    def _pull(self, trigger, cancel):
        """When the trigger fires; for a silence, that is when its timeout runs out."""
        now, safety = time.monotonic(), self.settings.safety
        if trigger == "cancel":
            cancel.set()
        elif trigger == "run-stop":
            self.run_stop.publish(Bool(data=True))
        elif trigger == "stale joint states":
            stamp = self.feed.stamp
            wait_for(lambda: self.feed.stamp != stamp)
            self._sim.send_signal(signal.SIGSTOP)
            return time.monotonic() + safety.joint_state_timeout
        else:
            self._beating = False
            return self._last_beat + safety.heartbeat_timeout
        return now

    def release_run_stop(self):
        self.run_stop.publish(Bool(data=False))
        time.sleep(0.2)

    def recover(self):
        if {"release", "retreat"} & set(self.stages):
            self.block, self.other_spot = self.block.at(self.other_spot), self.block.pose
        self.stages.clear()
        self.client.go_to.call(GoToPose.Goal(name="ready"))


@contextmanager
def stop_rig(folder, overrides, start="ready"):
    settings = simulation_settings(None, {"sim.blocks": 2} | overrides)
    with run_simulation(settings, folder, ("sim", "executor")) as simulation, connect() as client:
        rig = StopRig(settings, simulation, client)
        client.go_to.call(GoToPose.Goal(name=start))
        yield rig
