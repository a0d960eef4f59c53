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
from causal_robot_py.perception.dictionaries import cell_patterns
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


def hovering_scene(rng, tower=2, spare=1):
    """As `random_scene`, with a last block 2 to 20 mm above the tower, and the hand around it."""
    head, poses = random_scene(rng, tower + 1, spare)
    held = max(poses)
    matrix = to_matrix(poses[held])
    matrix[:3, :3] = matrix[:3, :3] @ Rotation.from_rotvec(rng.normal(0, 0.015, 3)).as_matrix()
    matrix[2, 3] += rng.uniform(0.002, 0.02)
    poses[held] = to_pose(matrix)
    shade = rng.choice([10, 70, 150, 250])
    reach, width = rng.uniform(0.01, 0.06), rng.uniform(0.015, 0.04)
    grip = matrix.copy()
    grip[:3, :3] = (
        grip[:3, :3] @ Rotation.from_euler("z", rng.choice([0, 90]), degrees=True).as_matrix()
    )

    def part(centre, sides):
        return grip @ to_matrix(Pose(position=centre)), sides, shade

    along, top = rng.uniform(-0.015, 0.015), SIDE / 2 + 0.03
    fingers = [
        part((along, y, top - (reach + 0.03) / 2), (width, 0.012, reach + 0.03))
        for y in (-SIDE / 2 - 0.006, SIDE / 2 + 0.006)
    ]
    return head, poses, [*fingers, part((along, 0, top + 0.03), (0.06, 0.12, 0.06))]


@cache
def _textures(cubes, block):
    """The six faces, top first."""
    cells = 40 * len(cell_patterns(cubes.dictionary)[0])
    margin = round(cells * (cubes.size_of(block) / cubes.marker_size_of(block) - 1) / 2)
    marked = [marker_image(cubes.dictionary, i, cells) for i in cubes.markers_of(block)]
    blank = [np.full_like(marked[0], 255)] * (6 - len(marked))
    return [np.pad(face, margin, constant_values=255) for face in marked + blank]


def render(poses, head=HEAD, camera=CAMERA, cubes=CUBES, samples=3, boxes=()):
    """`poses` is a dict by id, or pairs. One sample to a pixel gives a simulator's hard edges.

    Each of `boxes` is a plain obstacle: its matrix, its three sides and its shade.
    """
    fine = np.array([[samples, 0, (samples - 1) / 2], [0, samples, (samples - 1) / 2], [0, 0, 1]])
    fine = fine @ camera.matrix
    size = np.array([camera.width, camera.height]) * samples
    image = np.full(size[::-1], 150, np.uint8)
    nearness = np.zeros(size[::-1], np.float32)
    solids = [(matrix, sides, [np.full((8, 8), shade)] * 6) for matrix, sides, shade in boxes]
    for block_id, pose in poses.items() if isinstance(poses, dict) else poses:
        solids.append((to_matrix(pose), [cubes.size_of(block_id)] * 3, _textures(cubes, block_id)))
    for matrix, sides, textures in solids:
        solid = np.linalg.inv(to_matrix(head)) @ matrix
        for texture, face in zip(textures, solid[:3, :3] * sides @ FACES, strict=True):
            right, up, normal = face.T
            centre, texel = solid[:3, 3] + normal / 2, 1 / len(texture)
            if normal @ centre < 0:
                first = centre + (up - right) * (1 - texel) / 2
                warp = fine @ np.column_stack([right * texel, -up * texel, first])
                shade = 0.7 - 0.2 * normal[1] / np.linalg.norm(normal)
                _paint(image, nearness, (25 + texture * shade * 0.9).astype(np.uint8), warp)
    return cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_AREA)


def through_lens(poses, camera):
    """What a 640x480 camera that distorts sees from `HEAD`."""
    rays = camera.normalise(np.dstack(np.meshgrid(np.arange(640.0), np.arange(480.0))))
    wide = Camera(1000, 800, K + np.array([[0, 0, 180], [0, 0, 160], [0, 0, 0]]), np.zeros(4))
    sources = np.float32(rays * K[0, 0] + wide.matrix[:2, 2])
    return cv2.remap(render(poses, camera=wide), sources, None, cv2.INTER_LINEAR)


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
