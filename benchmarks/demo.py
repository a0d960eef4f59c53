"""Three-block demos for seeds 0 to 9, each timed from the command to its exit.

Usage: python benchmarks/demo.py [ROBOT...]
"""

import json
import subprocess
import sys
import tempfile
import time

for robot in sys.argv[1:] or ("tiago", "hsr"):
    for seed in range(10):
        with tempfile.TemporaryDirectory() as folder:
            options = ["--robot", robot, "--blocks", "3", "--seed", str(seed), "--out", folder]
            command = [sys.executable, "-m", "causal_robot_py", "demo", "--json", *options]
            began = time.monotonic()
            demo = subprocess.run(command, capture_output=True, text=True)
        seconds = time.monotonic() - began
        result = json.loads(demo.stdout or "{}")
        ending = result.get("error_msg") if result else demo.stderr.splitlines()[-1]
        print(
            robot,
            seed,
            result.get("outcome"),
            result.get("height"),
            f"{seconds:.1f} s",
            ending,
            flush=True,
        )
