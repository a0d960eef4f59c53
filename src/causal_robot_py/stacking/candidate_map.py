"""A decision as a picture: the chance to stand over the top face, seen from above."""

from pathlib import Path

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike, NDArray

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Vector2
from causal_robot_py.core.scene import Scene
from causal_robot_py.physics.support import half_edges
from causal_robot_py.stacking.chance_colours import RAMP

FORMATS = (".png", ".pdf", ".svg")
_CORNERS = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])
_COLOURS = LinearSegmentedColormap.from_list("chance", RAMP)
_BANDS = np.linspace(0, 1, 21)


def draw_candidates(decision: Decision, scene: Scene, path: Path) -> None:
    """Save the map of `decision`, which was made from `scene`."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a picture's name ends in {' or '.join(FORMATS)}; got {path.name}")
    figure = candidate_figure(decision, scene)
    verdict = "" if decision.accepted or decision.look_again else ", declined"
    title = f"Block {decision.block}: {decision.p_stable:.0%} likely to stand{verdict}"
    figure.axes[0].set_title(title)
    figure.savefig(path, dpi=160, bbox_inches="tight")


def candidate_figure(
    decision: Decision, scene: Scene, alternative: Vector2 | None = None
) -> Figure:
    """The robot is at the bottom. `alternative` is another aim, from the top block's middle."""
    tower = [scene.block(block_id) for block_id in decision.tower]
    middle = tower[-1].pose.xy

    def page(points: ArrayLike) -> NDArray[np.float64]:
        """Millimetres from the top block's middle, with y across the page and x up it."""
        return 1000 * np.flip(np.subtract(points, middle), axis=-1)

    figure = Figure(figsize=(4.8, 4.3))
    axes = figure.add_axes((0.135, 0.2, 0.69, 0.77))
    if decision.candidates:
        across, up = page([each.position for each in decision.candidates]).T
        chances = np.array([each.p_stable for each in decision.candidates])
        inside = chances.clip(1e-6, 1 - 1e-6)  # A plateau on the last level would go unpainted.
        bands = axes.tricontourf(across, up, inside, _BANDS, cmap=_COLOURS)
        scale = figure.add_axes((0.85, 0.2, 0.03, 0.77))
        bar = figure.colorbar(bands, scale, ticks=_BANDS[::5], format=PercentFormatter(1))
        if chances.min() < (threshold := decision.rule.threshold) < chances.max():
            bar.add_lines(axes.tricontour(across, up, chances, [threshold], colors="crimson"))
            axes.plot([], [], color="crimson", label=f"{threshold:.0%} needed")
    for block in tower:
        corners = page(block.pose.xy + _CORNERS @ half_edges(block)[:2, :2])
        outline = Polygon(corners, fill=False, linestyle="-" if block is tower[-1] else ":")
        outline.set_label({tower[0].id: "below", tower[-1].id: "top"}.get(block.id, ""))
        axes.add_patch(outline)
    axes.plot(*page(decision.pose.xy), "X", color="black", mec="white", ms=11, label="aim")
    if alternative:
        other = page(np.add(middle, alternative))
        axes.plot(*other, "o", color="#7c3aed", mec="white", ms=10, label="what if")
    axes.use_sticky_edges = False
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="to the left, y (mm)", ylabel="away from the robot, x (mm)")
    axes.invert_xaxis()
    figure.legend(loc="lower center", ncols=5, frameon=False, handlelength=1.1, columnspacing=1)
    return figure


def offset_at(figure: Figure, across: float, down: float) -> Vector2:
    """The aim at a point of a drawn `candidate_figure`, given as shares of its width and height."""
    pixel = figure.transFigure.transform((across, 1 - down))
    y, x = (figure.axes[0].transData.inverted().transform(pixel) / 1000).tolist()
    return x, y
