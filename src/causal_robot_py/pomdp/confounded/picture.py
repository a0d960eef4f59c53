"""Drawing a planner's policy on a grid's map."""

from typing import TYPE_CHECKING, cast

import numpy as np

from causal_robot_py.pomdp.confounded.dynamics import ACTIONS, MOVES
from causal_robot_py.pomdp.confounded.grid import Grid
from causal_robot_py.pomdp.confounded.layout import FIELD, GOAL, START, WALL
from causal_robot_py.pomdp.confounded.transitions import with_reflex
from causal_robot_py.pomdp.tabular import TabularModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from causal_robot_py.pomdp.planner import Planner

_DIRECTIONS = MOVES[:, 0]
_ORANGE = "#d95f02"


def draw_policy(grid: Grid, axes: "Axes", planner: "Planner") -> None:
    """The first action from each cell, over the return that the planner expects there.

    Where the action hangs on the reflex, a small arrow stands on the side that each reflex urges.
    """
    from matplotlib import colormaps
    from matplotlib.patches import Rectangle

    model, layout = cast(TabularModel, planner.model), grid.layout
    reflexes = grid.believed.tables().reflex_in_field
    states = {name: state for state, name in enumerate(model.state_names)}
    worth, arrows = np.full(layout.symbols.shape, np.nan), []
    for index in np.flatnonzero(~layout.is_final):
        cell, name = layout.cells[index], layout.names[index]
        places, length = {name: cell}, 0.5
        if name not in states:
            sides = zip(ACTIONS, cell + 0.3 * _DIRECTIONS, strict=True)
            places = {with_reflex(name, reflex): place for reflex, place in sides}
            length = 0.25
        choices = [planner.plan(model.start_belief(states[each])) for each in places]
        for place, choice in zip(places.values(), choices, strict=True):
            arrows.append([*place, *(length * _DIRECTIONS[choice.action])])
        worth[tuple(cell)] = np.sum(reflexes * [choice.lower for choice in choices])

    image = axes.imshow(worth.T, origin="lower", cmap=colormaps["YlGnBu"], alpha=0.6)
    axes.figure.colorbar(image, ax=axes, label="expected return")
    for symbol, style in {
        WALL: {"color": "0.25", "linewidth": 0},
        FIELD: {"fill": False, "edgecolor": _ORANGE, "linewidth": 6 / len(worth) ** 0.5},
        GOAL: {"color": "#1b9e77", "linewidth": 0},
    }.items():
        for x, y in np.argwhere(layout.symbols == symbol):
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, **style))
    for symbol in (START, GOAL):
        for x, y in np.argwhere(layout.symbols == symbol):
            axes.text(x - 0.42, y - 0.42, symbol, weight="bold")
    x, y, dx, dy = np.transpose(arrows)
    axes.quiver(x, y, dx, dy, pivot="middle", units="xy", scale=1, width=0.05)
    axes.locator_params(integer=True)
    key = "Orange: the magnet's field" if layout.in_field.any() else ""
    if len(model.state_names) > len(layout.names):
        key += "\nSmall arrows: the action when the reflex urges that side"
    axes.set(title="Policy", xlabel=key)
