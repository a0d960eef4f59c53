"""Show a cube to the camera in many poses, and then set it down a few times."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import qmc

from causal_robot_py.calibration.mount import MountFit, View, fit_mount
from causal_robot_py.calibration.rig import Rig
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, unless_unreachable
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.core.transforms import compose, to_matrix
from causal_robot_py.files.calibration import Calibration
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings
from causal_robot_py.perception.blocks import locate_blocks
from causal_robot_py.perception.markers import MarkerDetector
from causal_robot_py.perception.rotations import heading

_FRAMES = 3
_STILL = 0.005
_MOST_UNSEEN = 8
"""With this many poses unseen, beyond one for each that was seen, the arm gives up."""
_POSES_TRIED = 15
"""For each view that is wanted. The arm only goes to those that it can reach and not hide."""
_SHOWN = np.array([(-0.09, 0.07), (-0.2, 0.2), (0.07, 0.32), (-1.2, 1.2), (-0.9, 0.9), (-0.6, 0.6)])
"""The ranges of x, y and z from the cube's place on the table, and of its yaw, pitch and roll."""
_SET_DOWN = (0.04, 0.12)
_TOWER_HEIGHT = 0.15


class Measurements(NamedTuple):
    """All that calibration found."""

    calibration: Calibration
    table_height: float
    noise: Noise
    mount: MountFit

    def parameters(self) -> dict[str, object]:
        """The settings that they fix, by their dotted names."""
        mount = self.calibration.model_dump(mode="json")
        noise = {f"noise.{name}.sigma": list(error.sigma) for name, error in self.noise}
        return {f"calibration.{k}": v for k, v in mount.items()} | {
            "table.height": self.table_height,
            **noise,
        }


class Procedure:
    """The camera is not trusted until the mount is known, so a person hands the cube over.

    found = Procedure(rig, settings, block=0).run(views=20, placements=8)
    found.calibration, found.table_height, found.noise
    """

    def __init__(
        self, rig: Rig, settings: Settings, block: int, report: Callable[[str], None] = print
    ) -> None:
        self._rig, self._settings, self._block, self._report = rig, settings, block, report
        self._robot = load_robot(settings.robot)
        self._detector = MarkerDetector(settings.blocks.dictionary)
        self._side = settings.blocks.size_of(block)
        self._home = self._on_table(*settings.table.focus, 0.0)

    def run(self, views: int, placements: int) -> Measurements:
        """Raises, with the cube back on the table, if the data are too poor to trust."""
        seen = self._gather_views(views)
        tower = (*self._home.xy, self._settings.table.height + _TOWER_HEIGHT)
        mount = fit_mount(seen, self._robot.gripper.grip.position, tower)
        calibration = Calibration(
            robot=self._settings.robot,
            external=seen[0].camera is None,
            residual=mount.residual,
            **mount.pose.model_dump(),
        )
        heights, misses = self._set_down(calibration, placements)
        # So few landings show no bias, nor any difference between the axes.
        noise = Noise(
            perception=Gaussian(sigma=np.sqrt((mount.residuals[:, :2] ** 2).mean(axis=0)).tolist()),
            placement=Gaussian.isotropic(float(np.sqrt(np.mean(np.square(misses))))),
        )
        return Measurements(calibration, float(np.median(heights)) - self._side / 2, noise, mount)

    def _gather_views(self, wanted: int) -> list[View]:
        rig, scene = self._rig, self._scene(self._home)
        rig.expose(1)  # A silent camera or a missing transform shows before anything moves.
        rig.clear_table(self._settings.table.height)
        rig.clear_view()
        rig.move_block(scene, self._block, self._home, until="approach")
        rig.hand_over(self._block)
        rig.move_block(scene, self._block, self._home, until="lift")
        views: list[View] = []
        shown = 0
        for pose in self._shown_poses(_POSES_TRIED * wanted):
            with unless_unreachable():
                rig.show(pose)
                shown += 1
                views += filter(None, [self._view()])
                self._report(f"the cube has been seen in {len(views)} of {wanted} poses")
            if len(views) == wanted or shown - 2 * len(views) >= _MOST_UNSEEN:
                break
        rig.clear_view()
        return views

    def _set_down(self, calibration: Calibration, count: int) -> tuple[list[float], list[float]]:
        """The heights at which the cube was seen to rest, and its misses along each axis."""
        now = self._find(calibration)
        heights, misses = [now.position[2]], []
        for number in range(count):
            self._report(f"setting the cube down, {number + 1} of {count}")
            angle = math.tau * number * 3 / 8
            x, y = self._home.xy + np.multiply(_SET_DOWN, (math.cos(angle), math.sin(angle)))
            target = self._on_table(x, y, 0.3 * math.sin(angle))
            # The executor still has the table at the height that it was told.
            lying = self._scene(self._on_table(*now.xy, heading(to_matrix(now)[:3, :3])))
            with unless_unreachable():
                self._rig.move_block(lying, self._block, target, until="retreat")
                self._rig.clear_view()
                now = self._find(calibration)
                heights.append(now.position[2])
                misses += np.subtract(now.xy, target.xy).tolist()
        if not misses:
            raise CausalRobotError("the arm cannot pick the cube up again", ErrorCode.UNREACHABLE)
        return heights, misses

    def _find(self, calibration: Calibration) -> Pose:
        if not (view := self._view()):
            message = f"block {self._block} lies on the table, and cannot be seen there"
            raise CausalRobotError(message, ErrorCode.BLOCK_NOT_SEEN)
        return compose(calibration.camera_pose(view.camera or calibration.pose), view.cube)

    def _view(self) -> View | None:
        """The mean of a few frames, if all of them show the cube in one place."""
        exposures, blocks = self._rig.expose(_FRAMES), self._settings.blocks
        cubes = [
            cube
            for grey, intrinsics, _, _ in exposures
            for cube in locate_blocks(self._detector.detect(grey), intrinsics, None, blocks)
            if cube.id == self._block
        ]
        positions = np.array([cube.pose.position for cube in cubes])
        if len(cubes) < _FRAMES or np.ptp(positions, axis=0).max() > _STILL:
            return None
        mean = Pose(position=positions.mean(axis=0).tolist(), orientation=cubes[0].pose.orientation)
        return View(mean, exposures[-1].hand, exposures[-1].camera)

    def _shown_poses(self, count: int) -> Iterator[Pose]:
        for *shift, yaw, pitch, roll in qmc.scale(qmc.Halton(6, seed=0).random(count), *_SHOWN.T):
            turn = Rotation.from_euler("ZYX", (yaw, pitch, roll)).as_quat()
            position = np.add(self._home.position, shift)
            yield Pose(position=position.tolist(), orientation=turn.tolist())

    def _on_table(self, x: float, y: float, yaw: float) -> Pose:
        return Pose.upright(x, y, self._settings.table.height + self._side / 2, yaw)

    def _scene(self, pose: Pose) -> Scene:
        cube = Block(id=self._block, pose=pose, size=(self._side, self._side, self._side))
        height = self._settings.table.height
        return Scene(blocks=(cube,), table_height=height, frame=self._robot.frame, id="calibration")
