"""A robot whose sight and aim have Gaussian errors, in a world where statics is the law."""

from collections import Counter

import numpy as np
from tower_episodes import centres_of, cube, moved

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.scene import Scene
from causal_robot_py.files.settings import Settings
from causal_robot_py.physics.statics import Statics
from causal_robot_py.stacking.decide import decide
from causal_robot_py.stacking.loop import Attempt


class NoisyRobot:
    """With one seed, a block slips and the nth look at a height errs alike under every policy."""

    def __init__(self, parameters, seed, blocks=5):
        self.settings = Settings.from_parameters({"release.look": "skip", **parameters})
        self.seed = seed
        self.tower = [cube(0)]
        self.loose = {i: cube(i, 0.15 * i, 0.6) for i in range(1, blocks)}
        self.looks, self.payloads = Counter(), []

    def build(self):
        Attempt(self, lambda _: None, self.seed, self.settings).build(0, list(self.loose))
        return Episode("episode", tuple(self.payloads))

    def look(self):
        height, blocks = len(self.tower), [*self.tower, *self.loose.values()]
        self.looks[height] += 1
        errors = self.errors(
            self.settings.noise.perception, len(blocks), height, self.looks[height]
        )
        return Scene(id=str(self.looks.total()), blocks=tuple(map(moved, blocks, errors)))

    def choose(self, request):
        return decide(request, self.settings)

    def can_place(self, scene, block, target):
        return True

    def place(self, scene, block, target, report, until):
        (slip,) = self.errors(self.settings.noise.placement, 1, block, 0)
        self.tower.append(moved(self.loose.pop(block).at(target), slip))
        if Statics.of(self.tower).margins(centres_of(self.tower))[0, 0] <= 0:
            self._topple()

    def log(self, episode, payload):
        self.payloads.append(payload)

    def _topple(self):
        """All above the lowest contact that fails lands on the side to which it leaned."""
        column = Statics.of(self.tower)
        loads = column.loads(centres_of(self.tower))[..., 0]
        level = int((abs(loads) >= column.half_faces[:-1]).any(axis=1).argmax())
        way = loads[level] / np.linalg.norm(loads[level])
        for far, block in enumerate(self.tower[level + 1 :], start=1):
            self.loose[block.id] = cube(block.id, *(0.15 * far * way))
        del self.tower[level + 1 :]

    def errors(self, error, count, *occasion):
        random = np.random.default_rng([self.seed, *occasion])
        return random.normal(error.bias, error.sigma, (count, 2))


def run_episode(parameters, seed=0, blocks=5):
    return NoisyRobot(parameters, seed, blocks).build()
