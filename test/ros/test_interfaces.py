import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores, get_typestore

from causal_robot import action
from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.ros import convert
from causal_robot_py.stacking.placement import select_placement

ACTIONS = [getattr(action, name) for name in dir(action) if "_" not in name]
SCENE = Scene(
    blocks=[
        Block(id=3, pose=Pose.upright(1, 0, 0.0375, 0.3), covariance=np.eye(6).ravel() * 1e-6),
        Block(id=4, pose=Pose.upright(np.float32(0.5), 0, 0.0375), mass=1, top_visible=True),
    ],
    table_height=0,
    id="s",
    stamp=12.5,
    frame="base_footprint",
)


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("interface", ACTIONS)
def test_each_result_ends_in_an_error_with_the_librarys_codes(interface):
    assert list(interface.Result.get_fields_and_field_types())[-2:] == ["error_code", "error_msg"]
    names = [name for name in ErrorCode.__members__ if hasattr(interface.Result, name)]
    assert {"NONE", "INVALID_GOAL", "CANCELLED"} <= set(names)
    assert all(getattr(interface.Result, name) == ErrorCode[name] for name in names)


def test_scenes_and_decisions_survive_the_wire():
    assert convert.to_scene(over_the_wire(convert.scene_msg(SCENE))) == SCENE
    decision = select_placement(SCENE, SCENE.block(4), Noise(), base=3)
    assert convert.to_decision(over_the_wire(convert.decision_msg(decision))) == decision


def test_our_tf_message_is_the_stock_one():
    from tf2_msgs.msg import TFMessage

    sent = TFMessage(transforms=[convert.transform_msg(Pose.upright(1, 2, 3), "a", "b", 4.5)])
    stock = get_typestore(Stores.ROS2_JAZZY)
    (read,) = stock.deserialize_cdr(serialize_message(sent), "tf2_msgs/msg/TFMessage").transforms
    assert (read.child_frame_id, read.transform.translation.z) == ("b", 3.0)
