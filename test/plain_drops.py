"""The two-cube drop with no shortcut: every fall and every wait is stepped through."""

from causal_robot_py.trials.cubes import SIDE
from causal_robot_py.trials.drop import SAG, TIME_STEP, Drops


def plain_trial(releases, seconds=1.0):
    drops = Drops()
    client, cubes, stood = drops.client, drops.cubes, [False, False]
    for level, (dx, dy, gap) in enumerate(releases, start=1):
        x, y, z = client.getBasePositionAndOrientation(cubes[level - 1])[0]
        above = (x + dx, y + dy, z + SIDE + gap)
        client.resetBasePositionAndOrientation(cubes[level], above, (0, 0, 0, 1))
        for _ in range(round(seconds / TIME_STEP)):
            client.stepSimulation()
        heights = [client.getBasePositionAndOrientation(cube)[0][2] for cube in cubes[: level + 1]]
        if any(z < (place + 0.5) * SIDE - SAG for place, z in enumerate(heights)):
            break
        stood[level - 1] = True
    return stood
