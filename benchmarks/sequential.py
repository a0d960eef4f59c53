"""What despot earns beside greedy, on five-block episodes with the same draws of noise.

python benchmarks/sequential.py
"""

import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from noisy_robot import return_of, run_episode
from tower_episodes import SPARE, column, scene_of

from causal_robot_py.core.decision import PlacementRequest, PlanRule
from causal_robot_py.stacking.decide import decide
from causal_robot_py.stacking.warm_up import warm_up

EPISODES, MANY = 500, 3000
COSTS = [(4.0, 0.02), (4.0, 0.005), (4.0, 0.2), (1.0, 0.02), (10.0, 0.02)]
"""Of a fall and of a look. The defaults come first."""


def play(parameters, stakes, count):
    """By episode: the return, the final height, whether it fell, and the extra looks."""
    rows = []
    for seed in range(count):
        episode = run_episode(parameters, seed)
        looks = sum(step.decision.look_again for step in episode.steps)
        end = episode.end
        rows.append((return_of(episode, stakes), end.height, end.outcome == "fell", looks))
    return np.array(rows)


@cache
def greedy(threshold, fall, count):
    return play({"rule.threshold": threshold}, PlanRule(fall_penalty=fall), count)


def compare(fall, look, count):
    """Both get the threshold at which one more block breaks even, which suits greedy."""
    stakes = PlanRule(fall_penalty=fall, look_cost=look)
    threshold = fall / (fall + stakes.block_reward)
    settings = {"rule.despot.fall_penalty": fall, "rule.despot.look_cost": look}
    ours = play({"policy": "despot", "rule.threshold": threshold, **settings}, stakes, count)
    theirs = greedy(threshold, fall, count)
    print(f"a fall costs {fall:g} and a look {look:g}; threshold {threshold:.2f}; {count} episodes")
    for name, rows in (("greedy", theirs), ("despot", ours)):
        earned, height, fell, looks = rows.mean(axis=0)
        print(f"  {name}: {earned:.3f}, height {height:.2f}, {fell:.1%} fell, {looks:.2f} looks")
    gaps = ours[:, 0] - theirs[:, 0]
    print(f"  gap: {gaps.mean():+.3f} +- {gaps.std(ddof=1) / count**0.5:.3f}", flush=True)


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
    for costs in COSTS:
        compare(*costs, EPISODES)
    compare(*COSTS[0], MANY)
    for other in (0.0, 0.7, 0.85):
        earned = greedy(other, COSTS[0][0], MANY)[:, 0].mean()
        print(f"greedy with a threshold of {other:g}, {MANY} episodes: {earned:.3f}", flush=True)
