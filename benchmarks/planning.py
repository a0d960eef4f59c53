"""The planner's return, time and memory, each model in a process of its own.

python benchmarks/planning.py                                   # the built-in models
python benchmarks/planning.py --trials 5 --episodes 500 a.pomdp b.pomdp
"""

import argparse
import json
import os
import subprocess
import sys

BUILT_IN = [
    "gridworld --episodes 5000 --transitions interventional",
    "gridworld --episodes 5000 --transitions observational",
    "gridworld --episodes 5000 --transitions counterfactual",
    "rocksample --episodes 1000 --steps 90 --budget 0.004",
    "tag --episodes 1000 --steps 90 --budget 0.004",
    "rocksample:15,15 --episodes 30 --steps 90 --trials 2",
]


def measure(arguments):
    command = [sys.executable, "-m", "causal_robot_py", "plan", *arguments, "--json"]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=one_thread) as process:
        run = json.loads(process.stdout.read())
        megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    print(
        f"{' '.join(arguments)}\n"
        f"  return {run['mean_return']:.3f} +- {run['standard_error']:.3f}; "
        f"a step {run['seconds_per_step'] * 1000:.2f} ms, "
        f"at most {run['longest_step_seconds'] * 1000:.2f}; "
        f"{run['late_steps']} of {run['episodes'] * run['mean_steps']:.0f} late; "
        f"set-up {run['set_up_seconds']:.2f} s; {megabytes:.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*")
    for option in ("--episodes", "--steps", "--budget", "--trials"):
        parser.add_argument(option)
    given = vars(parser.parse_args())
    models = given.pop("models")
    options = [f"--{name}={value}" for name, value in given.items() if value]
    for arguments in [[model, *options] for model in models] or map(str.split, BUILT_IN):
        measure(arguments)


if __name__ == "__main__":
    main()
