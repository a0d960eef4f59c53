"""CPU time of a frame, beside OpenCV's detectMarkers and a solvePnP for each marker.

    python benchmarks/perception_speed.py [FRAMES]

FRAMES is as for `perception.py`. Each stream is a second long, and so holds one whole search.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from perception import SQUARE
from rendered_cubes import CAMERA, CUBES, TABLE, K, degraded, random_scene, render
from scored_frames import Frame, gazebo_frames

from causal_robot_py.core.transforms import look_at
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.perception.tracker import MarkerTracker

RATE = 30
REPEATS = 5
OPENCV = cv2.aruco.ArucoDetector(load_dictionary(CUBES.dictionary))
DETECTOR, TRACKER = MarkerDetector(CUBES.dictionary), MarkerTracker(CUBES.dictionary)


def opencv(frame, _):
    lens = frame.camera.matrix, frame.camera.distortion
    for outline in OPENCV.detectMarkers(frame.grey)[0]:
        cv2.solvePnP(SQUARE, outline, *lens, flags=cv2.SOLVEPNP_IPPE_SQUARE)


def searched(frame, _):
    return locate_blocks(DETECTOR.detect(frame.grey), frame.camera, frame.head, CUBES, frame.table)


def tracked(frame, stamp):
    markers = TRACKER.track(frame.grey, stamp)
    return locate_blocks(markers, frame.camera, frame.head, CUBES, frame.table)


def panning(seed, tower, spare, camera=CAMERA):
    """The head turns by 6 degrees in the second."""
    head, poses = random_scene(np.random.default_rng(seed), tower, spare)
    heads = [look_at(head.position, (0.5, y, TABLE + 0.1)) for y in np.linspace(-0.04, 0.04, RATE)]
    return [Frame(render(poses, h, camera, samples=2), camera, h, TABLE, poses) for h in heads]


def report(name, streams):
    for noise in (0.0, 3.0):
        rng = np.random.default_rng(0)
        frames = [replace(f, grey=degraded(f.grey, rng, 0, noise)) for s in streams for f in s]
        methods = opencv, searched, tracked
        times = np.zeros((REPEATS, len(methods), len(frames)))
        for repeat, m, i in np.ndindex(times.shape):
            start = time.thread_time()
            methods[m](frames[i], 2 * (i // RATE) + i % RATE / RATE)
            times[repeat, m, i] = time.thread_time() - start
        peer, search, track = times.min(axis=0).mean(axis=1) * 1000
        print(
            f"{name}, noise {noise}: OpenCV {peer:.2f} ms, searched {search:.2f} ms, "
            f"tracked {track:.2f} ms ({peer / track:.1f} times as fast)"
        )


def main():
    cv2.setNumThreads(1)
    if len(sys.argv) > 1:
        report("recorded, still", [[f] * RATE for f in gazebo_frames(Path(sys.argv[1]))[::5]])
    report("3 cubes, panning", [panning(seed, 2, 1) for seed in range(3)])
    report("6 cubes, panning", [panning(seed, 4, 2) for seed in range(3)])
    large = Camera(1920, 1440, K * [[3], [3], [1]], np.zeros(4))
    report("12 cubes at 1920x1440, panning", [panning(0, 4, 8, large)])


if __name__ == "__main__":
    main()
