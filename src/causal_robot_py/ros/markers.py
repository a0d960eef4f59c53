"""What RViz shows: the table, the blocks and the path of the hand."""

from collections.abc import Iterable, Sequence

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.core.table import Table
from causal_robot_py.ros.convert import pose_msg

_WOOD = ColorRGBA(r=0.66, g=0.53, b=0.38, a=1.0)
_WHITE = ColorRGBA(r=0.95, g=0.95, b=0.95, a=1.0)
_PLANNED = ColorRGBA(r=0.1, g=0.7, b=0.9, a=0.6)
_TOP_THICKNESS = 0.02
_LINE_WIDTH = 0.004


def motion_markers(
    frame: str,
    table: Table,
    blocks: Iterable[Block],
    planned: Iterable[Block],
    hand_path: Sequence[Pose],
) -> MarkerArray:
    """Markers that replace all earlier ones."""
    top = Pose.upright(*table.centre, table.height - _TOP_THICKNESS / 2)
    markers = [
        Marker(action=Marker.DELETEALL),
        _box("table", 0, top, (*table.size, _TOP_THICKNESS), _WOOD),
        *(_box("blocks", block.id, block.pose, block.size, _WHITE) for block in blocks),
        *(_box("target", block.id, block.pose, block.size, _PLANNED) for block in planned),
    ]
    if len(hand_path) > 1:
        points: list[Point] = [pose_msg(pose).position for pose in hand_path]
        line = Marker(ns="hand_path", type=Marker.LINE_STRIP, points=points, color=_PLANNED)
        line.scale.x = _LINE_WIDTH
        markers.append(line)
    for marker in markers:
        marker.header = Header(frame_id=frame)
    return MarkerArray(markers=markers)


def _box(group: str, number: int, pose: Pose, size: Sequence[float], colour: ColorRGBA) -> Marker:
    x, y, z = map(float, size)
    scale = Vector3(x=x, y=y, z=z)
    return Marker(
        ns=group, id=number, type=Marker.CUBE, pose=pose_msg(pose), scale=scale, color=colour
    )
