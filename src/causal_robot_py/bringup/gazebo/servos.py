"""Gains for Gazebo's trajectory controller, which pushes each joint with a PID.

A PID that runs once a physics step can be only as stiff as its link is heavy. So each driven link
gets the inertia that a geared motor would add, and the gains follow from that.
"""

from dataclasses import dataclass

from causal_robot_py.bringup.gazebo.urdf import GazeboUrdf
from causal_robot_py.files.robot import GripperProfile

GRIP_FORCE = 20.0
"""Of each finger on a block, in newtons."""

_ROTOR_INERTIA = 5.0
_DAMPING_PER_STEP = 0.3
"""The share of a link's speed error that one step removes. A chain is stable below a half."""
_LAG = 0.05
_INTEGRAL_TIME = 0.25
_FINGER_LAG_STEPS = 4
_GRAVITY = 9.81


@dataclass(frozen=True)
class Servo:
    """In newtons and metres for a joint that slides, and in newton metres and radians otherwise."""

    inertia: float
    """The least that the joint must move, or it would shake."""
    stiffness: float
    damping: float
    force: float
    """The most that a position error can cause."""
    load: float = 0.0
    """The most that the integral term can hold."""

    def parameters(self) -> dict[str, float]:
        """By the plugin's names. It matches them to joints by order, so none may be left out."""
        return {
            "position_p_gain": self.stiffness,
            "position_i_gain": self.stiffness / _INTEGRAL_TIME if self.load else 0.0,
            "position_i_min": -self.load,
            "position_i_max": self.load,
            "position_cmd_min": -self.force,
            "position_cmd_max": self.force,
            "velocity_p_gain": self.damping,
        }


def arm_servo(urdf: GazeboUrdf, joint: str, step: float) -> Servo:
    """Holds its position under any load, and nears a distant target at about its top speed."""
    inertia = urdf.mass(beyond=joint) if urdf.slides(joint) else _ROTOR_INERTIA
    damping = _DAMPING_PER_STEP * inertia / step
    load = _GRAVITY * urdf.mass()
    return Servo(inertia, damping / _LAG, damping, damping * urdf.limits[joint].speed + load, load)


def yielding_joints(gripper: GripperProfile) -> tuple[str, ...]:
    """Those that give way to a held block: the hand's springs, or else its motors."""
    return gripper.springs or gripper.joints


def finger_servo(gripper: GripperProfile, step: float) -> Servo:
    """A spring that reaches `GRIP_FORCE` at the squeeze of a grasp, and stalls there."""
    (low, narrow), *_, (high, wide) = sorted(gripper.gaps.items())
    gap_per_unit = abs(wide - narrow) / (high - low)
    force = GRIP_FORCE * gap_per_unit / len(yielding_joints(gripper))
    stiffness = force * gap_per_unit / gripper.squeeze
    damping = stiffness * _FINGER_LAG_STEPS * step
    return Servo(damping * step / _DAMPING_PER_STEP, stiffness, damping, force)
