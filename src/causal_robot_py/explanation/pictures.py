"""The pictures that go with an explanation, for the console and the report.

Path("scene.png").write_bytes(png(scene_figure(step.before, planned=aimed_block(step))))
"""

import base64
import io
import itertools
from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from numpy.typing import NDArray

from causal_robot_py.core.episode import Step
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.physics.support import half_edges
from causal_robot_py.stacking.tower import intended_tower

Points = NDArray[np.float64]

_TURN, _PITCH = np.radians((24, 24))
_SIGHT = np.array([np.cos(_TURN), np.sin(_TURN), -np.tan(_PITCH)]) * np.cos(_PITCH)
"""The eye is on the robot's side of the table, a little to the right and above."""
_RIGHT = np.array([np.sin(_TURN), -np.cos(_TURN), 0])
_PAGE = np.stack([_RIGHT, np.cross(_RIGHT, _SIGHT)], axis=1)
_LIGHT = np.array([-0.45, 0.15, 0.88])
_SQUARE = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])
_BLOCK, _INK, _TABLE, _PLANNED, _BAR = "#f3dfb8", "#3d4451", "#e9edf2", "#7c3aed", "#0b6b7a"
_DPI = 150


def aimed_block(step: Step, alternative: Vector2 | None = None) -> Block:
    """The block where it was aimed, or at this offset from the middle of the block below."""
    *_, below, block = intended_tower(step)
    if alternative is None:
        return block
    x, y = np.add(below.pose.xy, alternative).tolist()
    return block.at(Pose.upright(x, y, block.pose.position[2], block.pose.yaw))


def scene_figure(scene: Scene, planned: Block | None = None) -> Figure:
    """The blocks as the robot saw them, and a ghost of one that is `planned`."""
    figure = Figure(figsize=(4.8, 3.6))
    axes = figure.add_axes((0.02, 0.02, 0.96, 0.96))
    blocks = [*scene.blocks, *([planned] if planned else [])]
    if blocks:
        centres = np.array([block.pose.xy for block in blocks])
        reach = np.ptp(centres, axis=0) / 2 + max(blocks[0].size)
        corners = (centres.min(axis=0) + centres.max(axis=0)) / 2 + _SQUARE * reach
        table = np.column_stack([corners, [scene.table_height] * 4])
        axes.add_patch(Polygon(table @ _PAGE, color=_TABLE, zorder=0))
    # Seen from above, no block hides one on a higher level.
    for order, block in enumerate(sorted(blocks, key=lambda b: _depth(b, scene)), start=1):
        _draw_block(axes, block, order, ghost=block is planned)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.02)
    axes.autoscale_view()
    axes.set_axis_off()
    return figure


def responsibility_figure(responsibility: Mapping[str, float]) -> Figure:
    """One bar for each cause, the most responsible first."""
    names = sorted(responsibility, key=responsibility.__getitem__)
    figure = Figure(figsize=(4.8, 0.28 * len(names) + 0.1))
    axes = figure.add_axes((0.36, 0, 0.55, 1))
    labels = [name.replace("_", " ").replace("$", r"\$") for name in names]
    tracks = axes.barh(labels, 1, 0.55, color=_TABLE)
    degrees = [responsibility[name] for name in names]
    axes.barh(labels, degrees, 0.55, color=_BAR)
    axes.bar_label(tracks, [f"{degree:.2f}" for degree in degrees], padding=4, color=_INK)
    axes.set(xlim=(0, 1), ylim=(-0.6, len(names) - 0.4), xticks=[], frame_on=False)
    axes.tick_params(left=False, labelcolor=_INK)
    return figure


def png(figure: Figure) -> bytes:
    """The figure as a file's bytes."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=_DPI)
    return file.getvalue()


def pixel_size(figure: Figure) -> tuple[float, float]:
    """The width and height of its `png`."""
    return figure.get_figwidth() * _DPI, figure.get_figheight() * _DPI


def data_address(image: bytes, kind: str = "png") -> str:
    """An image as the `src` of a page that must fetch nothing."""
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _depth(block: Block, scene: Scene) -> tuple[int, float]:
    level = round((block.bottom - scene.table_height) / block.size[2])
    return level, -float(_SIGHT @ block.pose.position)


def _draw_block(axes: Axes, block: Block, order: int, *, ghost: bool) -> None:
    faces = sorted(_visible_faces(block), key=lambda face: face[0] @ _SIGHT)
    for normal, corners in faces:
        shade = np.multiply(to_rgb(_PLANNED if ghost else _BLOCK), 0.8 + 0.2 * normal @ _LIGHT)
        face = Polygon(
            corners @ _PAGE,
            facecolor=(*shade, 0.22 if ghost else 0.5 if block.remembered else 1),
            edgecolor=_PLANNED if ghost else _INK,
            linestyle="--" if ghost or block.remembered else "-",
            joinstyle="round",
            zorder=order,
        )
        axes.add_patch(face)
    x, y = faces[0][1].mean(axis=0) @ _PAGE
    colour = _PLANNED if ghost else _INK
    axes.text(x, y, str(block.id), ha="center", va="center", size=13, color=colour, zorder=order)


def _visible_faces(block: Block) -> Iterator[tuple[Points, Points]]:
    """The normal and the corners of each."""
    edges = half_edges(block)
    for axis, sign in itertools.product(range(3), (1, -1)):
        outward = sign * edges[axis]
        if outward @ _SIGHT < 0:
            corners = block.pose.position + outward + _SQUARE @ np.delete(edges, axis, axis=0)
            yield outward / np.linalg.norm(outward), corners
