"""Scoring a model, and the physics model beside it, on a table of trials."""

from typing import NamedTuple

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.trials import cubes
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.network import Network, successes
from causal_robot_py.trials.scores import Scores, score
from causal_robot_py.trials.simulate import recipe_of
from causal_robot_py.trials.trial_table import TrialTable
from causal_robot_py.trials.variable import Array


class Evaluation(NamedTuple):
    """The scores on one table."""

    table: TrialTable
    source: str
    """Where the trials were run, as far as the table says."""
    scores: dict[str, Scores]
    """Of "smooth", "network" and "physics", where each applies. The first is the model's own."""

    @property
    def caption(self) -> str:
        """What was scored."""
        return f"{self.table.path.name}: {len(self.table):,} trials; source: {self.source}"

    def as_json(self) -> dict[str, object]:
        """The model's own scores, and then those of each predictor."""
        name, own = next(iter(self.scores.items()))
        return own.as_json() | {
            "model": name,
            "models": {name: scores.as_json() for name, scores in self.scores.items()},
            "trials": len(self.table),
            "source": self.source,
            "notes": self.table.notes,
        }


def evaluate(model: Model, table: TrialTable) -> Evaluation:
    """Predict that all outcomes are true from the other columns alone, and score that.

    evaluate(Model.load(path), TrialTable(trials)).scores["network"].accuracy
    """
    network, chances = for_table(model.network, table), {}
    values = table.values(network.variables[n] for n in (*network.outcomes, *network.causes))
    if model.smooth:
        if missing := [v.name for v in model.smooth.inputs if v.name not in table]:
            table.note(f"the smooth model is not scored, as it needs {', '.join(missing)}")
        else:
            chances["smooth"] = model.smooth.chances(table.values(model.smooth.inputs))
    chances["network"] = network.chances(values)
    if table.of_cubes and {*network.outcomes} <= {*cubes.OUTCOMES}:
        chances["physics"] = _physics(table, 1 + (cubes.OUTCOMES[1] in network.outcomes))
    succeeded = successes(network.outcomes, values)
    settings = network.settings(network.causes, network.states(values), len(table))
    scores = {name: score(each, succeeded, settings) for name, each in chances.items()}
    return Evaluation(table, _source(table), scores)


def for_table(network: Network, table: TrialTable) -> Network:
    """Summed over the drop heights, if the table leaves them out as the paper allows."""
    for cause, effect in network.edges if table.of_cubes else ():
        if cause in cubes.DROPS and cause not in table:
            network = network.without((cause, effect))
            table.note(f"the network is averaged over {cause}, which the table lacks")
    return network


def _physics(table: TrialTable, placed: int) -> Array:
    """1 where the statics that the robot decides by has the stack stand after each cube."""
    from causal_robot_py.physics.statics import Statics  # Numba is slow to load.

    offsets = np.transpose([table.numbers(name)[0] for name in cubes.OFFSETS]).reshape(-1, 2, 2)
    centres = np.pad(offsets, ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
    side = cubes.SIDE
    if (
        "cubeSide" in table
        and abs((side := table.cells.lengths("cubeSide")[0]) - cubes.SIDE) > 1e-4
    ):
        table.note(f"these cubes are of {side:g} m, and `trials simulate` drops {cubes.SIDE:g} m")
    cube = Block(id=0, pose=Pose.upright(0, 0, 0), size=(side, side, side))
    margins = [Statics.of([cube] * n).margins(centres[:, :n])[0] for n in range(2, placed + 2)]
    return np.asarray(np.min(margins, axis=0) > 0, dtype=float)


def _source(table: TrialTable) -> str:
    if "source" in table:
        return ", ".join(table.cells.categories("source")[0][:5])
    return "simulation" if recipe_of(table.path) else "not stated"
