"""Camera images of the robot, the table and the marked blocks."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pybullet
from numpy.typing import NDArray

from causal_robot_py.core.pose import Pose, Vector2, Vector3
from causal_robot_py.core.scene import Block, BlockSet
from causal_robot_py.core.table import Table
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.core.transforms import Transform, to_matrix
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.physics.bullet import connect
from causal_robot_py.sim.appearance import cube_face, table_parts
from causal_robot_py.sim.body import RobotBody

_OVERSAMPLING = 2
"""PyBullet's software renderer has no anti-aliasing, without which corners jump by pixels."""
_NEAR, _FAR = 0.1, 20.0
_NOTHING = 0.9999
"""The depth buffer exceeds this where nothing was drawn."""
_BACKDROP = (196, 204, 214, 255)
_WOOD = (0.66, 0.53, 0.38, 1)
_SHELL, _TRIM = (0.93, 0.93, 0.95, 1), (0.3, 0.32, 0.36, 1)


@dataclass(frozen=True)
class Lens:
    """An ideal pinhole."""

    width: int
    height: int
    field_of_view: float

    @property
    def matrix(self) -> NDArray[np.float64]:
        """K, with pixel centres at whole numbers as in OpenCV."""
        focal = self.width / 2 / math.tan(self.field_of_view / 2)
        cx, cy = (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])


class Window(NamedTuple):
    """A part of an image, in pixels."""

    left: int
    top: int
    right: int
    bottom: int


class Snapshot(NamedTuple):
    """One state of the world."""

    joints: Joints
    blocks: Sequence[Block]
    robot_offset: Vector2 = (0.0, 0.0)


class Renderer:
    """Draws any state of the world, in a PyBullet client of its own."""

    def __init__(self, robot: RobotProfile, table: Table, block_set: BlockSet) -> None:
        self._client = connect()
        self._block_set = block_set
        self._cubes: dict[int, int] = {}
        self._robot = RobotBody(self._client, robot)
        self._base = self._client.getBasePositionAndOrientation(self._robot.id)
        for name, link in self._robot.links.items():
            is_trim = name in robot.gripper.links or link % 3 == 1
            self._client.changeVisualShape(
                self._robot.id, link, rgbaColor=_TRIM if is_trim else _SHELL
            )
        for (x, y, z), size in table_parts(table):
            self._add_box((table.centre[0] + x, table.centre[1] + y, z), size, _WOOD)

    def render(
        self, state: Snapshot, camera: Pose, lens: Lens, *, smooth: bool = False
    ) -> NDArray[np.uint8]:
        """An RGB image from the optical frame `camera`. Unless `smooth`, only the blocks are."""
        self._robot.teleport(state.joints)
        base = np.add(self._base[0], (*state.robot_offset, 0.0))
        self._client.resetBasePositionAndOrientation(self._robot.id, base, self._base[1])
        for block in state.blocks:
            if block.id not in self._cubes:
                self._cubes[block.id] = self._add_cube(block.id)
            self._client.resetBasePositionAndOrientation(
                self._cubes[block.id], block.pose.position, block.pose.orientation
            )
        whole = Window(0, 0, lens.width, lens.height)
        view: Transform = np.asarray(np.linalg.inv(to_matrix(camera)), np.float64)
        if smooth:
            return self._draw(view, lens, whole, _OVERSAMPLING)
        image = self._draw(view, lens, whole, 1)
        for window in _windows(state.blocks, view, lens):
            left, top, right, bottom = window
            image[top:bottom, left:right] = self._draw(view, lens, window, _OVERSAMPLING)
        return image

    def _draw(self, view: Transform, lens: Lens, window: Window, samples: int) -> NDArray[np.uint8]:
        size = window.right - window.left, window.bottom - window.top
        width, height = size[0] * samples, size[1] * samples
        _, _, pixels, depth, _ = self._client.getCameraImage(
            *(width, height, (np.diag([1, -1, -1, 1]) @ view).ravel("F")),
            _projection(lens, window, samples).ravel("F"),
            lightDirection=(-1.0, 0.6, 2.0),
            lightAmbientCoeff=0.65,
            lightDiffuseCoeff=0.35,
            lightSpecularCoeff=0.0,
            flags=pybullet.ER_NO_SEGMENTATION_MASK,
        )
        rgba = np.array(pixels, np.uint8).reshape(height, width, 4)
        # Drawing a floor would take longer than all the rest.
        rgba[np.reshape(depth, (height, width)) > _NOTHING] = _BACKDROP
        small = cv2.resize(rgba, size, interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(small[..., :3], np.uint8)

    def _add_box(self, centre: Vector3, size: Vector3, colour: Sequence[float]) -> None:
        shape = self._client.createVisualShape(
            pybullet.GEOM_BOX, halfExtents=np.divide(size, 2), rgbaColor=colour
        )
        self._client.createMultiBody(0, -1, shape, centre)

    def _add_cube(self, block_id: int) -> int:
        cubes = self._block_set
        shape = self._client.createVisualShape(
            pybullet.GEOM_MESH, **_cube_mesh(cubes.size_of(block_id))
        )
        body: int = self._client.createMultiBody(0, -1, shape)
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / f"{block_id}.png")
            cv2.imwrite(path, cube_face(cubes, block_id))
            texture = self._client.loadTexture(path)
        self._client.changeVisualShape(body, -1, textureUniqueId=texture, rgbaColor=(1, 1, 1, 1))
        return body


