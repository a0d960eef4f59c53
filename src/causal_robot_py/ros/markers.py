"""What RViz shows: the table, the blocks, a decision, words and the path of the hand."""

import math
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from causal_robot_py.core.episode import Step
from causal_robot_py.core.noise import Gaussian
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.core.table import Table
from causal_robot_py.core.transforms import to_matrix
from causal_robot_py.ros.convert import pose_msg
from causal_robot_py.stacking.chance_colours import chance_colour
from causal_robot_py.stacking.tower import intended_tower

_WOOD = ColorRGBA(r=0.66, g=0.53, b=0.38, a=1.0)
_WHITE = ColorRGBA(r=0.95, g=0.95, b=0.95, a=1.0)
_REMEMBERED = ColorRGBA(r=0.95, g=0.95, b=0.95, a=0.5)
_DOUBT = ColorRGBA(r=1.0, g=0.75, b=0.2, a=0.2)
_PLANNED = ColorRGBA(r=0.49, g=0.23, b=0.93, a=0.35)
_HANDLE = ColorRGBA(r=0.1, g=0.7, b=0.9, a=0.1)
_PATH = ColorRGBA(r=0.1, g=0.7, b=0.9, a=0.6)
_TOP_THICKNESS = 0.02
_LINE_WIDTH = 0.004
_TILE_THICKNESS = 0.002
_DEVIATIONS = 2
_LETTER_HEIGHT = 0.025
_COLUMNS = 60
_HANDLE_MARGIN = 0.03


def replacing(frame: str, markers: Iterable[Marker]) -> MarkerArray:
    """Markers in `frame` that replace all earlier ones on their topic."""
    array = MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers])
    for marker in array.markers:
        marker.header = Header(frame_id=frame)
    return array


def motion_markers(
    frame: str,
    table: Table,
    blocks: Iterable[Block],
    planned: Iterable[Block],
    hand_path: Sequence[Pose],
) -> MarkerArray:
    """What a motion was planned around, and where it leads."""
    markers = [
        table_marker(table),
        *(_box("blocks", block.id, block.pose, block.size, _WHITE) for block in blocks),
        *(_box("target", block.id, block.pose, block.size, _PLANNED) for block in planned),
    ]
    if len(hand_path) > 1:
        points: list[Point] = [pose_msg(pose).position for pose in hand_path]
        line = Marker(ns="hand_path", type=Marker.LINE_STRIP, points=points, color=_PATH)
        line.scale.x = _LINE_WIDTH
        markers.append(line)
    return replacing(frame, markers)


def table_marker(table: Table) -> Marker:
    """The table's top."""
    top = Pose.upright(*table.centre, table.height - _TOP_THICKNESS / 2)
    return _box("table", 0, top, (*table.size, _TOP_THICKNESS), _WOOD)


def block_markers(block: Block, sight: Gaussian) -> list[Marker]:
    """A block, in a shell that reaches two standard deviations of its position past each face."""
    covariance = np.reshape(block.covariance, (6, 6))[:3, :3] + np.diag([*sight.sigma, 0]) ** 2
    axes = to_matrix(block.pose)[:3, :3]
    deviations = np.sqrt(np.diag(axes.T @ covariance @ axes).clip(min=0))
    shell = block.size + 2 * _DEVIATIONS * deviations
    colour = _REMEMBERED if block.remembered else _WHITE
    x, y, z = block.pose.position
    label = _text("ids", block.id, (x - block.size[0], y, z), str(block.id))
    return [
        _box("blocks", block.id, block.pose, block.size, colour),
        _box("uncertainty", block.id, block.pose, shell, _DOUBT),
        label,
    ]


def decision_markers(step: Step) -> list[Marker]:
    """The chance to stand as tiles on the top face, and the block where it is to go."""
    decision, (*_, top, planned) = step.decision, intended_tower(step)
    markers = []
    if decision.accepted or decision.policy == "told":
        markers.append(_box("planned", 0, planned.pose, planned.size, _PLANNED))
    if decision.candidates:
        face = Pose.upright(*top.pose.xy, top.top + _TILE_THICKNESS, top.pose.yaw)
        tile = np.divide(top.size[:2], math.sqrt(len(decision.candidates)))
        tiles = _box("stability", 0, face, (*tile, _TILE_THICKNESS), _WHITE)
        tiles.type = Marker.CUBE_LIST
        offsets = np.subtract([each.position for each in decision.candidates], top.pose.xy)
        tiles.points = [Point(x=x, y=y) for x, y in (offsets @ to_matrix(face)[:2, :2]).tolist()]
        colours = (chance_colour(each.p_stable) for each in decision.candidates)
        tiles.colors = [ColorRGBA(r=r, g=g, b=b, a=1.0) for r, g, b in colours]
        markers.append(tiles)
    return markers


def words_marker(words: str, above: Sequence[float]) -> Marker:
    """A paragraph whose last line floats over a point."""
    # RViz's font has no other letters.
    lines = textwrap.wrap(words.encode("ascii", "replace").decode(), _COLUMNS)
    x, y, z = above
    return _text("explanation", 0, (x, y, z + _LETTER_HEIGHT * len(lines) / 2), "\n".join(lines))


def handle_marker(blocks: Sequence[Block]) -> Marker:
    """A faint box around these blocks, to be clicked on."""
    centres = np.array([block.pose.position for block in blocks])
    low, high = centres.min(axis=0), centres.max(axis=0)
    size = high - low + blocks[0].size + _HANDLE_MARGIN
    x, y, z = ((low + high) / 2).tolist()
    return _box("handle", 0, Pose.upright(x, y, z, blocks[0].pose.yaw), size, _HANDLE)


def _text(group: str, number: int, position: Sequence[float], text: str) -> Marker:
    # For text, x is the width of a space.
    size = (_LETTER_HEIGHT / 3, 0, _LETTER_HEIGHT)
    marker = _box(group, number, Pose.upright(*position), size, _WHITE)
    marker.type, marker.text = Marker.TEXT_VIEW_FACING, text
    return marker


def _box(group: str, number: int, pose: Pose, size: Iterable[float], colour: ColorRGBA) -> Marker:
    x, y, z = map(float, size)
    scale = Vector3(x=x, y=y, z=z)
    return Marker(
        ns=group, id=number, type=Marker.CUBE, pose=pose_msg(pose), scale=scale, color=colour
    )
