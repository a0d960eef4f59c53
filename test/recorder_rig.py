"""The real recorder in a process of its own, and a node that talks to it."""

import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

from causal_robot.msg import RecorderStatus
from causal_robot_py.blackbox.reader import read_events, read_records
from causal_robot_py.blackbox.records import SEAL_TYPE
from causal_robot_py.blackbox.seals import Seal
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.bringup.isolation import local_environment, private_domain
from causal_robot_py.bringup.nodes import NodeSpec
from causal_robot_py.bringup.supervisor import Supervisor
from causal_robot_py.core.events import StageStarted
from causal_robot_py.ros.client import connect
from causal_robot_py.ros.event_log import EventLog
from causal_robot_py.ros.spinning import on_spin_thread

STAGE = StageStarted(block=1, stage="lift")


class Rig:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.status = self.supervisor = None
        self._lives, self._bags = 0, set()
        self.on_node(
            client.node.create_subscription, RecorderStatus, "recorder_status", self._hear, 1
        )

    def on_node(self, function, *arguments):
        return on_spin_thread(self.client.node, function, *arguments)

    def publisher(self, message_type, topic, profile=10):
        return self.on_node(self.client.node.create_publisher, message_type, topic, profile)

    def event_log(self):
        return self.on_node(EventLog, self.client.node)

    def start(self, *, wait=True, **settings):
        self._lives += 1
        settings |= {"folder": str(self.folder / "logs"), "key": str(self.folder / "signing.key")}
        parameters = {f"blackbox.{name}": value for name, value in settings.items()}
        self._bags = set((self.folder / "logs").glob("*"))
        self.status, self.supervisor = None, Supervisor(self.folder / f"life-{self._lives}")
        self.supervisor.start([NodeSpec("blackbox", parameters)], os.environ)
        if wait:
            self.wait_for(lambda: self.status)

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.supervisor.check()
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.03)  # A condition may read the whole log.

    @property
    def bag(self):
        return Path(self.status.bag)

    def kill(self):
        process = self.supervisor.processes["blackbox"]
        process.send_signal(signal.SIGKILL)
        process.wait()

    def stop(self):
        if self.supervisor:
            self.supervisor.stop()

    def kill_while_busy(self, log, seconds, also=lambda: None):
        """Returns how many events it had acknowledged, after checking that its log has them."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            log.log("episode", STAGE)
            also()
            time.sleep(0.005)
        self.kill()
        time.sleep(0.05)  # For an acknowledgement that is on its way.
        verdict = verify(self.bag, self.folder / "signing.key.pub")
        assert (verdict.status, verdict.problems) == ("cut", []), verdict.text
        assert len(list(read_events(self.bag))) >= self.status.events
        seals = (each for each in read_records(self.bag) if each.topic.type == SEAL_TYPE)
        assert self.status.seal in {Seal.from_bytes(each.data).hash for each in seals}
        return self.status.events

    def _hear(self, status):
        if Path(status.bag) not in self._bags:
            self.status = status


@contextmanager
def recorder_rig(folder):
    shell = dict(os.environ)
    with private_domain(shell.get("ROS_DOMAIN_ID")) as domain:
        try:
            os.environ.clear()
            os.environ.update(local_environment(shell, domain))
            with connect() as client:
                rig = Rig(client, folder)
                try:
                    yield rig
                finally:
                    rig.stop()
        finally:
            os.environ.clear()
            os.environ.update(shell)
