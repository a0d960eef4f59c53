"""Drive to the gauge as the planner advises, photograph it, and ask why each went as it did."""

import itertools
import json
import uuid
from pathlib import Path

import rclpy
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from causal_robot.action import Explain, Plan
from causal_robot.msg import Event
from grid_inspector.robot import Robot

PATIENCE_SECONDS = 120.0


class Mission(Node):
    def __init__(self):
        super().__init__("mission", namespace="/causal_robot")
        self._planner = ActionClient(self, Plan, "plan")
        self._explainer = ActionClient(self, Explain, "explain")
        # The black box and the explainer hear only a publisher that is transient-local.
        latched = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._events = self.create_publisher(Event, "events", latched)
        self._run, self._sequence = uuid.uuid4().hex[:8], itertools.count()

    def inspect(self, robot: Robot) -> None:
        episode = self._drive(robot)
        self._explain(episode)
        if robot.at_gauge:
            episode = f"{episode}-photo"
            seen = {"values": robot.photograph(), "outcome": "blurred"}
            self._log(episode, "model_observed", seen)
            self._explain(episode)

    def close(self) -> None:
        self._events.wait_for_all_acked(Duration(seconds=5))
        self.destroy_node()

    def _drive(self, robot: Robot) -> str:
        goal = Plan.Goal(start=True, observation=robot.observation)
        while not (plan := self._call(self._planner, goal)).finished:
            robot.move(plan.action)
            self._log(plan.episode, "inspector_moved", {"battery": 99 - plan.step})
            goal = Plan.Goal(
                episode=plan.episode, observation=robot.observation, reflex=robot.reflex
            )
        return plan.episode

    def _explain(self, episode: str) -> None:
        print(f"{episode}: {self._call(self._explainer, Explain.Goal(episode=episode)).text}")

    def _log(self, episode: str, kind: str, payload: dict) -> None:
        event = Event(
            stamp=self.get_clock().now().to_msg(),
            source=self.get_name(),
            run=self._run,
            sequence=next(self._sequence),
            episode=episode,
            kind=kind,
            payload=json.dumps(payload),
        )
        self._events.publish(event)

    def _call(self, client: ActionClient, goal):
        if not client.wait_for_server(PATIENCE_SECONDS):
            raise SystemExit("the planner and the explainer must both be running")
        handle = self._wait_for(client.send_goal_async(goal))
        result = self._wait_for(handle.get_result_async()).result
        if result.error_code:
            raise SystemExit(result.error_msg)
        return result

    def _wait_for(self, future):
        rclpy.spin_until_future_complete(self, future, timeout_sec=PATIENCE_SECONDS)
        if not future.done():
            raise SystemExit("the suite did not answer")
        return future.result()


def main():
    rclpy.init()
    mission = Mission()
    site = Path(mission.declare_parameter("site", "config/site.yaml").value)
    for seed in range(mission.declare_parameter("rounds", 3).value):
        mission.inspect(Robot(site, seed))
    mission.close()
    rclpy.shutdown()
