import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from causal_robot_py.calibration.mount import View, fit_mount
from causal_robot_py.core.errors import CausalRobotError, InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.transforms import compose, look_at, to_matrix
from causal_robot_py.files.settings import Settings

GRIP, TOWER = (0.085, 0.004, -0.006), (0.66, 0.0, 0.7)
MOUNT = Pose(position=(0.006, -0.008, 0.0), orientation=(0.01, 0.012, -0.008, 0.99985))
TRIPOD = look_at((1.2, 0.6, 1.1), TOWER)


def views(count=20, mount=MOUNT, external=False, spread=1.0, scale=1.0, noise=0.0004):
    random, found = np.random.default_rng(0), []
    for _ in range(count):
        turn = Rotation.from_rotvec(spread * random.uniform(-0.7, 0.7, 3)).as_quat()
        position = TOWER + spread * random.uniform(-0.15, 0.15, 3)
        hand = Pose(position=position.tolist(), orientation=turn.tolist())
        camera = None if external else look_at((0.2, 0, 1.2), tuple((position + TOWER) / 2))
        optical = to_matrix(compose(camera, mount) if camera else mount)
        seen = np.linalg.solve(optical, to_matrix(hand) @ (*GRIP, 1.0))[:3]
        seen = scale * seen + random.normal(0, noise, 3)
        found.append(View(Pose(position=seen.tolist()), hand, camera))
    return found


@pytest.mark.parametrize(("mount", "external"), [(MOUNT, False), (TRIPOD, True)])
def test_the_mount_is_found_from_a_wrong_guess_at_the_grip(mount, external):
    fit = fit_mount(views(mount=mount, external=external), (0.085, 0, 0), TOWER)
    ahead = Pose(position=(0, 0, 0.7))
    assert math.dist(compose(fit.pose, ahead).position, compose(mount, ahead).position) < 0.001
    assert fit.residual == pytest.approx(0.0004 * 3**0.5, rel=0.4)


@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        ({"count": 6}, "seen in 6 poses"),
        ({"spread": 0.02}, "too alike"),
        ({"noise": 0.01}, "left out of the fit"),
        ({"scale": 1.03}, "too long"),
        ({"mount": Pose(position=(0, 0, 0), orientation=(0, 0, 0.26, 0.966))}, "frame_id"),
    ],
)
def test_poor_data_are_refused(flaw, words):
    with pytest.raises(CausalRobotError, match=words):
        fit_mount(views(**flaw), GRIP, TOWER)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [({"calibration.robot": "hsr"}, "is for hsr"), ({"calibration.format_version": 2}, "not 2")],
)
def test_a_calibration_that_does_not_apply_is_refused(parameters, words):
    with pytest.raises(InputError, match=words):
        Settings.from_parameters(parameters)
