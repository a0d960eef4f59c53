"""From the robot's belief and the Pyro model's noise to the planner's model."""

from collections.abc import Sequence

import numpy as np

from causal_robot_py.core.decision import Candidate, DecisionRule
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Vector2
from causal_robot_py.core.scene import Block
from causal_robot_py.physics.statics import Array, Statics
from causal_robot_py.pomdp.generative import GenerativeModel
from causal_robot_py.stacking.model import Normal, perception_error, placement_error, sighting
from causal_robot_py.stacking.placement import Options
from causal_robot_py.stacking.sequential import steps

_ACTIONS = (*(f"place with a pull of {pull}" for pull in steps.PULLS), "look", "stop")
_REGULARISATION = 0.002
"""What each node of a plan must earn, in rewards for a block. It keeps plans from fitting luck."""
_LEAST_SHARE = 0.1


class Scenarios:
    """Draws of how the rest of an episode could go.

    scenarios = Scenarios(options, blocks, noise, rule, seed)
    model = scenarios.model(options.weigh(scenarios.aims()), looks=0)

    `blocks` are the tower as the latest look shows it, and then those to come.
    """

    def __init__(
        self, options: Options, blocks: Sequence[Block], noise: Noise, rule: DecisionRule, seed: int
    ) -> None:
        self._options, self._stakes = options, rule.despot
        count, height = rule.despot.scenarios, len(options.tower)
        column = Statics.of([*blocks[:height], *(b.at(options.top.pose) for b in blocks[height:])])
        self._turn = turn = column.axes[-1].T
        """From the scene's axes to those of the top block, whose yaw each new one takes."""
        axes = column.axes @ turn

        slip = placement_error(noise)
        places = [sighting(block, options.noise) for block in options.tower]
        episode = Normal.stack(places + [slip] * (len(blocks) - height))
        # Most draws of a tower that barely stands are dropped, so it needs more.
        enough = round(count / max(options.share_standing, _LEAST_SHARE))
        draws = options.model.given_standing(episode.draw(enough, seed), options.stood_at)
        self._towers, self._bias = draws[:, :height] @ turn, slip.mean

        sight = Normal.stack([perception_error(block, noise) for block in blocks])
        misreadings = np.random.default_rng(seed).permutation(sight.draw(count, seed + 1))
        blur = self._variances(sight)
        blur[:height][[block.remembered for block in blocks[:height]]] = np.inf
        self._task = steps.Task(
            column.masses,
            column.half_faces,
            axes,
            reaches=(column.half_faces[:, :, None] / abs(axes).clip(min=1e-9)).min(axis=1),
            blur=blur,
            scatter=self._variances(slip),
            slips=(draws - slip.mean) @ turn,
            misreadings=(misreadings - sight.mean) @ turn,
            first_aims=np.empty((0, 2)),
            spare_state=np.empty(steps.state_size(len(blocks))),
            spare_loads=np.empty((len(blocks), 2, 1)),
            threshold=rule.threshold,
            **rule.despot.model_dump(exclude={"scenarios", "trials"}),
        )

    def aims(self) -> list[Vector2]:
        """For each pull, the aim of the next block. The first is the greedy policy's."""
        state = steps.start_states(self._task, self._towers, 0, 0.0)[0]
        landings = np.array([steps.weigh(state, pull, self._task)[:2] for pull in steps.PULLS[1:]])
        aims = (landings @ self._turn.T - self._bias).round(7).tolist()
        return [self._options.best(), *(self._options.within_reach((x, y)) for x, y in aims)]

    def model(self, placements: Sequence[Candidate], looks: int) -> GenerativeModel:
        """The POMDP whose first placements are these, the safest first."""
        aims = np.array([each.position for each in placements]) + self._bias
        aims[[each.p_stable < self._task.threshold for each in placements]] = np.nan
        task = self._task._replace(first_aims=aims @ self._turn)
        return GenerativeModel(
            actions=_ACTIONS,
            step=steps.step,
            bounds=steps.bounds,
            policies=2,
            start=steps.start_states(task, self._towers, looks, placements[0].p_stable),
            parameters=tuple(task),
            discount=1.0,
            horizon=(len(task.masses) - len(self._options.tower)) * (task.max_looks + 1),
            scenarios=len(self._towers),
            regularisation=_REGULARISATION * task.block_reward,
        )

    def _variances(self, error: Normal) -> Array:
        """Along the top block's edges."""
        along = np.einsum("ia,...ij,ja->...a", self._turn, error.covariance, self._turn)
        return np.ascontiguousarray(along)
