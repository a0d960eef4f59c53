"""What PyBullet leaves out of a URDF: mimic joints, sprung fingers and rubber pads."""

from typing import Any

import pybullet

from causal_robot_py.files.robot import GripperProfile
from causal_robot_py.files.urdf import Mimic
from causal_robot_py.physics.bullet import FRICTION
from causal_robot_py.sim.body import RobotBody

_SPRING_TORQUE = 0.3
"""A finger's spring gives at this many newton metres."""
_SPRING_GAIN = 0.3
# A hard pad touches at a point or two, about which a held block slowly turns.
_RUBBER_PAD = {
    "lateralFriction": FRICTION,
    "spinningFriction": 0.02,
    "frictionAnchor": True,
    "contactStiffness": 30_000,
    "contactDamping": 100,
}


def link_up(client: Any, body: RobotBody, gripper: GripperProfile) -> None:
    """Make the joints that no controller drives behave as on the robot."""
    gears = dict(body.urdf.mimics)
    # Two fingers that each pushed as hard as they could would let a held block drift.
    for pair in (gripper.joints, gripper.springs):
        gears |= {joint: Mimic(pair[0], 1.0, 0.0) for joint in pair[1:]}
    for follower, mimic in gears.items():
        _gear(client, body, follower, mimic)
    for follower in body.urdf.mimics:  # PyBullet starts each joint with a brake on.
        client.setJointMotorControl2(
            body.id, body.joints[follower], pybullet.VELOCITY_CONTROL, force=0
        )
    for spring in gripper.springs:
        client.setJointMotorControl2(
            *(body.id, body.joints[spring], pybullet.POSITION_CONTROL, 0.0),
            force=_SPRING_TORQUE,
            positionGain=_SPRING_GAIN,
        )
    for finger in gripper.links:
        client.changeDynamics(body.id, body.links[finger], **_RUBBER_PAD)


def _gear(client: Any, body: RobotBody, follower: str, mimic: Mimic) -> None:
    origin = (0, 0, 0)
    gear = client.createConstraint(
        *(body.id, body.joints[follower], body.id, body.joints[mimic.leader]),
        *(pybullet.JOINT_GEAR, (1, 0, 0), origin, origin),
    )
    client.changeConstraint(
        gear,
        gearRatio=-mimic.multiplier,
        relativePositionTarget=mimic.offset,
        erp=0.1,
        maxForce=body.efforts[follower],
    )
