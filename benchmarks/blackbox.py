"""Reading a long log: one episode explained, and speed beside `rosbags` and `mcap`.

python benchmarks/blackbox.py [FOLDER]

The logs take 3 GB and some minutes to make. Given a FOLDER, they are kept there for the next run.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from mcap.reader import make_reader
from rosbags import rosbag2

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from recorded_logs import JOINTS, SCENE_IMAGES, event, image, joints, recorder_of

from causal_robot_py.blackbox.message_types import message_types
from causal_robot_py.blackbox.reader import Log, read_records
from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.core.events import SceneLatched, StageStarted

EPISODES = 10_000
EXPLAIN = """
import sys, time
from causal_robot_py.blackbox.reader import read_episode
from causal_robot_py.explanation.answers import explain_outcome
from causal_robot_py.stacking.warm_up import warm_up
warm_up()
began, cpu = time.perf_counter(), time.process_time()
assert explain_outcome(read_episode(*sys.argv[1:])).outcome == "fell"
seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(f"{seconds:.2f} s ({cpu:.2f} s of CPU), {int(peak.split()[1]) * 1024 / 1e6:.0f} MB")
"""


def write_log(folder, episodes):
    """Two placements an episode, with every stage, three images and a hundred joint states."""
    from tower_episodes import Builder

    payloads = Builder(spares=2).place().place((0.06, 0)).end().payloads
    stages = [StageStarted(block=1, stage="carry")] * 9
    payloads = [
        p for each in payloads for p in (stages if isinstance(each, StageStarted) else [each])
    ]
    picture, state = np.random.default_rng(0).bytes(20_000), joints(0.5)
    with mock.patch("os.fsync"):
        recorder, sequence = recorder_of(folder), 0
        for number in range(episodes):
            for payload in payloads:
                if isinstance(payload, SceneLatched):
                    recorder.latch(SCENE_IMAGES, image(sequence, picture))
                recorder.event(event(sequence, f"e{number}", payload))
                sequence += 1
            for _ in range(100):
                recorder.stream(JOINTS, state)
        recorder.close()


def write_cut(bag, folder):
    """The same files, cut where the last one is largest and has no index."""
    folder.mkdir()
    *whole, last, _ = [file.path for file in Log(bag).bag.files]
    for path in whole:
        os.link(path, folder / path.name)
    (folder / last.name).write_bytes(last.read_bytes()[:-1_000_000])


def write_rosbag(bag, folder, storage, keep):
    """As `ros2 bag record` would have stored it."""
    writer = rosbag2.Writer(folder, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if storage == "MCAP":
        writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, data, nanoseconds, _ in Log(bag).bag.records(keep):
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic.name, topic.type, typestore=message_types()
                )
            writer.write(connections[topic], nanoseconds, data)


def write_logs(folder):
    for name, episodes in (("long", EPISODES), ("medium", 500), ("short", 1)):
        write_log(folder / name, episodes)
    write_cut(folder / "long", folder / "long-cut")
    for storage in ("MCAP", "SQLITE3"):
        write_rosbag(
            folder / "long", folder / f"long-{storage}", storage, lambda t: t.type == EVENT_TYPE
        )
        write_rosbag(
            folder / "medium", folder / f"medium-{storage}", storage, lambda t: t.type != SEAL_TYPE
        )


def with_ours(bag):
    return sum(len(record.data) for record in read_records(bag))


def with_rosbags(bag):
    with rosbag2.Reader(bag) as reader:
        return sum(len(data) for _, _, data in reader.messages())


def with_mcap(bag):
    total = 0
    for path in bag.glob("*.mcap"):
        with path.open("rb") as file:
            messages = make_reader(file).iter_messages(log_time_order=False)
            total += sum(len(message.data) for _, _, message in messages)
    return total


def timed(function, bag, repeats=3):
    """The result, and the least CPU time."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = function(bag)
        times.append(time.process_time() - began)
    return result, min(times)


def describe(bag):
    size = sum(path.stat().st_size for path in bag.iterdir())
    return f"{bag.name:16}{size / 1e6:8.1f} MB{Log(bag).messages:11,} messages"


def main(folder):
    if not (folder / "long").exists():
        write_logs(folder)
    print("One episode read and explained, after start-up")
    for name in ("long", "long-cut", "long-MCAP", "long-SQLITE3"):
        print(describe(folder / name), end="   ", flush=True)
        subprocess.run([sys.executable, "-c", EXPLAIN, folder / name, "e5000"], check=True)
    print("Every message read")
    for name in ("short", "medium", "medium-MCAP", "medium-SQLITE3"):
        readers = [with_ours, with_rosbags, *[with_mcap] * ("SQLITE" not in name)]
        results = {reader.__name__[5:]: timed(reader, folder / name) for reader in readers}
        assert len({total for total, _ in results.values()}) == 1
        times = (f"{reader} {seconds * 1000:.1f} ms" for reader, (_, seconds) in results.items())
        print(describe(folder / name), *times, sep="   ")
    verdict, seconds = timed(verify, folder / "long", repeats=1)
    print(f"The long log verified as {verdict.status} in {seconds:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
