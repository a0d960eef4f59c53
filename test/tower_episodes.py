"""Towers, and episodes in which they are built with known faults under real physics."""

import numpy as np
import pybullet
from scipy.special import ndtr

from causal_robot_py.blackbox.message_types import EVENT_TYPE, message_types
from causal_robot_py.blackbox.writer import BagWriter, Topic
from causal_robot_py.core.decision import DecisionRule
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import (
    EpisodeEnded,
    EpisodeStarted,
    PlacementDecided,
    PlacementJudged,
    SceneLatched,
    StageStarted,
)
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import DEFAULT_SIDE, Block, Scene
from causal_robot_py.physics.bullet import add_block, connect
from causal_robot_py.physics.statics import Statics
from causal_robot_py.stacking.placement import assess_placement, select_placement

SIDE = DEFAULT_SIDE
THESIS = Noise()
SPARE = 40


def cube(block_id, x=0.0, y=0.0, level=0.0, yaw=0.0, **fields):
    return Block(id=block_id, pose=Pose.upright(x, y, (level + 0.5) * SIDE, yaw), **fields)


def column(*centres):
    """Cubes 0, 1, ... at these x, or x and y."""
    return [cube(i, *np.atleast_1d(centre), level=i) for i, centre in enumerate(centres)]


def scene_of(blocks):
    """The blocks, and a spare one."""
    return Scene(blocks=(*blocks, cube(SPARE, 0.0, 0.5)))


def centres_of(blocks):
    return np.array([[block.pose.xy for block in blocks]])


def moved(block, by):
    position = np.add(block.pose.position, (*by, 0.0)).tolist()
    return block.at(Pose(position=position, orientation=block.pose.orientation))


def let_go(blocks):
    """Where PyBullet leaves the blocks."""
    client = connect()
    table = client.createMultiBody(0, client.createCollisionShape(pybullet.GEOM_PLANE))
    client.changeDynamics(table, -1, lateralFriction=1.0)
    bodies = [add_block(client, block) for block in blocks]
    for _ in range(1500):
        client.stepSimulation()
    poses = map(client.getBasePositionAndOrientation, bodies)
    return [
        block.at(Pose(position=position, orientation=orientation))
        for block, (position, orientation) in zip(blocks, poses, strict=True)
    ]


def chance_on_two(offset, aim, noise=THESIS):
    """In closed form, along one axis: a cube is `offset` from the base, and a third is aimed `aim`
    from it. The tower is as given, and both errors move the new cube."""
    sigma, half = np.hypot(noise.perception.sigma[0], noise.placement.sigma[0]), SIDE / 2
    low, high = np.maximum(-half, 2 * (-half - offset)), np.minimum(half, 2 * (half - offset))
    return ndtr((high - aim) / sigma) - ndtr((low - aim) / sigma)


def write_bag(folder, *episodes):
    store, writer = message_types(), BagWriter(folder)
    topic = Topic.of("/causal_robot/events", EVENT_TYPE, latched=True)
    events = [(episode.id, payload) for episode in episodes for payload in episode.payloads]
    for sequence, (episode, payload) in enumerate(events):
        stamp = store.types["builtin_interfaces/msg/Time"](sequence, 0)
        message = store.types[EVENT_TYPE](
            stamp=stamp,
            source="task",
            run="run",
            sequence=sequence,
            episode=episode,
            kind=payload.kind,
            format_version=1,
            payload=payload.model_dump_json(),
        )
        writer.write(topic, bytes(store.serialize_cdr(message, EVENT_TYPE)), sequence + 1)
    writer.close()
    return folder


class Builder:
    """Logs what the loop logs. Sight and aim are exact, but for the faults that are asked for."""

    def __init__(self, tower=(0.0,), noise=THESIS, threshold=0.0, spares=8):
        self.noise, self.rule = noise, DecisionRule(threshold=threshold)
        self.tower = column(*tower)
        first = len(self.tower)
        self.spares = [cube(first + i, 0.15 * i, 0.6) for i in range(spares)]
        self.payloads = [EpisodeStarted(base=0, queue=(first, first + 1))]
        self.height, self.outcome = first, "stood"
        self.look()

    def look(self, misread=None, hidden=()):
        """`misread` has, by block id, how far off it is seen."""
        blocks = [
            moved(block, (misread or {}).get(block.id, (0, 0)))
            for block in (*self.tower, *self.spares)
            if block.id not in hidden
        ]
        self.scene = Scene(blocks=blocks, id=f"scene-{len(self.payloads)}")
        self.payloads.append(SceneLatched(scene=self.scene))
        return self

    def decide(self, told=None, policy="greedy"):
        """`told` is an offset from the top block."""
        block, given = self.spares[0], {"base": 0, "rule": self.rule}
        if told is None:
            decision = select_placement(self.scene, block, self.noise, policy=policy, **given)
        else:
            position = tuple(np.add(self.scene.block(self.tower[-1].id).pose.xy, told))
            decision = assess_placement(self.scene, block, position, self.noise, **given)
        self.decision = decision
        self.payloads.append(PlacementDecided(decision=decision))
        if not decision.accepted:
            self.outcome = "declined"
        return self

    def place(self, slip=(0, 0), told=None, policy="greedy", afterwards=None, **look):
        """`afterwards` is something that happens to this builder before it looks again."""
        self.decide(told, policy)
        block = self.spares.pop(0)
        self.payloads.append(StageStarted(block=block.id, stage="release"))
        self.tower.append(moved(block.at(self.decision.pose), slip))
        if afterwards:
            afterwards(self)
        elif Statics.of(self.tower).margins(centres_of(self.tower))[0, 0] <= 0:
            self.tower = let_go(self.tower)
        upright = [abs(b.bottom - i * SIDE) < SIDE / 4 for i, b in enumerate(self.tower)]
        self.height = [*upright, False].index(False)
        self.outcome = "stood" if all(upright) else "fell"
        self.look(**look)
        self.payloads.append(
            PlacementJudged(
                block=block.id, scene_id=self.scene.id, stood=all(upright), height=self.height
            )
        )
        return self

    def topple(self, y):
        """Something knocks the top block onto the table."""
        self.tower[-1] = cube(self.tower[-1].id, 0.0, y)

    def unfinished(self):
        return Episode("episode", tuple(self.payloads))

    def end(self, outcome=None, reason=""):
        ended = EpisodeEnded(outcome=outcome or self.outcome, height=self.height, reason=reason)
        return Episode("episode", (*self.payloads, ended))
