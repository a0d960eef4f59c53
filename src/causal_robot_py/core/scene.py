"""Blocks, and the snapshots that hold them."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from causal_robot_py.core.data import Data
from causal_robot_py.core.errors import ErrorCode, InputError
from causal_robot_py.core.pose import Pose

MAX_BLOCKS = 100
FIRST_UNKNOWN_ID = 10_000
"""Blocks whose markers were not read have ids from here on, above every marker's."""
FACES = 6
DEFAULT_SIDE = 0.075
DEFAULT_MASS = 0.1

Length = Annotated[float, Field(ge=0.001, le=1.0)]
Mass = Annotated[float, Field(gt=0.0, le=1000.0)]


class BlockSet(Data):
    """The cubes on the table. A marker lies in the middle of its face, any way up."""

    dictionary: str = "DICT_4X4_50"
    """The OpenCV ArUco dictionary."""
    markers: Literal["repeated", "distinct", "single"] = "repeated"
    """Block n has marker n on every face, markers 6n to 6n + 5, or marker n on one face."""
    size: Length = DEFAULT_SIDE
    """A cube's side, in metres."""
    marker_size: Length = 0.05625
    """The side of a marker's black square, in metres."""
    mass: Mass = DEFAULT_MASS
    """A cube's mass, in kilograms."""
    sizes: Annotated[tuple[Length, ...], Field(max_length=MAX_BLOCKS)] = ()
    """The sides of blocks 0, 1 and so on, where they differ. Later blocks have `size`."""
    marker_sizes: Annotated[tuple[Length, ...], Field(max_length=MAX_BLOCKS)] = ()
    """Their markers' sides. Later blocks have `marker_size`, scaled with the cube."""
    masses: Annotated[tuple[Mass, ...], Field(max_length=MAX_BLOCKS)] = ()
    """Their masses. Later blocks have `mass`, scaled with the cube's volume."""

    @model_validator(mode="after")
    def _markers_fit(self) -> "BlockSet":
        for block in (*range(len(self.marker_sizes)), MAX_BLOCKS):
            marker, side = self.marker_size_of(block), self.size_of(block)
            if marker > side:
                raise ValueError(f"a {marker} m marker does not fit on a {side} m cube")
        return self

    def size_of(self, block: int) -> float:
        """The side of one block."""
        return self.sizes[block] if block < len(self.sizes) else self.size

    def marker_size_of(self, block: int) -> float:
        """The side of its markers' black squares."""
        if block < len(self.marker_sizes):
            return self.marker_sizes[block]
        return self.marker_size * (self.size_of(block) / self.size)

    def mass_of(self, block: int) -> float:
        """Its mass."""
        if block < len(self.masses):
            return self.masses[block]
        return self.mass * (self.size_of(block) / self.size) ** 3

    def markers_of(self, block: int) -> tuple[int, ...]:
        """The id on each of its faces that has a marker."""
        if self.markers == "distinct":
            return tuple(range(FACES * block, FACES * (block + 1)))
        return (block,) * (1 if self.markers == "single" else FACES)

    def block_of(self, marker: int) -> int:
        """The block that carries a marker."""
        return marker // FACES if self.markers == "distinct" else marker


class Block(Data):
    """A box of even density, with the pose of its centre."""

    id: Annotated[int, Field(ge=0)]
    pose: Pose
    size: tuple[Length, Length, Length] = (DEFAULT_SIDE, DEFAULT_SIDE, DEFAULT_SIDE)
    mass: Mass = DEFAULT_MASS
    covariance: Annotated[tuple[float, ...], Field(min_length=36, max_length=36)] = (0.0,) * 36
    """Of x, y, z and the rotations about them, row by row, as in ROS."""
    resting: bool = True
    """Whether it lies flat at the height of the table or of a block. If so, its z axis is up."""
    top_visible: bool = False
    """Whether the marker on its top was read, which shows that nothing covers it."""
    remembered: bool = False
    """Whether it is hidden, and its pose is the one from an earlier frame or scene."""

    @property
    def top(self) -> float:
        """The height of an upright block's top face."""
        return self.pose.position[2] + self.size[2] / 2

    @property
    def bottom(self) -> float:
        """The height of an upright block's bottom face."""
        return self.pose.position[2] - self.size[2] / 2

    def at(self, pose: Pose) -> "Block":
        """The same block somewhere else."""
        return self.model_copy(update={"pose": pose})


class Scene(Data):
    """What the robot saw at one moment. In `frame`, x points away from it, y left and z up."""

    blocks: Annotated[tuple[Block, ...], Field(max_length=MAX_BLOCKS)]
    table_height: float = 0.0
    id: str = ""
    stamp: float = 0.0
    frame: str = ""

    @field_validator("blocks")
    @classmethod
    def _ids_differ(cls, blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        for block_id, count in Counter(block.id for block in blocks).items():
            if count > 1:
                raise ValueError(f"{count} blocks have the id {block_id}")
        return blocks

    def find(self, block_id: int) -> Block | None:
        """The block with this id, if it was seen."""
        return next((block for block in self.blocks if block.id == block_id), None)

    def block(self, block_id: int) -> Block:
        """The block with this id, which must have been seen."""
        if found := self.find(block_id):
            return found
        seen = ", ".join(str(block.id) for block in self.blocks) or "none"
        raise InputError(
            f"block {block_id} is not in the scene; blocks seen: {seen}", ErrorCode.BLOCK_NOT_SEEN
        )
