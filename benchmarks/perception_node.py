"""The share of a core that the perception node takes, all threads, at 30 frames a second.

    python benchmarks/perception_node.py FRAMES

FRAMES is as for `perception.py`. With each rgb8 or JPEG frame come a CameraInfo and 20 transforms,
of which 3 lead to the camera.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
from rclpy.qos import QoSProfile

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from recorded_camera import OPTICAL, camera_info, compressed, perception_node, profile_with, raw
from rendered_cubes import TABLE, degraded
from scored_frames import gazebo_frames

from causal_robot import msg
from causal_robot_py.core.pose import Pose
from causal_robot_py.ros.spinning import on_spin_thread

SECONDS = 10
JOINTS = [
    *((Pose.upright(0, 0, TABLE), "base_footprint", f"link_{i}") for i in range(18)),
    (Pose.upright(0, 0, 0), "link_0", "head"),
]


def measure(name, camera, scenes):
    process = psutil.Process(camera.process.pid)
    time.sleep(2)
    scenes.clear()
    cpu, start, first = sum(process.cpu_times()[:2]), time.monotonic(), camera.frame
    time.sleep(SECONDS)
    elapsed = time.monotonic() - start
    print(
        f"{name}: {(sum(process.cpu_times()[:2]) - cpu) / elapsed:.1%} of a core; a second, "
        f"{(camera.frame - first) / elapsed:.1f} frames in and {len(scenes) / elapsed:.1f} out, "
        f"with {np.mean([len(scene.blocks) for scene in scenes] or 0):.2f} blocks in each"
    )


def play(name, frames, images, parameters, folder):
    with perception_node(folder, parameters | {"table.height": TABLE}) as camera:
        scenes, node, shown_for = [], camera.client.node, 30
        camera.info = camera_info(k=frames[0].camera.matrix)
        camera.image = lambda n: images[n // shown_for % len(frames)]
        camera.links = lambda n: [
            *JOINTS,
            (frames[n // shown_for % len(frames)].head, "head", OPTICAL),
        ]
        camera.plug_in(QoSProfile(depth=1))
        measure(f"{name}, unwatched", camera, scenes)
        on_spin_thread(node, node.create_subscription, msg.Scene, "live_scene", scenes.append, 10)
        measure(f"{name}, a new scene each second", camera, scenes)
        shown_for = 1
        measure(f"{name}, a new scene each frame", camera, scenes)


def main():
    frames, rng = gazebo_frames(Path(sys.argv[1])), np.random.default_rng(0)
    colour = [cv2.cvtColor(degraded(f.grey, rng, noise=3), cv2.COLOR_GRAY2RGB) for f in frames]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        play("rgb8", frames, [raw(pixels, "rgb8") for pixels in colour], {}, folder / "raw")
        jpegs = [compressed(cv2.imencode(".jpg", pixels)[1]) for pixels in colour]
        robot = profile_with(folder, image="/camera/image_raw/compressed")
        play("JPEG", frames, jpegs, {"robot": robot}, folder / "jpeg")


if __name__ == "__main__":
    main()
