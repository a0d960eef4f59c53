"""What despot earns beside greedy, on five-block episodes with the same draws of noise.

python benchmarks/sequential.py
"""

import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from noisy_robot import NoisyRobot
from tower_episodes import SPARE, centres_of, column, scene_of

from causal_robot_py.core.decision import PlacementRequest
from causal_robot_py.physics.statics import Statics
from causal_robot_py.stacking.decide import decide
from causal_robot_py.stacking.warm_up import warm_up

EPISODES = 500
COSTS = [(4.0, 0.02), (4.0, 0.2), (10.0, 0.02), (1.0, 0.02), (4.0, 0.005)]
"""Of a fall and of a look. The defaults come first."""


class ScoredRobot(NoisyRobot):
    """Keeps the true chance of each placement, which the policy cannot know."""

    def build(self):
        self.chances = []
        return super().build()

    def place(self, scene, block, target, report, until):
        tower = [*self.tower, self.loose[block].at(target)]
        worlds = np.repeat(centres_of(tower), 4000, axis=0)
        worlds[:, -1] += self.errors(self.settings.noise.placement, len(worlds), block, 99)
        self.chances.append((Statics.of(tower).margins(worlds) > 0).mean())
        super().place(scene, block, target, report, until)


@cache
def play(policy, threshold, fall, look=0.0):
    """By episode: the return, the same less luck, the height, whether it fell, and extra looks.

    Less luck, a placement scores its true chance in place of its outcome. The mean is the same.
    """
    costs = {"rule.despot.fall_penalty": fall, "rule.despot.look_cost": look}
    rows = []
    for seed in range(EPISODES):
        robot = ScoredRobot({"policy": policy, "rule.threshold": threshold, **costs}, seed)
        episode = robot.build()
        stood = [step.judgement.stood for step in episode.steps if step.judgement]
        looks = sum(step.decision.look_again for step in episode.steps)
        returns = [
            sum(p - (1 - p) * fall for p in each) - look * looks for each in (stood, robot.chances)
        ]
        rows.append((*returns, episode.end.height, not all(stood), looks))
    return np.array(rows)


def gaps(ours, theirs):
    apart = (ours - theirs)[:, :2]
    errors = apart.std(axis=0, ddof=1) / EPISODES**0.5
    return "{:+.3f} +- {:.3f}; less luck {:+.3f} +- {:.3f}".format(
        *np.column_stack([apart.mean(axis=0), errors]).ravel()
    )


def compare(fall, look):
    """Both get the threshold at which one more block breaks even, which suits greedy."""
    threshold = fall / (fall + 1)
    ours, theirs = play("despot", threshold, fall, look), play("greedy", threshold, fall)
    print(f"a fall costs {fall:g} and a look {look:g}; threshold {threshold:.2f}")
    for name, rows in (("greedy", theirs), ("despot", ours)):
        earned, _, height, fell, looks = rows.mean(axis=0)
        print(f"  {name}: {earned:.3f}, height {height:.2f}, {fell:.1%} fell, {looks:.2f} looks")
    print(f"  gap: {gaps(ours, theirs)}")


def other_thresholds(fall, look):
    ours = play("despot", fall / (fall + 1), fall, look)
    for threshold in (0.0, 0.7, 0.75, 0.85):
        print(f"gap to greedy at {threshold:g}: {gaps(ours, play('greedy', threshold, fall))}")


def speed():
    random = np.random.default_rng(0)
    for height, to_follow in ((1, 0), (1, 3), (4, 5), (10, 5), (30, 5)):
        times = []
        for seed in range(21):
            scene = scene_of(column(*random.normal(0, 0.003, (height, 2))))
            remaining = range(SPARE + 1, SPARE + 1 + to_follow)
            request = PlacementRequest(
                scene=scene, block=SPARE, remaining=remaining, policy="despot", seed=seed
            )
            began = time.process_time()
            decide(request)
            times.append(1000 * (time.process_time() - began))
        median, most = np.median(times), max(times)
        print(f"{height:2} high, {to_follow} to follow: {median:.0f} ms, at most {most:.0f} ms")


if __name__ == "__main__":
    warm_up("despot")
    speed()
    compare(*COSTS[0])
    other_thresholds(*COSTS[0])
    for costs in COSTS[1:]:
        compare(*costs)
