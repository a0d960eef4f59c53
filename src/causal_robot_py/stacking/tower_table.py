"""Towers of cubes from a table with the columns x0, y0, z0, yaw0, x1, and so on."""

import re
from pathlib import Path

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import DEFAULT_SIDE, MAX_BLOCKS, Block
from causal_robot_py.files.table import CsvTable, read_table
from causal_robot_py.physics.statics import Array

MAX_TOWERS = 100_000

_BLOCK_COLUMN = re.compile(r"(?:x|y|z|yaw)[ _]?(\d{1,9})", re.IGNORECASE)
_AXES = ("x", "y", "z", "yaw")
_FURTHEST = 1000.0
_WRONG_UNIT = 5.0
"""Neighbours that are usually this many sides apart were not measured in metres."""
_DEEPEST_OVERLAP = 0.2
_HIGHEST_DROP = 1.0
_UNIT_HINT = "if the lengths are not in metres, head the columns like 'x0 (cm)'"


def read_tower_table(path: Path) -> CsvTable:
    """The table, with its header found by the bottom block's columns."""
    table = read_table(path, required=["x0", "y0"])
    if len(table) > MAX_TOWERS:
        raise InputError(f"{path} has {len(table):,} towers, and the limit is {MAX_TOWERS:,}")
    return table


def towers_in(
    table: CsvTable, side: float = DEFAULT_SIDE, *, settled: bool = False
) -> list[list[Block]]:
    """A tower for each row, bottom block first. A shorter one leaves its last columns empty.

        towers = towers_in(read_tower_table(path))

    A block whose z is above its resting place is dropped from there, unless `settled`.
    """
    require_side(side)
    x, y, z, yaw = _columns(table)
    present = _present(table, x, y, z, yaw)
    _check_units(table, np.hypot(np.diff(x), np.diff(y)), side)
    resting = np.broadcast_to((np.arange(x.shape[1]) + 0.5) * side, x.shape)
    if not np.isnan(z).all():
        _check_heights(table, z, side)
    z = resting if settled else np.where(np.isnan(z), resting, z)
    poses = np.stack([x, y, z, np.nan_to_num(yaw)], axis=-1).tolist()
    return [
        [Block(id=i, pose=Pose.upright(*row[i]), size=(side, side, side)) for i in range(height)]
        for row, height in zip(poses, present.sum(axis=1), strict=True)
    ]


def require_side(side: float) -> None:
    """Refuse a size that no block may have."""
    if not 0.001 <= side <= 1.0:
        raise InputError(f"the block size must be from 0.001 to 1 metre; got {side:g}")


def _columns(table: CsvTable) -> Array:
    """For each of x, y, z and yaw, an array by tower and block, with NaN for what is left out."""
    height = 1 + max(
        int(m[1]) for name in ("x0", *table.names) if (m := _BLOCK_COLUMN.fullmatch(name))
    )
    if height > MAX_BLOCKS:
        raise InputError(f"{table.path} has towers of {height} blocks; the limit is {MAX_BLOCKS}")
    with_z = any(f"z{level}" in table for level in range(height))
    columns = np.full((4, len(table), height), np.nan)
    for level in range(height):
        for index, axis in enumerate("xyz" if with_z else "xy"):
            columns[index, :, level] = table.lengths(
                f"{axis}{level}", gaps=level > 0 or axis == "z"
            )
        if f"yaw{level}" in table:
            columns[3, :, level] = table.angles(f"yaw{level}", gaps=True)
    for index, row, level in np.argwhere(abs(columns) > _FURTHEST):
        name = f"{_AXES[index]}{level}"
        raise table.fault(row, f"{name} is past the limit of {_FURTHEST:g}")
    return columns


def _present(table: CsvTable, x: Array, y: Array, z: Array, yaw: Array) -> Array:
    """Which blocks each tower has. A cell may not be empty where others in its place are full."""
    given = ~np.isnan([x, y, z, yaw])
    present = np.logical_or.accumulate(given[..., ::-1].sum(axis=0) > 0, axis=1)[:, ::-1]
    expected = given.any(axis=1, keepdims=True) & present
    expected[:2] = present
    for row, level, index in np.argwhere((expected & ~given).transpose(1, 2, 0)):
        raise table.fault(row, f"{_AXES[index]}{level} is empty")
    return np.asarray(present)


def _check_units(table: CsvTable, offsets: Array, side: float) -> None:
    apart = offsets[offsets > 0]
    if apart.size and np.median(apart) > _WRONG_UNIT * side:
        row = int(np.argwhere(offsets > _WRONG_UNIT * side)[0, 0])
        distance = np.nanmax(offsets[row])
        raise table.fault(row, f"cubes of {side:g} m are {distance:g} m apart; {_UNIT_HINT}")


def _check_heights(table: CsvTable, z: Array, side: float) -> None:
    rises = np.diff(z)
    wrong = (rises < (1 - _DEEPEST_OVERLAP) * side) | (rises > _HIGHEST_DROP + side)
    # A first rise of twice the base's height shows cubes of that size on a table at zero.
    first = rises[:, :1]
    wrong[:, :1] |= (np.isclose(first, 2 * z[:, :1], 0.001) & (abs(first / side - 1) > 0.02)).all()
    for row, level in np.argwhere(wrong):
        raise table.fault(
            row,
            f"z{level + 1} is {rises[row, level]:g} m above z{level}, and a cube is {side:g} m; "
            f"give its size with --block-size, or {_UNIT_HINT}",
        )