def _windows(blocks: Sequence[Block], view: Transform, lens: Lens) -> Iterator[Window]:
    """The part of the image around each block."""
    for block in blocks:
        corners = np.array(list(product((-0.5, 0.5), repeat=3))) * block.size
        frame = view @ to_matrix(block.pose)
        points = (corners @ frame[:3, :3].T + frame[:3, 3]) @ lens.matrix.T
        if points[:, 2].min() > _NEAR:
            pixels = points[:, :2] / points[:, 2:]
            ends = np.array([pixels.min(axis=0) - 2, pixels.max(axis=0) + 4])
            window = Window(*ends.clip(0, (lens.width, lens.height)).astype(int).ravel().tolist())
            if window.left < window.right and window.top < window.bottom:
                yield window


def _projection(lens: Lens, window: Window, samples: int) -> NDArray[np.float64]:
    (focal, _, cx), (_, _, cy), _ = lens.matrix
    width, height, depth = window.right - window.left, window.bottom - window.top, _FAR - _NEAR
    # The renderer samples each pixel at a corner, half a pixel from where OpenCV has its centre.
    shift_x = (window.left + window.right - 1 - 2 * cx + 1 / samples) / width
    shift_y = (2 * cy - window.top - window.bottom + 1 + 1 / samples) / height
    return np.array(
        [
            [2 * focal / width, 0, shift_x, 0],
            [0, 2 * focal / height, shift_y, 0],
            [0, 0, -(_FAR + _NEAR) / depth, -2 * _FAR * _NEAR / depth],
            [0, 0, -1, 0],
        ]
    )


def _cube_mesh(side: float) -> dict[str, list[object]]:
    """Six square faces that each show the whole texture."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    mesh: dict[str, list[object]] = {"vertices": [], "normals": [], "uvs": [], "indices": []}
    for face, normal in enumerate([*np.eye(3), *-np.eye(3)]):
        up = np.array([1.0, 0, 0] if normal[2] else [0, 0, 1.0])
        corners = normal / 2 + (square - 0.5) @ [np.cross(up, normal), up]
        mesh["vertices"] += (side * corners).tolist()
        mesh["normals"] += [normal.tolist()] * 4
        mesh["uvs"] += square.tolist()
        mesh["indices"] += [4 * face + corner for corner in (0, 1, 2, 0, 2, 3)]
    return mesh
