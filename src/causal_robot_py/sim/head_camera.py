"""The embedded robot's camera, with its faults."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.transforms import compose
from causal_robot_py.files.robot import CameraProfile
from causal_robot_py.files.sim_settings import SimSettings
from causal_robot_py.sim.renderer import Lens, Renderer
from causal_robot_py.sim.world import World

Image = NDArray[np.uint8]

_PASSING_COLOUR = (190, 150, 125)
_PASSING_WIDTH = 0.12
"""Of the thing that passes in front of the blocks, as a share of the image's width."""


class HeadCamera:
    """Renders anew only when something has moved. Noise and occlusion are drawn for each frame."""

    def __init__(self, profile: CameraProfile, renderer: Renderer, sim: SimSettings) -> None:
        self.lens = Lens(*profile.resolution, profile.field_of_view)
        self._frame, self._renderer, self._faults = profile.frame, renderer, sim.faults
        self._random = np.random.default_rng([sim.seed, 2])
        turn, shift = (v / np.linalg.norm(v) for v in self._random.normal(size=(2, 3)))
        self.mount = Pose(
            position=(shift * sim.faults.mount_shift).tolist(),
            orientation=Rotation.from_rotvec(turn * sim.faults.mount_angle).as_quat().tolist(),
        )
        """The true optical frame, in the one that tf gives."""
        self._clean: tuple[object, Image] | None = None

    def reported_pose(self, world: World) -> Pose:
        """The optical frame, as tf has it."""
        return world.reported_pose(self._frame)

    def capture(self, world: World) -> Image:
        """An RGB frame."""
        if not self._clean or self._clean[0] is not world.revision:
            pose = compose(self.reported_pose(world), self.mount)
            image = self._renderer.render(world.snapshot(), pose, self.lens)
            if blur := self._faults.image_blur:
                image = np.asarray(cv2.GaussianBlur(image, (0, 0), blur), np.uint8)
            self._clean = world.revision, image
        return self._degraded(self._clean[1].copy())

    def _degraded(self, image: Image) -> Image:
        (height, width, _), random = image.shape, self._random
        if random.random() < self._faults.occlusion:
            top, bottom = (random.uniform(0.2, 0.8, 2) * width).astype(int).tolist()
            cv2.line(
                image, (top, 0), (bottom, height), _PASSING_COLOUR, int(_PASSING_WIDTH * width)
            )
        if sigma := self._faults.image_noise:
            noise = sigma * random.standard_normal((height, width, 1), np.float32)
            image = (image + noise).round().clip(0, 255).astype(np.uint8)
        return image
