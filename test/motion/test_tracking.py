import numpy as np
import pytest

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.motion.ports import check_tracking
from causal_robot_py.motion.timing import time_path

DRIVE = time_path({"odom_x": 0.1}, [np.array([[0.0], [0.4]])])


def test_a_joint_that_lags_a_little_is_on_track_and_one_that_stands_still_is_not():
    halfway = DRIVE.duration / 2
    check_tracking(DRIVE, "odom_x", halfway, 0.17)
    with pytest.raises(CausalRobotError, match=r"odom_x is at 0\.000 and should be at 0\.200"):
        check_tracking(DRIVE, "odom_x", halfway, 0.0)
