"""Signed logs made without ROS, and copies of them that someone has meddled with."""

from unittest import mock

import cv2
import numpy as np

from causal_robot_py.blackbox.envelopes import from_event
from causal_robot_py.blackbox.message_types import message_types, serialise
from causal_robot_py.blackbox.recorder import Recorder
from causal_robot_py.blackbox.records import IMAGE_TYPE, Topic
from causal_robot_py.blackbox.writer import BagWriter
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import (
    EpisodeEnded,
    EpisodeStarted,
    Event,
    SceneLatched,
    StageStarted,
)
from causal_robot_py.core.scene import Scene
from causal_robot_py.files.blackbox_settings import BlackboxSettings

SCENE_IMAGES = Topic.of("/causal_robot/scene_image/compressed", IMAGE_TYPE, latched=True)
VIDEO = Topic.of("/causal_robot/video/compressed", IMAGE_TYPE)
JOINTS = Topic.of("/joint_states", "sensor_msgs/msg/JointState")
TEXTS = Topic.of("/chatter", "std_msgs/msg/String")


def header(stamp):
    types = message_types().types
    time = types["builtin_interfaces/msg/Time"](*divmod(round(stamp * 1e9), 10**9))
    return types["std_msgs/msg/Header"](time, "camera")


def jpeg(stamp):
    pixels = np.full((120, 160, 3), 90, np.uint8)
    cv2.putText(pixels, f"{stamp:g}", (10, 70), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255))
    return cv2.imencode(".jpg", pixels)[1].tobytes()


def image(stamp, content=None):
    data = np.frombuffer(content or jpeg(stamp), np.uint8)
    return serialise(IMAGE_TYPE, header=header(stamp), format="jpeg", data=data)


def joints(position):
    arrays = {"position": np.array([position]), "velocity": np.zeros(1), "effort": np.zeros(0)}
    return serialise(JOINTS.type, header=header(1.0), name=["arm"], **arrays)


def text(content):
    return serialise(TEXTS.type, data=content)


def event(sequence, episode, payload, /, **changes):
    """Serialised, as `task` would send it."""
    fields = {"stamp": sequence, "source": "task", "run": "r", "sequence": sequence}
    fields |= {"episode": episode, "kind": payload.kind, "payload": payload.model_dump_json()}
    return from_event(Event(**fields | changes))


def short_episode(name, stamp=1.0):
    """It has no decision, so it needs no torch."""
    return Episode(
        name,
        (
            SceneLatched(scene=Scene(blocks=(), id=f"scene-of-{name}", stamp=stamp)),
            EpisodeStarted(base=0, queue=(1,)),
            StageStarted(block=1, stage="reach"),
            EpisodeEnded(outcome="stood", height=2),
        ),
    )


def recorder_of(folder, **settings):
    """Its key is signing.key, beside the bag."""
    where = {"folder": str(folder.parent), "name": folder.name}
    return Recorder(BlackboxSettings(**where, key=str(folder.parent / "signing.key"), **settings))


def play(recorder, *episodes, sequence=0):
    """Send them as the nodes would: an image before each scene, and motion in each stage."""
    for episode in episodes:
        for payload in episode.payloads:
            if isinstance(payload, SceneLatched):
                recorder.latch(SCENE_IMAGES, image(payload.scene.stamp))
            recorder.event(event(sequence, episode.id, payload))
            sequence += 1
            if isinstance(payload, StageStarted):
                recorder.stream(JOINTS, joints(float(sequence)))
                recorder.stream(VIDEO, image(sequence, b"frame of " + episode.id.encode()))
                recorder.stream(TEXTS, text("a remark"))
    return recorder


def record(folder, *episodes, **settings):
    play(recorder_of(folder, **settings), *episodes).close()
    return folder


def rewrite(folder, records):
    """A well-formed bag of these records, with true checksums and a true index."""
    with mock.patch("os.fsync"):  # Tests make hundreds.
        writer = BagWriter(folder)
        for topic, data, nanoseconds, _ in records:
            writer.write(topic, data, nanoseconds)
        writer.close()
    return folder
