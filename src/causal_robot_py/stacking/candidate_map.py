"""A decision as a picture: the chance to stand over the top face, seen from above."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.scene import Scene
from causal_robot_py.physics.statics import Array
from causal_robot_py.physics.support import half_edges

FORMATS = (".png", ".pdf", ".svg")
_CORNERS = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])


def draw_candidates(decision: Decision, scene: Scene, path: Path) -> None:
    """Save the map of `decision`, which was made from `scene`. The robot is at the bottom."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a picture's name ends in {' or '.join(FORMATS)}; got {path.name}")
    tower = [scene.block(block_id) for block_id in decision.tower]

    def page(points: ArrayLike) -> Array:
        """Millimetres from the top block's middle, with y across the page and x up it."""
        return 1000 * np.flip(np.subtract(points, tower[-1].pose.xy), axis=-1)

    count = round(len(decision.candidates) ** 0.5)
    across, up = page([each.position for each in decision.candidates]).T.reshape(2, count, count)
    chances = np.reshape([each.p_stable for each in decision.candidates], (count, count))
    figure = Figure(figsize=(6.4, 5.8), layout="constrained")
    axes = figure.subplots()
    mesh = axes.pcolormesh(across, up, chances, vmin=0, vmax=1, shading="nearest")
    bar = figure.colorbar(mesh, label="Chance to stand")
    if chances.min() < decision.rule.threshold < chances.max():
        bar.add_lines(axes.contour(across, up, chances, [decision.rule.threshold], colors="red"))
        axes.plot([], [], color="red", label=f"threshold, {decision.rule.threshold:.0%}")
    for block in tower:
        corners = page(block.pose.xy + _CORNERS @ half_edges(block)[:2, :2])
        outline = Polygon(corners, fill=False, linestyle="-" if block is tower[-1] else ":")
        outline.set_label({tower[0].id: "below", tower[-1].id: "top face"}.get(block.id, ""))
        axes.add_patch(outline)
    axes.plot(*page(decision.pose.xy), "X", color="black", mec="white", ms=12, label="aim")
    verdict = "" if decision.accepted else ", declined"
    axes.set_title(f"Block {decision.block}: {decision.p_stable:.0%} likely to stand{verdict}")
    axes.set(
        xlabel="y from the top block's middle, to the left (mm)",
        ylabel="x, away from the robot (mm)",
        aspect="equal",
    )
    axes.use_sticky_edges = False
    axes.invert_xaxis()
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=120)
