"""Dropping two cubes onto a third in PyBullet, with no robot."""

import math
from collections.abc import Sequence

import pybullet

from causal_robot_py.core.pose import Quaternion, Vector3
from causal_robot_py.core.scene import DEFAULT_MASS
from causal_robot_py.physics.bullet import FRICTION, GRAVITY, connect
from causal_robot_py.trials.cubes import SIDE

TIME_STEP = 0.002
SECONDS = 2.0
"""How long a drop is watched, if it stays in doubt."""
SAG = 0.1 * SIDE
"""A cube has fallen once it is this far below its resting place."""

_STEPS_A_LOOK = 4
_PAST_SAVING = 0.002
"""A stack whose weight is this far beyond the edge that bears it will fall."""
_HARMLESS = 0.5
"""A stack with under this share of the energy that could tip it will stand."""
_UPRIGHT = (0.0, 0.0, 0.0, 1.0)

State = tuple[Vector3, Quaternion]


class Drops:
    """Three loose cubes on a table. No trial's result depends on those before it.

    on_top_1, on_top_2 = Drops().trial([(0.01, 0, 0.005), (-0.02, 0, 0.005)])
    """

    def __init__(self) -> None:
        self.client = client = connect()
        # A falling cube sinks in for one step, and a stiffer correction would throw it back up.
        client.setPhysicsEngineParameter(fixedTimeStep=TIME_STEP, contactERP=0.2)
        self._box(0.0, (0.5, 0.5, 0.05), (0, 0, -0.05), friction=1.0)
        waiting = [(0, 0, SIDE / 2), (10, 0, 0), (20, 0, 0)]
        self.cubes = [self._box(DEFAULT_MASS, (SIDE / 2,) * 3, at, FRICTION) for at in waiting]
        self._untouched = client.saveState()

    def trial(self, releases: Sequence[Vector3]) -> list[bool]:
        """Whether the stack stood after each release: x and y from the cube below, and the gap.

        Nothing is dropped on a stack that has fallen.
        """
        stood, stack = [False] * len(releases), [((0.0, 0.0, SIDE / 2), _UPRIGHT)]
        for level, release in enumerate(releases):
            self._release(stack, release)
            watched = self._watch(self.cubes[: level + 2])
            if watched is None:
                break
            stood[level], stack = True, watched
        return stood

    def _box(self, mass: float, half: Vector3, position: Vector3, friction: float) -> int:
        shape = self.client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half)
        # Plain rigid bodies step twice as fast as articulated ones.
        body: int = self.client.createMultiBody(
            mass, shape, basePosition=position, useMaximalCoordinates=True
        )
        self.client.changeDynamics(
            body, -1, lateralFriction=friction, linearDamping=0, angularDamping=0
        )
        return body

    def _release(self, stack: Sequence[State], release: Vector3) -> None:
        """Lay the stack flat and at rest, with the next cube near the end of its free fall."""
        client, (dx, dy, gap) = self.client, release
        # Bullet remembers contacts, even through restoreState, until it sees the bodies apart.
        for place, cube in enumerate(self.cubes, start=1):
            client.resetBasePositionAndOrientation(cube, (10 * place, 0, 0), _UPRIGHT)
        client.performCollisionDetection()
        client.restoreState(self._untouched)
        for level, ((x, y, _), (_, _, z, w)) in enumerate(stack):
            turn = (0, 0, z / math.hypot(z, w), w / math.hypot(z, w))
            client.resetBasePositionAndOrientation(self.cubes[level], (x, y, _rest(level)), turn)
        steps = max(0, int(math.sqrt(2 * gap / GRAVITY) / TIME_STEP) - 2)
        fallen = GRAVITY * TIME_STEP**2 * steps * (steps + 1) / 2
        cube, height = self.cubes[len(stack)], _rest(len(stack)) + gap - fallen
        client.resetBasePositionAndOrientation(cube, (x + dx, y + dy, height), _UPRIGHT)
        client.resetBaseVelocity(cube, (0, 0, -GRAVITY * TIME_STEP * steps), (0, 0, 0))

    def _watch(self, cubes: Sequence[int]) -> list[State] | None:
        """The stack as soon as it is sure to stand, or None as soon as it is sure to fall."""
        client = self.client
        for look in range(round(SECONDS / TIME_STEP / _STEPS_A_LOOK)):
            for _ in range(_STEPS_A_LOOK):
                client.stepSimulation()
            stack = [client.getBasePositionAndOrientation(cube) for cube in cubes]
            rises = [position[2] - _rest(level) for level, (position, _) in enumerate(stack)]
            margins = _margins(stack)
            if min(rises) < -SAG or (look > 0 and min(margins) < -_PAST_SAVING):
                return None
            energy = GRAVITY * sum(map(abs, rises))
            energy += sum(_kinetic_energy(*client.getBaseVelocity(cube)) for cube in cubes)
            if energy < _HARMLESS * _energy_to_tip(margins):
                break
        return stack


def _rest(level: int) -> float:
    return (level + 0.5) * SIDE


def _margins(stack: Sequence[State]) -> list[float]:
    """From the top down, how far within each top face the weight that it bears lies."""
    margins, sum_x, sum_y = [], 0.0, 0.0
    for count in range(1, len(stack)):
        (above_x, above_y, _), ((x, y, _), turn) = stack[-count][0], stack[-count - 1]
        sum_x, sum_y = sum_x + above_x, sum_y + above_y
        xx, xy, xz, yx, yy, yz = pybullet.getMatrixFromQuaternion(turn)[:6]
        dx, dy = sum_x / count - x - xz * SIDE / 2, sum_y / count - y - yz * SIDE / 2
        margins.append(SIDE / 2 - max(abs(xx * dx + yx * dy), abs(xy * dx + yy * dy)))
    return margins


def _energy_to_tip(margins: Sequence[float]) -> float:
    """The least that lifts some part of the stack over its edge, by the mass of a cube."""
    return GRAVITY * min(
        count * (math.hypot(count * SIDE / 2, max(margin, 0.0)) - count * SIDE / 2)
        for count, margin in enumerate(margins, start=1)
    )


def _kinetic_energy(linear: Vector3, angular: Vector3) -> float:
    return (math.hypot(*linear) ** 2 + (SIDE * math.hypot(*angular)) ** 2 / 6) / 2
