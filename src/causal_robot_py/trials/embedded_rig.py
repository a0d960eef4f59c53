"""The embedded robot as a campaign's rig. It resets itself, and keeps a log of its own."""

import itertools
import threading
from pathlib import Path
from typing import Any

from causal_robot_py.blackbox.recorder import Recorder
from causal_robot_py.core.decision import Policy
from causal_robot_py.core.errors import CancelledError, CausalRobotError
from causal_robot_py.core.pose import Pose, Vector3
from causal_robot_py.files.settings import Settings
from causal_robot_py.files.sim_settings import Faults
from causal_robot_py.sim.layout import scatter_blocks
from causal_robot_py.sim.robot import EmbeddedRobot
from causal_robot_py.trials.campaign import Placed
from causal_robot_py.trials.record import Verdict

_SAG = 0.25


class EmbeddedRig:
    """The simulator's true state stands in for the person who reviews each outcome."""

    def __init__(self, settings: Settings, logs: Path, stop: threading.Event | None = None) -> None:
        self.source = embedded_source(settings)
        self._settings, self._stop = settings, stop or threading.Event()
        self._robot = EmbeddedRobot(settings)
        # A simulation must not sign with the key that vouches for the real robot's logs.
        where = {"folder": str(logs), "key": settings.blackbox.key or str(logs / "signing.key")}
        self.recorder = Recorder(settings.blackbox.model_copy(update=where), settings.parameters())

    def reset(self, seed: int) -> None:
        """Scatter the cubes, with the base square to the robot."""
        if self._stop.is_set():
            raise CancelledError
        base, *others = scatter_blocks(3, self._settings.blocks, self._settings.table, seed)
        self._robot.reset(seed, [base.at(Pose(position=base.pose.position)), *others])

    def place(self, cube: int, how: Vector3 | Policy, seed: int) -> Placed:
        """Run one episode of the ordinary loop."""
        robot, error = self._robot, None
        if isinstance(how, str):
            robot.settings = self._settings.model_copy(update={"policy": how})
        attempt = robot.attempt()
        try:
            if isinstance(how, str):
                attempt.build(0, [cube])
            else:
                attempt.trial(cube - 1, cube, how[:2], how[2])
        except CausalRobotError as raised:
            error = raised
        episode = robot.episode(attempt.id)
        for payload in episode.payloads:
            self.log(episode.id, payload)
        return Placed(episode, error)

    def review(self, cube: int, seen_standing: bool | None) -> Verdict:
        """Whether each cube of the stack really is on the one below."""
        stack = self._robot.true_blocks()[: cube + 1]
        gaps = (above.bottom - below.top for below, above in itertools.pairwise(stack))
        return Verdict(
            stood=all(abs(gap) < _SAG * stack[0].size[2] for gap in gaps), by="simulator"
        )

    def log(self, episode: str, review: Any) -> None:
        """Record any event."""
        self.recorder.log(episode, review)


def embedded_source(settings: Settings) -> str:
    """What its rows say that they were run on."""
    faulty = any(settings.sim.placement_error) or settings.sim.faults != Faults()
    return f"simulated {Path(settings.robot).stem} {'with' if faulty else 'without'} faults"
