"""What a campaign will do, trial by trial."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from causal_robot_py.core.data import Data
from causal_robot_py.core.decision import Policy
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Vector3
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.trials import cubes
from causal_robot_py.trials.trial_table import TrialTable

MAX_TRIALS = 10_000
DEFAULT_PLAN = resource_folder("config") / "trials" / "plan.csv"
"""The 16 groups of Liang et al., Table II."""

_MOST_OFFSET = 0.1
_DROPS = (0.001, 0.1)
_TOWER_OFFSET = 0.02
_TOWER_DROP = 0.002


class Order(Data):
    """One trial: two cubes on a third."""

    trial: int
    group: int
    """Trials of a group have the same commands, but for the policy."""
    releases: tuple[Vector3, ...]
    """For each cube that is told where to go: x and y from the cube below, and the gap."""
    policy: Policy | None = None
    """What places the second cube, if only the first is told."""
    seed: int


def offset_plan(path: Path = DEFAULT_PLAN, seed: int = 0) -> list[Order]:
    """A group for each row, shuffled so that a drift of the robot is not taken for an effect."""
    table = TrialTable(path, cubes.LENGTHS)
    releases = np.transpose([table.numbers(name)[0] for name in cubes.LENGTHS]).reshape(-1, 2, 3)
    repeats = table.cells.numbers("trials") if "trials" in table else np.ones(len(table))
    offsets, drops = np.hypot(releases[..., 0], releases[..., 1]), releases[..., 2]
    faults = {
        "trials must be a whole number from 1": (repeats < 1) | (repeats % 1 != 0),
        f"an offset may be up to {_MOST_OFFSET} m": (offsets > _MOST_OFFSET).any(axis=1),
        "a drop must be from {} to {} m".format(*_DROPS): (drops != drops.clip(*_DROPS)).any(
            axis=1
        ),
    }
    for reason, rows in faults.items():
        if rows.any():
            raise table.cells.fault(int(rows.argmax()), reason)
    _require_few(repeats.sum())
    groups = np.random.default_rng(seed).permutation(
        np.arange(len(table)).repeat(repeats.astype(int))
    )
    return [
        Order(trial=trial, group=row + 1, releases=releases[row].tolist(), seed=_seed(seed, trial))
        for trial, row in enumerate(groups.tolist(), start=1)
    ]


def policy_plan(policies: Sequence[Policy], towers: int, seed: int = 0) -> list[Order]:
    """Each random tower of two is built once for each policy, in a random order."""
    _require_few(towers * len(policies))
    random = np.random.default_rng(seed)
    orders: list[Order] = []
    for tower in range(1, towers + 1):
        # A cube that juts towards the robot would hide the base, which a policy must see.
        x, y = random.uniform((0, -_TOWER_OFFSET), _TOWER_OFFSET).round(4).tolist()
        same = Order(trial=0, group=tower, releases=((x, y, _TOWER_DROP),), seed=_seed(seed, tower))
        for turn in random.permutation(len(policies)):
            orders.append(
                same.model_copy(update={"trial": len(orders) + 1, "policy": policies[turn]})
            )
    return orders


def _seed(seed: int, number: int) -> int:
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0] >> 1)


def _require_few(trials: float) -> None:
    if trials > MAX_TRIALS:
        raise InputError(f"the plan has {trials:,.0f} trials, and the limit is {MAX_TRIALS:,}")
