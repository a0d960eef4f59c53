"""The loop on a table-top world whose arm is off by a known amount, and whose sight is exact."""

import math
from dataclasses import dataclass, field

import numpy as np
import pytest
from tower_episodes import cube, let_go, moved

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.events import TrialOrdered
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Scene
from causal_robot_py.explanation.answers import answer
from causal_robot_py.files.settings import Settings
from causal_robot_py.stacking.decide import decide
from causal_robot_py.stacking.loop import Attempt
from causal_robot_py.stacking.noise_fit import fit_noise

CLUMSY = {"noise.placement.sigma": (0.05, 0.05)}
RECORDING = {"release.look": "record"}


@dataclass
class ExactRobot:
    reaches: object = lambda block, target: True
    miss: tuple = (0.0, 0.0)
    slip: tuple = (0.0, 0.0)
    hidden: set = field(default_factory=set)
    on_lowering: object = lambda robot: None
    on_leaving: object = lambda robot: None
    blocks: dict = field(default_factory=lambda: {i: cube(i, 0.6, 0.2 * i) for i in range(3)})
    payloads: list = field(default_factory=list)
    placed: bool = False

    def look(self):
        if self.placed:
            self.on_leaving(self)
        return self.glance(None)

    def glance(self, held):
        hidden = self.hidden if held is not None else self.hidden & {0}
        blocks = [block for block in self.blocks.values() if block.id not in hidden]
        return Scene(id=str(len(self.payloads)), blocks=tuple(blocks))

    def choose(self, request):
        return decide(request)

    def can_place(self, scene, block, target):
        return self.reaches(block, target)

    def place(self, scene, block, target, report, until):
        there = moved(self.blocks[block].at(target), self.miss)
        self.blocks[block] = there.model_copy(update={"resting": until == "retreat"})
        if until == "lower":
            self.on_lowering(self)
        else:
            self.shove(block, self.slip)
            self.placed = True

    def shove(self, block, by):
        self.blocks[block] = moved(self.blocks[block], by)
        landed = let_go(list(self.blocks.values()))
        self.blocks = {b.id: b.model_copy(update={"resting": b.pose.tilt < 0.05}) for b in landed}

    def log(self, episode, payload):
        self.payloads.append(payload)

    @property
    def episode(self):
        return Episode("e", tuple(self.payloads))

    @property
    def verdicts(self):
        return [look.report.verdict for step in self.episode.steps for look in step.looks]

    def offset(self, upper=1, lower=0):
        return math.dist(self.blocks[upper].pose.xy, self.blocks[lower].pose.xy)


def attempt_on(robot, parameters=None):
    return Attempt(robot, lambda _: None, settings=Settings.from_parameters(parameters or {}))


def built(parameters=None, **faults):
    robot = ExactRobot(**faults)
    attempt_on(robot, parameters).build(0, [1])
    return robot


def test_by_default_it_stacks_the_blocks_in_reach():
    robot = ExactRobot(reaches=lambda block, _: block != 1)
    attempt_on(robot).build()
    assert [step.decision.block for step in robot.episode.steps] == [2]
    assert (robot.episode.end.outcome, robot.episode.end.height) == ("stood", 2)


def test_an_unreachable_placement_gives_way_to_the_next_best():
    robot = ExactRobot(reaches=lambda _, target: math.dist(target.xy, (0.6, 0)) > 0.005)
    attempt_on(robot).build(0, [1])
    (step,) = robot.episode.steps
    assert 0.005 < math.dist(step.decision.pose.xy, (0.6, 0)) < 0.012
    assert step.judgement.stood
    assert "The arm could not aim" in answer(robot.episode, Question(kind="decision")).text


def test_with_nothing_in_reach_nothing_is_decided():
    robot = ExactRobot(reaches=lambda *_: False)
    with pytest.raises(CausalRobotError) as failure:
        attempt_on(robot).build(0, [1])
    assert failure.value.code == ErrorCode.UNREACHABLE
    assert (robot.episode.steps, robot.episode.end.outcome) == ([], "aborted")


def test_a_clumsy_robot_that_never_looks_declines_and_moves_nothing():
    robot = ExactRobot()
    before = dict(robot.blocks)
    attempt_on(robot, CLUMSY | {"release.look": "skip"}).build()
    assert (robot.episode.end.outcome, robot.blocks) == ("declined", before)


def test_a_decision_lapses_when_the_tower_moves():
    robot = ExactRobot()
    attempt = attempt_on(robot)
    attempt.decide(0, 1)
    robot.blocks[0] = cube(0, x=0.62)
    with pytest.raises(CausalRobotError, match="block 0 has moved"):
        attempt.execute()
    assert robot.blocks[1] == cube(1, 0.6, 0.2)


def test_a_miss_that_would_topple_the_tower_is_seen_and_corrected():
    robot = built(CLUMSY, miss=(0.05, -0.02))
    first, last = (look.report for look in robot.episode.steps[0].looks)
    assert np.subtract(first.measured.xy, first.commanded.xy) == pytest.approx((0.05, -0.02))
    assert first.p_stable < 0.1 < 0.99 < last.p_stable
    assert (robot.verdicts, robot.episode.end.outcome) == (["correct", "release"], "stood")
    assert robot.offset() < 0.001
    assert "and corrected it" in answer(robot.episode, Question(kind="describe")).text


