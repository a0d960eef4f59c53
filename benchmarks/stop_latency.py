"""How soon the stop command follows each trigger, at each stage and during planning.

The time runs until another process hears the command, so it includes two trips through ROS.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from stopping import PLANNING, TRIGGERS, stop_rig

from causal_robot_py.motion.stages import STAGES

# Short timeouts, so that a silence is noticed within the stage in which it began.
SETTINGS = {
    "sim.max_speed": 4.0,
    "safety.joint_state_timeout": 0.2,
    "safety.heartbeat_timeout": 0.12,
    "motion.planner": sys.argv[1] if len(sys.argv) > 1 else "builtin",
}

with tempfile.TemporaryDirectory() as folder, stop_rig(Path(folder), SETTINGS) as rig:
    print(f"{'ms':10}", *(f"{trigger:>19}" for trigger in TRIGGERS))
    for stage in (PLANNING, *STAGES):
        latencies = []
        for trigger in TRIGGERS:
            latencies.append(rig.stop(stage, trigger).latency)
            rig.release_run_stop()
            rig.recover()
        print(f"{stage:10}", *(f"{latency * 1000:19.1f}" for latency in latencies), flush=True)
