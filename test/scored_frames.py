"""Frames with known poses, and the scores of the blocks found in them."""

import itertools
import json
import math
from dataclasses import dataclass

import numpy as np
from rendered_cubes import (
    CAMERA,
    CUBES,
    SIDE,
    TABLE,
    degraded,
    hovering_scene,
    mismounted,
    random_scene,
    render,
)

from causal_robot_py.core.pose import Pose
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.camera import Camera, read_camera
from causal_robot_py.perception.image import read_grey
from causal_robot_py.perception.markers import MarkerDetector

DETECTOR = MarkerDetector(CUBES.dictionary)


@dataclass(frozen=True)
class Frame:
    grey: np.ndarray
    camera: Camera
    head: Pose
    table: float
    truth: dict[int, Pose]


def gazebo_frames(folder):
    camera = read_camera(folder / "camera.yaml")
    return [
        Frame(
            read_grey(folder / entry["image"]),
            camera,
            Pose(position=entry["camera_pose"][:3], orientation=entry["camera_pose"][3:]),
            0.0,
            {b["id"]: Pose.upright(*b["position"], b["yaw"]) for b in entry["blocks"]},
        )
        for entry in json.loads((folder / "truth.json").read_text())
    ]


def rendered_frames(count, seed, tower=3, spare=2, camera=CAMERA, samples=2):
    rng = np.random.default_rng(seed)
    scenes = [random_scene(rng, tower, spare) for _ in range(count)]
    return [
        Frame(render(poses, head, camera, samples=samples), camera, head, TABLE, poses)
        for head, poses in scenes
    ]


def hovering_frames(count, seed):
    """In each, the block with the highest id is held above the one before it."""
    rng = np.random.default_rng(seed)
    scenes = [hovering_scene(rng, rng.integers(1, 5), rng.integers(2)) for _ in range(count)]
    return [
        Frame(render(poses, head, samples=2, boxes=hand), CAMERA, head, TABLE, poses)
        for head, poses, hand in scenes
    ]


def see(grey, camera, head, table):
    return locate_blocks(DETECTOR.detect(grey), camera, head, CUBES, table)


@dataclass(frozen=True)
class Score:
    found: float
    rms: float
    offsets_rms: float
    wrong: int
    """Blocks at the wrong level, taken to be loose, or not there at all."""
    coverage: float
    """How often the 95% intervals of x, y and yaw held the truth."""


def score(frames, *, blur=0.0, noise=0.0, askew=False, method=see, seed=0):
    """With `askew`, the camera's pose is off by 1 degree and 5 mm."""
    rng = np.random.default_rng(seed)
    errors, offsets, held, wrong = [], [], [], 0
    for frame in frames:
        grey = degraded(frame.grey, rng, blur, noise)
        head = mismounted(frame.head, rng) if askew else frame.head
        misses = []
        for block in method(grey, frame.camera, head, frame.table):
            if block.id not in frame.truth:
                wrong += 1
                continue
            truth = frame.truth[block.id]
            miss = np.subtract(block.pose.position, truth.position)
            turn = math.remainder(block.pose.yaw - truth.yaw, math.pi / 2)
            sigma = np.sqrt(block.covariance[::7])[[0, 1, 5]]
            held.append(np.abs([*miss[:2], turn]) < 1.96 * sigma)
            wrong += bool(not block.resting or abs(miss[2]) > SIDE / 2)
            misses.append(miss)
        errors += misses
        offsets += [a - b for a, b in itertools.combinations(misses, 2)]
    found = len(errors) / sum(len(frame.truth) for frame in frames)
    return Score(found, _rms(errors), _rms(offsets), wrong, float(np.mean(held)))


@dataclass(frozen=True)
class HeldScore:
    """Of the held block's offset from the top of the tower."""

    found: float
    rms: float
    """Seen from above."""
    coverage: float
    """How often the 95% intervals of x, y and z held the truth."""
    worst: float
    """In standard deviations."""


def score_held(frames, *, blur=0.0, noise=0.0, askew=False, seed=0):
    rng = np.random.default_rng(seed)
    misses, sigmas = [], []
    for frame in frames:
        markers, held = DETECTOR.detect(degraded(frame.grey, rng, blur, noise)), max(frame.truth)
        head = mismounted(frame.head, rng) if askew else frame.head
        blocks = locate_blocks(markers, frame.camera, head, CUBES, frame.table, held=held)
        pair = [block for block in blocks if block.id in (held - 1, held)]
        if len(pair) == 2:
            top, above = (np.subtract(b.pose.position, frame.truth[b.id].position) for b in pair)
            misses.append(above - top)
            sigmas.append(np.sqrt(np.add(*(block.covariance[:15:7] for block in pair))))
    scores, rms = np.abs(misses) / sigmas, _rms(np.array(misses)[:, :2])
    return HeldScore(len(misses) / len(frames), rms, np.mean(scores < 1.96), scores.max())


def _rms(vectors):
    return math.sqrt(np.square(vectors).sum(axis=1).mean())
