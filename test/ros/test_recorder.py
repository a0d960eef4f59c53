"""The recorder's own process, fed over ROS."""

import importlib
import random
import threading
import time
from array import array
from collections import Counter

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from recorder_rig import STAGE, recorder_rig
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool, String
from stopping import StopRig, wait_for
from tf2_msgs.msg import TFMessage

from causal_robot.action import GoToPose
from causal_robot_py.blackbox.envelopes import picture_of
from causal_robot_py.blackbox.own_events import FileUsed, decode_as
from causal_robot_py.blackbox.reader import Log, read_events, read_records
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.simulation import run_simulation
from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros import convert, qos, recorder_watch
from causal_robot_py.ros.client import connect
from causal_robot_py.ros.record_topics import define
from causal_robot_py.ros.remote_robot import RemoteRobot

ROBOT = load_robot("tiago")


@pytest.fixture
def rig(tmp_path):
    with recorder_rig(tmp_path) as rig:
        yield rig


def count(bag, topic):
    return sum(each.topic.name == topic for each in read_records(bag))


def test_kills_lose_nothing_acknowledged_and_a_restart_catches_up(rig, monkeypatch):
    log, chance = rig.event_log(), random.Random(0)
    for _ in range(2):
        rig.start(name="bag", split_megabytes=0.05)
        rig.client.recorder.require(threading.Event())
        assert rig.kill_while_busy(log, chance.uniform(0.2, 0.5)) > 1
    monkeypatch.setattr(recorder_watch, "_PATIENCE_SECONDS", 0.3)
    with pytest.raises(CausalRobotError, match="not recording"):
        rig.client.recorder.require(threading.Event())
    # More than a node keeps for a recorder that is down, and another node's on top of that.
    for sender, events in ((rig.event_log(), 1003), (log, 300)):
        for _ in range(events):
            sender.log("while-down", STAGE)
    rig.start(name="bag")
    rig.wait_for(lambda: rig.status.events > 1300 and rig.status.missed_events == 3)
    rig.wait_for(lambda: len(Log(rig.bag).events("while-down")) == 1300)
    rig.stop()
    verdict = verify(rig.bag)
    assert (rig.bag.name, verdict.status) == ("bag-3", "sound")
    assert "the log bag-2 was cut" in verdict.gaps[0]
    assert len(verdict.gaps) == 2
    assert verdict.gaps[1].startswith("gap: events missed before event 3 of")


def test_the_robots_state_is_recorded_with_video_only_while_the_arm_moves(rig):
    static = [rig.publisher(TFMessage, "/tf_static", qos.LATEST) for _ in range(2)]
    for publisher, frame in zip(static, ("camera", "hand"), strict=True):
        publisher.publish(TFMessage(transforms=[TransformStamped(child_frame_id=frame)]))
    rig.publisher(Bool, ROBOT.run_stop, qos.LATEST).publish(Bool(data=True))
    rig.publisher(String, "/latched", qos.LATEST).publish(String(data="kept"))
    camera, joints = (
        rig.publisher(Image, ROBOT.camera.image),
        rig.publisher(JointState, "/joint_states"),
    )
    info, tf = rig.publisher(CameraInfo, ROBOT.camera.info), rig.publisher(TFMessage, "/tf")
    rig.start(topics=["/latched", "pose", "/tf"], operator="Zoë", split_megabytes=0.01)
    pose = rig.publisher(PoseWithCovarianceStamped, "pose", qos_profile_sensor_data)
    red = Image(height=48, width=64, step=192, encoding="rgb8", data=array("B", [200, 0, 0] * 3072))

    def send(position):
        joints.publish(JointState(name=["arm_1_joint"], position=[position]))
        camera.publish(red)
        calibration = CameraInfo(width=64)
        calibration.header.stamp.nanosec = time.time_ns() % 10**9
        info.publish(calibration)
        tf.publish(TFMessage())
        pose.publish(PoseWithCovarianceStamped())

    rig.wait_for(lambda: send(0.0) or count(rig.bag, "/causal_robot/pose") > 10)
    assert camera.get_subscription_count() == count(rig.bag, "/causal_robot/video/compressed") == 0
    rig.wait_for(lambda: send(time.time() % 1) or count(rig.bag, "/causal_robot/video/compressed"))
    rig.wait_for(lambda: send(0.0) or not camera.get_subscription_count())
    rig.stop()

    assert verify(rig.bag, rig.folder / "signing.key.pub").ok
    with AnyReader([rig.bag]) as reader:
        decoded = {c.topic for c, _, raw in reader.messages() if reader.deserialize(raw, c.msgtype)}
    assert {"/joint_states", "/tf", "/rosout", "/causal_robot/pose"} <= decoded
    log = Log(rig.bag)
    last = Counter(each.topic.name for each in log.bag.files[-1].scan())
    assert len(log.bag.files) > 1
    repeated = ("/tf_static", "/latched", ROBOT.run_stop, ROBOT.camera.info)
    assert [last[name] for name in repeated] == [2, 1, 1, 1]
    frame = next(each for each in read_records(rig.bag) if "video" in each.topic.name)
    pixels = cv2.imdecode(np.frombuffer(picture_of(frame.data), np.uint8), cv2.IMREAD_COLOR)
    assert np.allclose(pixels, (0, 0, 200), atol=5)
    assert (log.recording.operator, log.recording.settings["robot"]) == ("Zoë", "tiago")
    files = filter(None, (decode_as(FileUsed, event) for event in read_events(rig.bag)))
    assert ROBOT.urdf.read_text() in [each.text for each in files]


