"""Pictures of marked cubes whose poses are known, drawn with OpenCV alone."""

import math
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.core.transforms import look_at, to_matrix, to_pose
from causal_robot_py.perception.camera import Camera
from causal_robot_py.perception.markers import marker_image

CUBES = BlockSet()
SIDE = CUBES.size
TABLE = 0.55
K = np.array([[522.2, 0, 319.5], [0, 522.2, 239.5], [0, 0, 1]])
CAMERA = Camera(640, 480, K, np.zeros(4))
# Each face takes the marker another way up.
FACES = Rotation.from_euler(
    "zxy",
    [(0, 0, 0), (90, 90, 0), (180, 180, 0), (270, 270, 0), (90, 0, 90), (180, 0, 270)],
    degrees=True,
).as_matrix()


HEAD = look_at(eye=(0, 0, TABLE + 0.65), target=(0.5, 0, TABLE + SIDE))


def resting(x, y, level=0, yaw=0.0):
    return Pose.upright(x, y, TABLE + (level + 0.5) * SIDE, yaw)


def tilted(x, y, degrees, yaw=0.0):
    """A cube that stands on one edge."""
    angle = math.radians(degrees)
    height = TABLE + SIDE / 2 * (math.cos(angle) + math.sin(angle))
    turn = Rotation.from_euler("xz", (angle, yaw))
    return Pose(position=(x, y, height), orientation=turn.as_quat().tolist())


def mismounted(pose, rng, degrees=1.0, metres=0.005):
    """The pose, turned and shifted by exactly this much in random directions."""
    turn, shift = (v / np.linalg.norm(v) for v in rng.normal(size=(2, 3)))
    error = np.eye(4)
    error[:3, :3] = Rotation.from_rotvec(turn * degrees, degrees=True).as_matrix()
    error[:3, 3] = shift * metres
    return to_pose(to_matrix(pose) @ error)


def degraded(grey, rng, blur=0.0, noise=0.0):
    """Gaussian blur in pixels, then Gaussian noise in grey levels."""
    image = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), blur) if blur else grey
    return np.clip(image + rng.normal(0, noise, grey.shape), 0, 255).round().astype(np.uint8)


def random_scene(rng, tower=3, spare=2):
    """A head's pose, and the poses by id of a crooked tower and of spare cubes beside it."""
    x, y = rng.uniform(0.38, 0.6), rng.uniform(-0.04, 0.04)
    head = look_at(eye=(0, rng.uniform(-0.1, 0.1), TABLE + 0.65), target=(x, 0, TABLE + SIDE))
    places = rng.permutation(
        [(dx, dy) for dx in (-0.07, 0.06) for dy in (-0.27, -0.15, 0.15, 0.27)]
    )
    poses = [resting(x + dx, dy, 0, rng.uniform(-3, 3)) for dx, dy in places[:spare]]
    for level in range(tower):
        poses.append(resting(x, y, level, rng.uniform(-0.4, 0.4)))
        x, y = np.add((x, y), rng.uniform(-0.012, 0.012, 2))
    return head, dict(enumerate(poses))


@cache
def _texture(cubes, marker_id, cells=240):
    margin = round(cells * (cubes.size / cubes.marker_size - 1) / 2)
    return np.pad(marker_image(cubes.dictionary, marker_id, cells), margin, constant_values=255)


def render(poses, head=HEAD, camera=CAMERA, cubes=CUBES, samples=3):
    """`poses` is a dict by id, or pairs. One sample to a pixel gives a simulator's hard edges."""
    fine = np.array([[samples, 0, (samples - 1) / 2], [0, samples, (samples - 1) / 2], [0, 0, 1]])
    fine = fine @ camera.matrix
    size = np.array([camera.width, camera.height]) * samples
    image = np.full(size[::-1], 150, np.uint8)
    nearness = np.zeros(size[::-1], np.float32)
    for marker_id, pose in poses.items() if isinstance(poses, dict) else poses:
        cube = np.linalg.inv(to_matrix(head)) @ to_matrix(pose)
        texture = _texture(cubes, marker_id)
        for right, up, normal in (cube[:3, :3] @ FACES).transpose(0, 2, 1):
            centre = cube[:3, 3] + normal * cubes.size / 2
            if normal @ centre < 0:
                texel = cubes.size / len(texture)
                first = centre + (up - right) * (cubes.size - texel) / 2
                warp = fine @ np.column_stack([right * texel, -up * texel, first])
                shade = 0.7 - 0.2 * normal[1]
                _paint(image, nearness, (25 + texture * shade * 0.9).astype(np.uint8), warp)
    return cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_AREA)


def _paint(image, nearness, texture, warp):
    end = len(texture)
    outline = cv2.perspectiveTransform(np.float32([[[0, 0], [end, 0], [end, end], [0, end]]]), warp)
    left, top = np.maximum(outline[0].min(axis=0).astype(int) - 2, 0)
    right, bottom = np.minimum(outline[0].max(axis=0).astype(int) + 3, image.shape[::-1])
    if left >= right or top >= bottom:
        return
    x, y = np.arange(left, right), np.arange(top, bottom)[:, None]
    u, v, near = (a * x + b * y + c for a, b, c in np.linalg.inv(warp))
    u, v = np.rint(u / near).astype(int), np.rint(v / near).astype(int)
    window = np.s_[top:bottom, left:right]
    shown = (np.minimum(u, v) >= 0) & (np.maximum(u, v) < end) & (near > nearness[window])
    image[window][shown] = texture[v[shown], u[shown]]
    nearness[window][shown] = near[shown]
