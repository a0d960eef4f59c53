"""Frames with known poses, and the scores of the blocks found in them."""

import itertools
import json
import math
from dataclasses import dataclass

import numpy as np
from rendered_cubes import CAMERA, CUBES, SIDE, TABLE, degraded, mismounted, random_scene, render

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


def _rms(vectors):
    return math.sqrt(np.square(vectors).sum(axis=1).mean())
