"""Accuracy and speed of perception, beside OpenCV's usual recipe on the same frames.

    python benchmarks/perception.py [FRAMES]

FRAMES is a folder with `camera.yaml`, `truth.json` and the images that it lists.
"""

import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from rendered_cubes import CUBES, K, degraded
from scored_frames import gazebo_frames, rendered_frames, score, see

from causal_robot_py.core.scene import Block
from causal_robot_py.core.transforms import to_matrix, to_pose
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.dictionaries import load_dictionary

SQUARE = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * CUBES.marker_size / 2
REPEATS = 7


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


METHODS = {
    "causal_robot": see,
    "OpenCV, sub-pixel": opencv(cv2.aruco.CORNER_REFINE_SUBPIX),
    "OpenCV, AprilTag": opencv(cv2.aruco.CORNER_REFINE_APRILTAG),
}


def milliseconds(frames, blur, noise):
    """CPU time a frame. The methods take turns, and each frame counts at its quickest."""
    rng = np.random.default_rng(0)
    images = [degraded(frame.grey, rng, blur, noise) for frame in frames]
    times = np.zeros((REPEATS, len(frames), len(METHODS)))
    for repeat, i, m in np.ndindex(times.shape):
        start = time.thread_time()
        list(METHODS.values())[m](images[i], frames[i].camera, frames[i].head, frames[i].table)
        times[repeat, i, m] = time.thread_time() - start
    return times.min(axis=0).mean(axis=0) * 1000


def report(name, frames, blur=0.0, noise=0.0):
    print(f"\n{name}, blur {blur} px, noise {noise} grey levels")
    for (label, method), ms in zip(
        METHODS.items(), milliseconds(frames[:8], blur, noise), strict=True
    ):
        exact, askew = (
            score(frames, blur=blur, noise=noise, askew=askew, method=method)
            for askew in (False, True)
        )
        coverage = f", intervals hold {exact.coverage:.1%}" if method is see else ""
        print(
            f"  {label:18}{ms:6.1f} ms, found {exact.found:.1%}, {exact.rms * 1000:.2f} mm; "
            f"askew: offsets {askew.offsets_rms * 1000:.2f} mm, {askew.wrong} wrong{coverage}"
        )


def main():
    cv2.setNumThreads(1)
    if len(sys.argv) > 1:
        frames = gazebo_frames(Path(sys.argv[1]))
        for blur, noise in [(0.0, 0.0), (1.0, 5.0), (1.5, 10.0)]:
            report(sys.argv[1], frames, blur, noise)
    frames = rendered_frames(40, seed=100, tower=4, spare=2)
    report("6 cubes at 640x480", frames)
    report("6 cubes at 640x480", frames, 1.0, 5.0)
    large = Camera(1920, 1440, K * [[3], [3], [1]], np.zeros(4))
    report("12 cubes at 1920x1440", rendered_frames(8, 101, 4, 8, large, samples=1), 1.0, 2.0)


if __name__ == "__main__":
    main()
