import math
from types import SimpleNamespace

import pytest
from tf2_msgs.msg import TFMessage

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.pose import Pose
from causal_robot_py.ros.convert import transform_msg
from causal_robot_py.ros.frames import Frames


@pytest.fixture
def frames():
    hear = {}
    node = SimpleNamespace(
        create_subscription=lambda _, topic, call, __: hear.update({topic: call})
    )
    frames = Frames(node)
    for topic, pose, parent, child, stamp in [
        ("/tf_static", Pose.upright(1, 0, 0), "head", "camera", 0),
        ("/tf_static", Pose.upright(0, 0, 0.5, math.pi / 2), "base", "shelf", 0),
        ("/tf_static", Pose.upright(1, 0, 0), "shelf", "box", 0),
        ("/tf", Pose.upright(0, 0, 1, 0), "base", "head", 10),
        ("/tf", Pose.upright(0, 0, 2, math.pi / 2), "base", "head", 12),
    ]:
        hear[topic](TFMessage(transforms=[transform_msg(pose, parent, child, stamp)]))
    return frames


def test_interpolates_to_the_stamp(frames):
    pose = frames.pose("camera", "base", 11, timeout=0)
    assert pose.position == pytest.approx((0.5**0.5, 0.5**0.5, 1.5))
    assert pose.yaw == pytest.approx(math.pi / 4)


def test_goes_down_another_branch(frames):
    assert frames.pose("camera", "box", 10, timeout=0).position == pytest.approx((-1, -1, 0.5))


@pytest.mark.parametrize(("frame", "stamp"), [("camera", 9), ("camera", 13), ("moon", 11)])
def test_never_extrapolates_or_guesses(frames, frame, stamp):
    with pytest.raises(CausalRobotError, match=f"no transform from '{frame}' to 'base'"):
        frames.pose(frame, "base", stamp, timeout=0)