def test_a_hidden_block_falls_back_on_the_placement_noise():
    robot = built(hidden={1})
    (look,) = robot.episode.steps[-1].looks
    assert (look.report.measured, robot.episode.end.outcome) == (None, "stood")
    assert look.report.p_stable == pytest.approx(0.956, abs=0.02)


def test_a_clumsy_robot_puts_a_hidden_block_back():
    robot = built(CLUMSY, hidden={1})
    assert (robot.verdicts, robot.episode.end.outcome) == (["put back"], "declined")
    assert robot.blocks[1].pose.xy == pytest.approx((0.6, 0.2), abs=0.001)


def test_a_tower_that_moves_before_the_release_is_decided_on_again():
    robot = built(on_lowering=lambda robot: robot.blocks.update({0: cube(0, 0.6, 0.045)}))
    assert [step.decision.pose.xy[1] for step in robot.episode.steps] == pytest.approx(
        [0, 0.045], abs=0.001
    )
    assert (robot.episode.end.outcome, robot.offset() < 0.001) == ("stood", True)


def test_nothing_is_let_go_over_a_tower_that_has_gone():
    robot = ExactRobot(on_lowering=lambda robot: robot.blocks.update({0: cube(0, 0.6, -0.2)}))
    with pytest.raises(CausalRobotError, match="came down before block 1") as failure:
        attempt_on(robot).build(0, [1])
    assert failure.value.code == ErrorCode.SCENE_CHANGED
    assert robot.blocks[1].pose.xy == pytest.approx((0.6, 0.2), abs=0.001)


@pytest.mark.parametrize(
    ("pose", "reason"),
    [
        (Pose.upright(0.6, 0.15, 0.1125), "150 mm from"),
        (Pose.upright(0.6, 0.0, 0.15), "above the tower"),
        (Pose(position=(0.6, 0, 0.1125), orientation=(0.2, 0, 0, 0.98)), "askew"),
    ],
)
def test_a_block_that_hangs_wrongly_goes_back(pose, reason):
    robot = built(on_lowering=lambda robot: robot.blocks.update({1: robot.blocks[1].at(pose)}))
    assert robot.verdicts == ["put back"]
    assert reason in robot.episode.end.reason


def test_a_base_that_cannot_be_seen_is_inferred():
    blocks = {0: cube(0, 0.6), 1: cube(1, 0.566, level=1), 2: cube(2, 0.6, 0.3)}
    for base in (0, None):
        robot = ExactRobot(blocks=dict(blocks), hidden={0})
        attempt_on(robot).build(base)
        assert (robot.episode.end.outcome, robot.episode.end.height) == ("stood", 3)


def test_a_trial_is_neither_refused_nor_corrected():
    robot = ExactRobot(miss=(0.0, 0.01))
    attempt_on(robot).trial(0, 1, (0.05, 0.0), height=0.012)
    (look,) = robot.episode.steps[0].looks
    assert robot.episode.every(TrialOrdered)[0].offset == (0.05, 0.0)
    assert look.report.measured.position == pytest.approx((0.65, 0.01, 0.1225))
    assert robot.episode.end.outcome == "fell"
    with pytest.raises(InputError, match="release height"):
        attempt_on(robot).trial(0, 1, (0.0, 0.0), height=math.nan)


@pytest.mark.parametrize(
    ("faults", "cause", "words"),
    [
        ({"miss": (0.05, 0)}, "placement_error", "block 1 was let go"),
        ({"slip": (0.06, 0)}, "placement_error", "slipped as it was let go"),
        ({"on_leaving": lambda robot: robot.shove(1, (0, 0.05))}, "knock", "came down afterwards"),
    ],
)
def test_the_looks_tell_a_miss_from_a_slip_from_a_knock(faults, cause, words):
    why = answer(built(RECORDING, **faults).episode, Question())
    assert (why.outcome, next(iter(why.responsibility))) == ("fell", cause)
    assert why.responsibility[cause] > 0.9
    assert words in why.text


def test_a_misread_snapshot_is_shown_up_by_the_look():
    robot = ExactRobot(on_lowering=lambda robot: robot.blocks.update({0: cube(0, 0.6)}))
    robot.blocks[0] = cube(0, 0.65)
    attempt_on(robot, RECORDING).build(0, [1])
    why = answer(robot.episode, Question())
    assert next(iter(why.responsibility)) == "perception_error"
    assert why.figures["perception_error_x"] == pytest.approx(0.05, abs=0.005)


def test_corrections_do_not_flatter_the_fitted_noise():
    misses = np.random.default_rng(0).normal(0, 0.02, (12, 2))
    fit = fit_noise(built(miss=tuple(miss)).episode for miss in misses)
    assert fit.noise.placement.sigma == pytest.approx(misses.std(axis=0, ddof=1), rel=0.01)
