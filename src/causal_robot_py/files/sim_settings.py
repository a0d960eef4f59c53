"""The settings under `sim`."""

from typing import Annotated

from pydantic import Field

from causal_robot_py.core.data import Data

MAX_SIMULATED_BLOCKS = 6

Slip = Annotated[float, Field(ge=-0.2, le=0.2)]
Miss = Annotated[float, Field(ge=0.0, le=0.1)]


class Faults(Data):
    """What is wrong with the embedded robot. The seed chooses each direction and draw."""

    image_noise: Annotated[float, Field(ge=0.0, le=100.0)] = 0.0
    """The standard deviation of each pixel, in grey levels."""
    image_blur: Annotated[float, Field(ge=0.0, le=10.0)] = 0.0
    """The standard deviation of a Gaussian blur, in pixels."""
    occlusion: Annotated[float, Field(ge=0.0, le=1.0)] = 0.0
    """The share of frames in which something passes in front of the blocks."""
    mount_angle: Annotated[float, Field(ge=0.0, le=0.2)] = 0.0
    """The camera is turned this many radians from where tf has it."""
    mount_shift: Miss = 0.0
    """The camera is this many metres from where tf has it."""
    grasp_error: Miss = 0.0
    """The standard deviation of how far off centre a block is gripped, in metres."""
    arm_error: Miss = 0.0
    """The standard deviation, along x and y, of the arm's miss as it first lowers a block."""
    arm_offset: tuple[Slip, Slip] = (0.0, 0.0)
    """The mean of that miss."""
    knock: Miss = 0.0
    """Once the hand has left a tower, one of its blocks is shoved this many metres."""


class SimSettings(Data):
    """The embedded robot's world."""

    blocks: Annotated[int, Field(ge=2, le=MAX_SIMULATED_BLOCKS)] = 3
    """How many blocks lie on the table."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Chooses where they lie, and how the faults fall."""
    placement_error: tuple[Slip, Slip] = (0.0, 0.0)
    """Each block slips by this x and y, in metres, as it is released."""
    max_speed: Annotated[float, Field(ge=0.1, le=100.0)] = 20.0
    """While the robot moves, simulated time runs up to this many times faster than real time."""
    faults: Faults = Faults()
