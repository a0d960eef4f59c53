"""A grid as a model to plan on, and a world to run episodes in."""

from functools import partial

import numpy as np

from causal_robot_py.pomdp.confounded.cache import cached_moves
from causal_robot_py.pomdp.confounded.dynamics import ACTIONS, Dynamics
from causal_robot_py.pomdp.confounded.grid import Grid
from causal_robot_py.pomdp.confounded.grid_file import load_grid
from causal_robot_py.pomdp.confounded.picture import draw_policy
from causal_robot_py.pomdp.confounded.transitions import Outcomes, Task, tabulate
from causal_robot_py.pomdp.problem import Problem
from causal_robot_py.pomdp.tabular import TabularModel


def grid_problem(
    name: str, transitions: str = "interventional", steps: int | None = None
) -> Problem:
    """For `gridworld`, a map's file or a learned model. `steps` replaces the grid's own.

        problem = grid_problem("gridworld", "counterfactual")
        run_episodes(Planner(problem.model), problem.world, 1000)

    The world moves as the map says, whatever the robot has learned or assumes.
    """
    grid = load_grid(name)
    truth = "counterfactual" if transitions == "counterfactual" else "interventional"
    return Problem(
        model=grid_model(grid, grid.believed, transitions, steps),
        world=grid_model(grid, grid, truth, steps),
        draw_policy=partial(draw_policy, grid),
    )


def grid_model(
    grid: Grid, dynamics: Dynamics, transitions: str, steps: int | None = None
) -> TabularModel:
    """The map with these dynamics. Moves are derived once, and laid over every cell (Eq. 4.3)."""
    layout = grid.layout
    states = np.flatnonzero(~layout.is_final)
    moves = cached_moves(dynamics)[layout.in_field[states].astype(int)]
    row, reflex, action, x, y = where = moves.nonzero()
    reached = layout.landing(states[row], np.stack([x, y], axis=-1) - 1)
    reward = grid.arrival_rewards[reached]
    task = Task(
        states=layout.names,
        actions=ACTIONS,
        start=np.arange(len(layout.names)) == layout.start,
        terminal=np.flatnonzero(layout.is_final),
        discount=grid.gamma,
        horizon=steps or grid.horizon,
    )
    outcomes = Outcomes(states[row], reflex, action, reached, moves[where], reward)
    return tabulate(task, outcomes, transitions, swayed=layout.in_field)
