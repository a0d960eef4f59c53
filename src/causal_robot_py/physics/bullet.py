"""A PyBullet world in which blocks tip where geometry says that they should."""

import functools
import weakref
from typing import Any

import pybullet

from causal_robot_py.core.scene import Block

TIME_STEP = 0.001
GRAVITY = 9.81
FRICTION = 0.9
"""Bullet multiplies the values of two bodies, so block on block has about 0.8."""


class _Connection:
    """Ends its world once neither the client nor any function taken from that is in use."""

    def __init__(self) -> None:
        # pybullet_utils' own client writes to standard output as it connects.
        self.id = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, self.id)


class Client:
    """The functions of `pybullet`, bound to one private world. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._connection = _Connection()
        self.disconnect = self._connection.close

    def __getattr__(self, name: str) -> Any:
        bound = functools.partial(getattr(pybullet, name), physicsClientId=self._connection.id)
        vars(bound)["connection"] = self._connection
        setattr(self, name, bound)
        return bound


def connect() -> Client:
    """An empty, private world with gravity.

    client = connect()
    body = add_block(client, block)
    client.stepSimulation()
    """
    client = Client()
    client.setGravity(0, 0, -GRAVITY)
    # With the defaults, contacts creep and move the tipping point by up to 2 mm.
    client.setPhysicsEngineParameter(
        fixedTimeStep=TIME_STEP,
        contactERP=0.9,
        contactSlop=0.0,
        solverResidualThreshold=1e-12,
        deterministicOverlappingPairs=1,
    )
    return client


def add_block(client: Client, block: Block) -> int:
    """Put a block in the world, and return its body's id."""
    half = [side / 2 for side in block.size]
    body: int = client.createMultiBody(
        block.mass,
        client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half),
        basePosition=block.pose.position,
        baseOrientation=block.pose.orientation,
    )
    client.changeDynamics(body, -1, lateralFriction=FRICTION)
    return body