def test_a_nearly_full_disk_refuses_placements_and_still_takes_events(rig):
    rig.start(reserve_gigabytes=1e9)
    with pytest.raises(CausalRobotError, match="GB free") as refusal:
        rig.client.recorder.require(threading.Event())
    assert refusal.value.code == ErrorCode.NOT_RECORDING
    log, joints = rig.event_log(), rig.publisher(JointState, "/joint_states")
    log.log("under-way", STAGE)
    rig.wait_for(lambda: joints.publish(JointState()) or count(rig.bag, "/joint_states"))
    assert Log(rig.bag).episode().payloads == (STAGE,)


def test_a_placement_outlives_the_recorder_and_the_next_does_not_start(tmp_path, monkeypatch):
    settings = simulation_settings(None, {"sim.blocks": 2, "blackbox.video_rate": 0.0})
    nodes = ("sim", "executor", "blackbox")
    with run_simulation(settings, tmp_path, nodes) as simulation, connect() as client:
        arm, stages = StopRig(settings, simulation, client), []
        wait_for(lambda: client.recorder.is_recording)
        client.go_to.call(GoToPose.Goal(name="ready"))
        robot = RemoteRobot(client, threading.Event(), None, print, print)
        placement = (convert.to_scene(arm.goal().scene), 1, arm.other_spot)

        def report(stage):
            stages.append(stage)
            if stage == "reach":
                simulation.supervisor.processes["blackbox"].kill()

        robot.place(*placement, report, "lower")
        robot.place(*placement, report, "retreat")
        assert stages[-2:] == ["release", "retreat"]
        stages.clear()
        monkeypatch.setattr(recorder_watch, "_PATIENCE_SECONDS", 0.3)
        with pytest.raises(CausalRobotError) as refusal:
            robot.place(*placement, report, "retreat")
        assert (refusal.value.code, stages) == (ErrorCode.NOT_RECORDING, [])


@pytest.mark.parametrize(
    "name",
    [
        "causal_robot/msg/Scene",
        "rcl_interfaces/msg/ParameterDescriptor",
        "rcl_interfaces/msg/ParameterEvent",
        "shape_msgs/msg/SolidPrimitive",
        "std_msgs/msg/Empty",
        "type_description_interfaces/msg/FieldType",
        "visualization_msgs/msg/Marker",
    ],
)
def test_the_definition_of_an_added_topic_decodes_its_messages(name):
    package, _, short = name.split("/")
    message = getattr(importlib.import_module(f"{package}.msg"), short)()
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(define(name), name))
    data = serialize_message(message)
    again = bytes(store.serialize_cdr(store.deserialize_cdr(data, name), name))
    assert len(data) - 4 < len(again) <= len(data)
    known = get_typestore(Stores.ROS2_JAZZY).fielddefs
    for each, (_, fields) in store.fielddefs.items():
        assert fields == known.get(each, (None, fields))[1]
