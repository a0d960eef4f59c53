"""What the table and the cubes look like, in any simulator."""

from itertools import product

import numpy as np

from causal_robot_py.core.pose import Vector3
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.core.table import Table
from causal_robot_py.perception.image import Grey
from causal_robot_py.perception.markers import marker_image

_THICKNESS = 0.04
_MARKER_PIXELS = 504
"""A multiple of the cells across any marker: 6, 7, 8 or 9."""


def table_parts(table: Table) -> list[tuple[Vector3, Vector3]]:
    """The centre and size of the top and of each leg, from the floor under the table's middle."""
    (depth, width), leg = table.size, table.height - _THICKNESS
    top = (0.0, 0.0, leg + _THICKNESS / 2), (depth, width, _THICKNESS)
    spots = product((-0.44 * depth, 0.44 * depth), (-0.44 * width, 0.44 * width))
    return [top, *(((x, y, leg / 2), (_THICKNESS, _THICKNESS, leg)) for x, y in spots)]


def cube_face(cubes: BlockSet, block_id: int) -> Grey:
    """A whole face: the marker in its white margin."""
    ratio = cubes.size_of(block_id) / cubes.marker_size_of(block_id)
    margin = round(_MARKER_PIXELS * (ratio - 1) / 2)
    marker = marker_image(cubes.dictionary, cubes.markers_of(block_id)[0], _MARKER_PIXELS)
    return np.pad(marker, margin, constant_values=255)
