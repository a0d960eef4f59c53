"""Accuracy of perception, beside OpenCV's usual recipe on the same frames.

    python benchmarks/perception.py [FRAMES]

FRAMES is a folder with `camera.yaml`, `truth.json` and the images that it lists.
"""

import itertools
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from rendered_cubes import CUBES, K, degraded
from scored_frames import gazebo_frames, hovering_frames, rendered_frames, score, score_held, see

from causal_robot_py.core.scene import Block
from causal_robot_py.core.transforms import to_matrix, to_pose
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.perception.latch import Latch

SQUARE = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * CUBES.marker_size / 2
CONDITIONS = [(0.0, 0.0), (1.0, 5.0), (1.5, 10.0)]  # Blur and noise.


def one_marker_pnp(detector, grey, camera, head, table):
    """Each cube from its largest marker."""
    outlines, ids, _ = detector.detectMarkers(grey)
    by_size = sorted(
        zip(np.ravel(ids), outlines, strict=False), key=lambda m: cv2.contourArea(m[1])
    )
    blocks = []
    for marker_id, outline in dict(by_size).items():
        _, turn, shift = cv2.solvePnP(
            SQUARE, outline, camera.matrix, camera.distortion, flags=cv2.SOLVEPNP_IPPE_SQUARE
        )
        cube = np.eye(4)
        cube[:3, :3] = cv2.Rodrigues(turn)[0]
        cube[:3, 3] = shift.ravel() - cube[:3, 2] * CUBES.size / 2
        if np.isfinite(cube).all():
            blocks.append(Block(id=int(marker_id), pose=to_pose(to_matrix(head) @ cube)))
    return blocks


def opencv(refinement):
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = refinement
    detector = cv2.aruco.ArucoDetector(load_dictionary(CUBES.dictionary), parameters)
    return partial(one_marker_pnp, detector)


METHODS = {"causal_robot": see, "OpenCV": opencv(cv2.aruco.CORNER_REFINE_SUBPIX)}


def report(name, frames, blur=0.0, noise=0.0):
    print(f"\n{name}, blur {blur} px, noise {noise} grey levels")
    for label, method in METHODS.items():
        exact, askew = (
            score(frames, blur=blur, noise=noise, askew=askew, method=method)
            for askew in (False, True)
        )
        coverage = f", intervals hold {exact.coverage:.1%}" if method is see else ""
        print(
            f"  {label:14}found {exact.found:.1%}, {exact.rms * 1000:.2f} mm; "
            f"askew: offsets {askew.offsets_rms * 1000:.2f} mm, {askew.wrong} wrong{coverage}"
        )


def report_latched(name, frames, blur, noise):
    """Each latch sees frames at 30 a second, each with noise of its own."""
    rng = np.random.default_rng(1)

    def latched(grey, camera, head, table):
        latch = Latch(CUBES, table, "world")
        for frame in range(30):
            latch.add(degraded(grey, rng, blur, noise), camera, head, frame / 30)
            if latch.settled:
                break
        return latch.snapshot().blocks

    found = score(frames, method=latched)
    print(
        f"{name}, latched, blur {blur} px, noise {noise}: found {found.found:.1%}, "
        f"{found.rms * 1000:.2f} mm, {found.wrong} wrong, intervals hold {found.coverage:.1%}"
    )


def report_held():
    frames = hovering_frames(300, seed=102)
    for (blur, noise), askew in itertools.product(CONDITIONS[:2], (False, True)):
        held = score_held(frames, blur=blur, noise=noise, askew=askew)
        print(
            f"held, blur {blur} px, noise {noise}{', askew' * askew}: measured {held.found:.1%}, "
            f"{held.rms * 1000:.2f} mm, intervals hold {held.coverage:.1%}, "
            f"at worst {held.worst:.1f} sigma"
        )


def main():
    cv2.setNumThreads(1)
    if len(sys.argv) > 1:
        frames = gazebo_frames(Path(sys.argv[1]))
        for blur, noise in CONDITIONS:
            report(sys.argv[1], frames, blur, noise)
            report_latched(sys.argv[1], frames, blur, noise)
    frames = rendered_frames(40, seed=100, tower=4, spare=2)
    report("6 cubes at 640x480", frames)
    report("6 cubes at 640x480", frames, 1.0, 5.0)
    large = Camera(1920, 1440, K * [[3], [3], [1]], np.zeros(4))
    report("12 cubes at 1920x1440", rendered_frames(8, 101, 4, 8, large, samples=1), 1.0, 2.0)
    report_held()


if __name__ == "__main__":
    main()
