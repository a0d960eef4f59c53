"""The perception node alone, fed by a camera that plays given images at 30 frames a second."""

import itertools
import json
import threading
import time
from array import array
from contextlib import contextmanager

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from rendered_cubes import HEAD, K
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from stopping import wait_for
from tf2_msgs.msg import TFMessage

from causal_robot_py.bringup.simulation import run_simulation
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings
from causal_robot_py.ros import convert
from causal_robot_py.ros.camera import image_type
from causal_robot_py.ros.client import connect

OPTICAL = "some_optical_frame"


def camera_info(k=K, d=(0.0,) * 5, model="plumb_bob", p=K):
    k, p = np.ravel(k).astype(float), (p @ np.eye(3, 4)).ravel()
    return CameraInfo(width=640, height=480, k=k, d=list(d), distortion_model=model, p=p)


def raw(pixels, encoding="mono8", padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=77)
    height, width = pixels.shape[:2]
    data = array("B", rows.tobytes())
    return Image(height=height, width=width, step=rows.shape[1], encoding=encoding, data=data)


def compressed(data, form="jpeg"):
    return CompressedImage(format=form, data=array("B", bytes(data)))


def profile_with(folder, **camera):
    """The path of TIAGo's profile, with these keys of its camera changed."""
    profile = load_robot("tiago").model_dump(mode="json")
    profile["camera"] |= camera
    (folder / "robot.yaml").write_text(json.dumps(profile))
    return str(folder / "robot.yaml")


class RecordedCamera:
    """Set the attributes at any time. Each function takes the number of a frame."""

    def __init__(self, client, process, profile, calibrated):
        self.client, self.process, self.profile = client, process, profile
        self.image = None
        self.info = camera_info() if calibrated else None
        self.links = lambda frame: [(HEAD, "base_footprint", OPTICAL)]
        self.delay = 0
        """How many frames an image lags behind tf."""
        self.frame = 100
        self._node = node = client.node
        self._info = node.create_publisher(CameraInfo, profile.info, qos_profile_sensor_data)
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        self._images = None
        self._lock, self._done = threading.Lock(), threading.Event()
        self._player = threading.Thread(target=self._play)
        self._player.start()

    def plug_in(self, qos):
        topic = self.profile.image
        with self._lock:
            if self._images:
                self._node.destroy_publisher(self._images)
            self._images = self._node.create_publisher(image_type(topic), topic, qos)

    def wait(self, frames=3):
        """Until the node has heard of any change."""
        until = self.frame + frames
        wait_for(lambda: self.frame > until)

    def stop(self):
        self._done.set()
        self._player.join()

    def _play(self):
        for due in itertools.count(time.monotonic(), 1 / 30):
            if self._done.wait(max(due - time.monotonic(), 0.005)):
                return
            self.frame += 1
            links = [convert.transform_msg(*x, self.frame / 30) for x in self.links(self.frame)]
            self._tf.publish(TFMessage(transforms=links))
            if self.info:
                self._info.publish(self.info)
            with self._lock:
                if self._images and self.image:
                    image = self.image(taken := self.frame - self.delay)
                    image.header = convert.header_msg(taken / 30, OPTICAL)
                    self._images.publish(image)


@contextmanager
def perception_node(folder, parameters, calibrated=True):
    settings = Settings.from_parameters(parameters)
    with run_simulation(settings, folder, only=["perception"]) as running, connect() as client:
        wait_for(lambda: running.supervisor.check() or client.latch.is_served, 180)
        process = running.supervisor.processes["perception"]
        camera = RecordedCamera(client, process, load_robot(settings.robot).camera, calibrated)
        try:
            yield camera
        finally:
            camera.stop()
