"""The loop on a table-top world in which blocks land exactly where they are aimed."""

import math
from dataclasses import dataclass, field

import pytest
from tower_episodes import cube

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.scene import Scene
from causal_robot_py.explanation.answers import answer
from causal_robot_py.stacking.loop import Attempt
from causal_robot_py.stacking.placement import select_placement


@dataclass
class ExactRobot:
    reaches: object = lambda block, target: True
    noise: Noise = field(default_factory=Noise)
    blocks: dict = field(default_factory=lambda: {i: cube(i, y=0.2 * i) for i in range(3)})
    payloads: list = field(default_factory=list)

    def look(self):
        return Scene(id=str(len(self.payloads)), blocks=tuple(self.blocks.values()))

    def choose(self, scene, block, base, seed, position, unreachable):
        new = scene.block(block)
        return select_placement(scene, new, self.noise, base=base, unreachable=unreachable)

    def can_place(self, scene, block, target):
        return self.reaches(block, target)

    def place(self, scene, block, target, report):
        assert self.reaches(block, target)
        self.blocks[block] = self.blocks[block].at(target)

    def log(self, episode, payload):
        self.payloads.append(payload)

    @property
    def episode(self):
        return Episode("e", tuple(self.payloads))


def attempt_on(robot):
    return Attempt(robot, report=lambda _: None)


def test_by_default_it_stacks_the_blocks_in_reach():
    robot = ExactRobot(reaches=lambda block, _: block != 1)
    attempt_on(robot).build()
    assert [step.decision.block for step in robot.episode.steps] == [2]
    assert (robot.episode.end.outcome, robot.episode.end.height) == ("stood", 2)


def test_an_unreachable_placement_gives_way_to_the_next_best():
    robot = ExactRobot(reaches=lambda _, target: math.hypot(*target.xy) > 0.005)
    attempt_on(robot).build(0, [1])
    (step,) = robot.episode.steps
    assert 0.005 < math.hypot(*step.decision.pose.xy) < 0.012
    assert step.judgement.stood
    assert "The arm could not aim" in answer(robot.episode, Question(kind="decision")).text


def test_with_nothing_in_reach_nothing_is_decided():
    robot = ExactRobot(reaches=lambda *_: False)
    with pytest.raises(CausalRobotError) as failure:
        attempt_on(robot).build(0, [1])
    assert failure.value.code == ErrorCode.UNREACHABLE
    assert (robot.episode.steps, robot.episode.end.outcome) == ([], "aborted")


def test_a_clumsy_robot_declines_and_moves_nothing():
    robot = ExactRobot(noise=Noise(placement=Gaussian.isotropic(0.05)))
    before = dict(robot.blocks)
    attempt_on(robot).build()
    assert (robot.episode.end.outcome, robot.blocks) == ("declined", before)


def test_a_decision_lapses_when_the_tower_moves():
    robot = ExactRobot()
    attempt = attempt_on(robot)
    attempt.decide(0, 1)
    robot.blocks[0] = cube(0, x=0.02)
    with pytest.raises(CausalRobotError, match="block 0 has moved"):
        attempt.execute()
    assert robot.blocks[1] == cube(1, y=0.2)
