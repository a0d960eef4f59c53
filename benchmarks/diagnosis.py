"""Does the explainer name an injected fault, from the log alone? It resumes from FOLDER.

python benchmarks/diagnosis.py FOLDER [FALLS_OF_EACH_KIND]
"""

import itertools
import math
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from study_robot import CONDITIONS, calibrated, reset_to_tower, resumed, run, true_height

from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.core.decision import PlacementRequest
from causal_robot_py.core.explanation import Question
from causal_robot_py.explanation.answers import answer
from causal_robot_py.physics.statics import Statics
from causal_robot_py.sim.robot import EmbeddedRobot
from causal_robot_py.stacking.glance import shifted

FAULTS = ("choice", "perception_error", "placement_error", "knock")
PARAMETERS = calibrated(CONDITIONS)[0] | {"release.look": "record", "rule.threshold": 0.0}
SETTINGS = simulation_settings(None, PARAMETERS)


class BesideThePointError(Exception):
    """This placement would stand in spite of the fault, or fall without it."""


class FaultyRobot(EmbeddedRobot):
    def prepare(self, seed, fault):
        random = np.random.default_rng([seed, FAULTS.index(fault)])
        size, angle = random.uniform(0.02, 0.06), random.uniform(0, math.tau)
        self.fault, self.by = fault, (size * math.cos(angle), size * math.sin(angle))
        injected = {
            "placement_error": {"sim.faults.arm_offset": self.by},
            "knock": {"sim.faults.knock": size},
        }
        self.settings = simulation_settings(None, PARAMETERS | injected.get(fault, {}))
        self.misread = (0, 1) if random.random() < 0.5 else (1,)
        self.honest = None
        reset_to_tower(self, seed, reach=0.25)

    def look(self):
        scene = super().look()
        if self.honest is None:
            self.honest = scene
            if self.fault == "perception_error":
                blocks = [
                    block.at(shifted(block.pose, self.by)) if block.id in self.misread else block
                    for block in scene.blocks
                ]
                return scene.model_copy(update={"blocks": tuple(blocks)})
        return scene

    def choose(self, request):
        if request.position is None:
            honest = PlacementRequest(scene=self.honest, block=2, base=0)
            self.sound_aim = super().choose(honest).pose
            if self.fault == "choice":
                position = shifted(self.sound_aim, self.by).xy
                request = request.model_copy(update={"position": position})
        return super().choose(request)

    def place(self, scene, block, target, report, until):
        super().place(scene, block, target, report, until)
        if until == "lower":
            blocks = self.true_blocks()
            slip = self.by if self.fault == "placement_error" else (0, 0)
            undoing = np.subtract(self.sound_aim.xy, target.xy) - slip
            centres = np.array([[each.pose.xy for each in blocks]])
            real, sound = Statics.of(blocks).margins(centres, np.array([(0, 0), undoing]))[:, 0]
            if sound <= 0 or (real > 0 and self.fault != "knock"):
                raise BesideThePointError

    def glance(self, held):
        scene = super().glance(held)
        if held is None and self.fault == "knock" and true_height(self, 3) < 3:
            raise BesideThePointError
        return scene


ROBOT = FaultyRobot(SETTINGS, skip_transit=True)


def named_first(fault, seed):
    ROBOT.prepare(seed, fault)
    attempt = ROBOT.attempt()
    try:
        run(attempt, "build", 0, [2])
    except BesideThePointError:
        return {"named": None}
    if not any(step.released for step in ROBOT.episode(attempt.id).steps):
        return {"named": None}
    if true_height(ROBOT, 3) == 3:
        return {"named": None}
    why = answer(ROBOT.episode(attempt.id), Question())
    return {"named": next(iter(why.responsibility), "nothing"), "text": why.text}


wanted = int(sys.argv[2]) if len(sys.argv) > 2 else 75
for fault in FAULTS:
    rows = resumed(
        Path(sys.argv[1]) / f"{fault}.jsonl", itertools.count(), partial(named_first, fault)
    )
    names = itertools.islice(filter(None, (row["named"] for row in rows)), wanted)
    print(fault, dict(Counter(names)), flush=True)
