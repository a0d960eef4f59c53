"""A picture of a planner's policy, beside the returns that it earned."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from causal_robot_py.pomdp.episodes import Episode, Step
from causal_robot_py.pomdp.model import Model
from causal_robot_py.pomdp.planner import Planner
from causal_robot_py.pomdp.problem import Problem

BLUE, GREY = "#2166ac", "#666666"
ROWS = 14
LABEL_LENGTH = 14

History = tuple[tuple[int, int], ...]
"""Pairs of what was seen and the action taken on it. Nothing is seen before the first action."""


def draw_run(
    title: str, problem: Problem, planner: Planner, episodes: Sequence[Episode], path: Path
) -> None:
    """Save the picture, in the format that the path's suffix names."""
    figure = Figure(figsize=(12, 5), layout="constrained")
    policy, returns = figure.subplots(1, 2, width_ratios=(3, 2))
    figure.suptitle(title, parse_math=False)
    if problem.draw_policy:
        problem.draw_policy(policy, planner)
    else:
        _draw_tree(policy, problem.model, [episode.steps for episode in episodes])
    _draw_returns(returns, [episode.discounted_return for episode in episodes])
    figure.savefig(path, dpi=130)


def _draw_returns(axes: Axes, returns: Sequence[float]) -> None:
    mean, low, high = float(np.mean(returns)), min(returns), max(returns)
    axes.hist(
        returns, 30, range=(low, high) if high - low > 1e-6 else (low - 1, low + 1), color=BLUE
    )
    axes.axvline(mean, color="black", linestyle="--", label=f"mean {mean:.4g}")
    axes.set(title="Returns", xlabel="Discounted return", ylabel="Episodes")
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)


def _draw_tree(axes: Axes, model: Model, episodes: Sequence[Sequence[Step]]) -> None:
    """The commonest of these short episodes. A line's width is how often it was followed."""
    counts: Counter[History] = Counter()
    for steps in episodes:
        seen = [0, *(step.observation for step in steps)]
        history = tuple(zip(seen, (step.action for step in steps), strict=False))
        counts.update(history[: end + 1] for end in range(len(history)))
    children: defaultdict[History, list[History]] = defaultdict(list)
    rows = 1
    for history, _ in counts.most_common():  # A parent always comes before its children.
        parent = history[:-1]
        forks = bool(children[parent])
        if (not parent or parent in children[parent[:-1]]) and rows + forks <= ROWS:
            children[parent].append(history)
            rows += forks

    def draw(parent: History, row: int) -> int:
        top = row
        for history in children[parent]:
            (observation, action), step = history[-1], len(history)
            name = model.actions[action][:LABEL_LENGTH]
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": BLUE}
            axes.text(step, row, name, ha="center", va="center", size=9, bbox=box, parse_math=False)
            if parent:
                width = 0.6 + 4 * counts[history] / len(episodes)
                axes.plot([step - 1, step - 1, step], [top, row, row], color=BLUE, linewidth=width)
                name = model.observation_name(observation)[:LABEL_LENGTH]
                place = step - 0.5, row - 0.015 * rows - 0.02
                axes.text(*place, name, ha="center", size=8, color=GREY, parse_math=False)
            row = draw(history, row)
        return max(row, top + 1)

    draw((), 0)
    depth = max(map(len, episodes))
    axes.set_xticks(range(1, depth + 1))
    axes.set(xlim=(0.6, depth + 0.4), ylim=(rows - 0.4, -0.8), yticks=[], xlabel="Step")
    axes.set_title("Policy: the commonest actions, and the observations between them")
    axes.spines[["top", "right", "left"]].set_visible(False)
