"""How often towers stand with and without the look before release. It resumes from FOLDER.

python benchmarks/closed_loop.py FOLDER [STUDY...]
"""

import sys
from collections import Counter
from functools import cache, partial
from pathlib import Path

from scipy.stats import beta
from study_robot import (
    CONDITIONS,
    calibrated,
    reset_to_tower,
    resumed,
    robot_with,
    run,
    true_height,
)

from causal_robot_py.core.events import LookedBeforeRelease

MOUNTS = 5
# A baseline never declines, since that would count against it.
OPEN_LOOP = {"release.look": "skip", "rule.threshold": 0.0}
STUDIES = {
    "closed": (500, 3, {}),
    "five": (100, 5, {"sim.blocks": 5}),
    "open": (500, 3, OPEN_LOOP),
    "centre": (500, 3, OPEN_LOOP | {"policy": "centre"}),
}


@cache
def calibration(mount):
    parameters, error, table_error = calibrated(CONDITIONS | {"sim.seed": mount})
    print(f"mount {mount}: {error * 1e3:.2f} mm off, table {table_error * 1e3:+.2f} mm")
    return parameters


@cache
def robot_for(study, mount):
    return robot_with(calibration(mount) | STUDIES[study][2])


def episode(study, seed):
    robot, height = robot_for(study, seed % MOUNTS), STUDIES[study][1]
    if height == 3:
        reset_to_tower(robot, seed)
    else:
        robot.reset(seed)
    attempt = robot.attempt()
    run(attempt, "build", 0, [2] if height == 3 else range(1, height))
    log = robot.episode(attempt.id)
    looks = log.every(LookedBeforeRelease)
    return {
        "stood": attempt.outcome == "stood" and true_height(robot, height) == height,
        "outcome": attempt.outcome,
        "reason": log.end.reason,
        "looks": len(looks),
        "releases": sum(look.verdict != "correct" for look in looks),
        "hidden": sum(look.verdict != "correct" and not look.measured for look in looks),
    }


for study in sys.argv[2:] or STUDIES:
    path = Path(sys.argv[1]) / f"{study}.jsonl"
    rows = list(resumed(path, range(STUDIES[study][0]), partial(episode, study)))
    stood, looks, releases, hidden = (
        sum(row[key] for row in rows) for key in ("stood", "looks", "releases", "hidden")
    )
    low, high = beta.interval(0.95, stood + 0.5, len(rows) - stood + 0.5)
    failures = dict(Counter(row["outcome"] for row in rows if not row["stood"]))
    print(f"{study}: {stood} of {len(rows)} stood ({low:.1%} to {high:.1%}); the rest {failures}")
    print(f"  {looks} looks at {releases} held blocks, of which {hidden} were hidden", flush=True)
