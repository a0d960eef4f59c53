"""Kill the real recorder at random moments, and check each log that it leaves.

python benchmarks/blackbox_kills.py [KILLS]
"""

import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from recorder_rig import STAGE, recorder_rig
from rosbags.rosbag2 import Reader
from sensor_msgs.msg import JointState

from causal_robot_py.blackbox.reader import Log, read_events
from causal_robot_py.blackbox.repair import repair
from causal_robot_py.blackbox.verify import verify


def main(kills):
    chance, acknowledged = random.Random(0), 0
    with tempfile.TemporaryDirectory() as scratch, recorder_rig(Path(scratch)) as rig:
        log, joints = rig.event_log(), rig.publisher(JointState, "/joint_states")
        for kill in range(kills):
            # Small files, so that some kills fall within a split.
            rig.start(name="bag", split_megabytes=0.03)
            acknowledged += rig.kill_while_busy(
                log, chance.uniform(0, 2), lambda: joints.publish(JointState(position=[0.0] * 9))
            )
            repair(rig.bag, repaired := Path(scratch, f"repaired-{kill}"))
            with Reader(repaired) as other:
                assert sum(1 for _ in other.messages()) == Log(rig.bag).messages
            print(f"kill {kill + 1}: {rig.status.events} events acknowledged", file=sys.stderr)
        log.log("last", STAGE)
        rig.start(name="bag")
        rig.wait_for(lambda: Log(rig.bag).events("last"))
        rig.stop()
        (last,) = Log(rig.bag).events("last")
        events = (event for bag in rig.bag.parent.iterdir() for event in read_events(bag))
        held = {event.sequence for event in events if event.run == last.run}
        gaps = [gap for bag in rig.bag.parent.iterdir() for gap in verify(bag).gaps]
        reported = sum(int(gap.split()[-1]) for gap in gaps if "missed" in gap)
    print(f"{kills} kills: each log verifies up to its cut, and rosbags reads its repair")
    print(f"acknowledged: {acknowledged:,}, of which lost: 0")
    print(f"sent: {last.sequence + 1:,}, of which in no log: {last.sequence + 1 - len(held)}")
    print(f"reported as missed: {reported}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
