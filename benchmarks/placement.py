"""A decision's speed beside the thesis's rollouts, its growth with height, and its quality.

python benchmarks/placement.py
"""

import statistics
import sys
import time
import timeit
from pathlib import Path

import numpy as np
import pybullet

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from tower_episodes import SIDE, SPARE, THESIS, chance_on_two, column, cube, moved, scene_of

from causal_robot_py.physics.bullet import Client, add_block
from causal_robot_py.stacking.placement import place_on, select_placement

SIGHT, AIM = THESIS.perception.sigma[0], THESIS.placement.sigma[0]
random = np.random.default_rng(1)


def thesis_decision(tower):
    """5 x 5 candidates, 50 rollouts each, of 500 frames at 240 a second or until the fall."""
    client = Client()
    client.setGravity(0, 0, -9.81)
    client.createMultiBody(0, client.createCollisionShape(pybullet.GEOM_PLANE))
    blocks = [*tower, cube(SPARE, *tower[-1].pose.xy, level=len(tower))]
    bodies = [add_block(client, block) for block in blocks]

    def rollout(aim):
        errors = [*random.normal(0, SIGHT, (len(tower), 2)), random.normal(aim, AIM)]
        for body, block, error in zip(bodies, blocks, errors, strict=True):
            client.resetBasePositionAndOrientation(
                body, moved(block, error).pose.position, (0, 0, 0, 1)
            )
        for _ in range(500):
            client.stepSimulation()
            if client.getBasePositionAndOrientation(bodies[-1])[0][2] < len(tower) * SIDE:
                return False
        return True

    steps = np.linspace(-0.4, 0.4, 5) * SIDE
    aims = [(x, y) for x in steps for y in steps]
    return max(aims, key=lambda aim: sum(rollout(aim) for _ in range(50)))


def our_seconds(tower):
    scene = scene_of(tower)
    times = timeit.repeat(
        lambda: select_placement(scene, scene.block(SPARE), THESIS),
        timer=time.process_time,
        number=1,
        repeat=51,
    )
    return statistics.median(times)


def speed():
    tower = column(0.0, random.uniform(-SIDE / 2, SIDE / 2, 2))
    theirs = timeit.timeit(lambda: thesis_decision(tower), timer=time.process_time, number=1)
    ours, decision = our_seconds(tower), place_on(tower, THESIS)
    pairs = len(decision.candidates) * decision.rule.samples
    print(f"thesis, 1,250 rollouts: {theirs:.1f} s")
    print(f"ours, {pairs:,} pairs: {ours * 1000:.1f} ms, {theirs / ours:,.0f} times faster")
    for height in (2, 5, 10, 20, 30):
        tower = column(*random.normal(0, 0.003, (height, 2)))
        print(f"  {height:2} blocks: {our_seconds(tower) * 1000:5.1f} ms")


def quality():
    offsets = random.uniform(-SIDE / 2, SIDE / 2, (1000, 2))
    grid = np.linspace(-SIDE / 2, SIDE / 2, 751)
    aims = {
        "best possible": grid[chance_on_two(offsets[..., None], grid).argmax(axis=-1)],
        "place": [place_on(column(0.0, offset), THESIS).pose.xy - offset for offset in offsets],
        "centre": np.zeros_like(offsets),
    }
    errors = random.normal(0, np.hypot(SIGHT, AIM), (1000, *offsets.shape))
    for name, aim in aims.items():
        landed = aim + errors
        stood = (abs(landed) < SIDE / 2) & (abs(offsets + landed / 2) < SIDE / 2)
        print(f"{name:14}{stood.all(axis=-1).mean():7.2%} of 1,000 towers x 1,000 draws")


if __name__ == "__main__":
    speed()
    quality()
