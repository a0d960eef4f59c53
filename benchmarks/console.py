"""How soon the console's Abort is confirmed, and what its live view costs the simulator."""

import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from browsing import browser_page
from simulated import COMMAND, running_suite

from causal_robot_py.ros.convert import seconds
from causal_robot_py.ros.picture import OVERVIEW
from causal_robot_py.ros.spinning import listening

WATCH_SECONDS = 10


def pace(client):
    """Simulated seconds to a real one."""

    def now():
        return seconds(client.receive(Clock, "/clock", QoSProfile(depth=1), 10).clock)

    simulated, real = now(), time.monotonic()
    time.sleep(WATCH_SECONDS)
    return f"{(now() - simulated) / (time.monotonic() - real):.2f}"


def aborts(address):
    times = []
    for _ in range(100):
        began = time.perf_counter()
        urllib.request.urlopen(f"{address}abort", data=b"").close()
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.1)
    return f"median {np.median(times):.0f} ms, slowest {max(times):.0f} ms"


def measure(client, address, page):
    print("The simulator's pace with no page open:", pace(client))
    with listening(client.node, Image, OVERVIEW, QoSProfile(depth=1)):
        print("With a plain subscriber to its camera:", pace(client))
    page.goto(address)
    print("With the console open:", pace(client))
    client.build(threading.Event(), lambda _: None, lambda: None)
    print("Abort, when idle:", aborts(address))
    with ThreadPoolExecutor(1) as pool:
        timed = pool.submit(aborts, address)
        while not timed.done():
            page.get_by_role("button", name="Explain outcome").click()
            page.get_by_label("Left (mm)").fill(f"{time.monotonic() % 30:.1f}")
    print("Abort, under ceaseless questions and redrawing:", timed.result())


with (
    tempfile.TemporaryDirectory() as folder,
    running_suite(Path(folder), {"sim.blocks": 2}) as suite,
    subprocess.Popen([*COMMAND, "console"], stdout=subprocess.PIPE, text=True) as console,
):
    try:
        address = re.search(r"http://\S+", console.stdout.readline())[0]
        with browser_page(address) as page:
            measure(suite.client, address, page)
    finally:
        console.terminate()
