"""Starting nodes as processes, noticing a death, and leaving none behind."""

import ctypes
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from ruamel.yaml import YAML

from causal_robot_py.bringup.nodes import RECORDER, NodeSpec
from causal_robot_py.core.errors import CausalRobotError

_STOP_SECONDS = 8.0
_PR_SET_PDEATHSIG = 1
# The processes outnumber the cores, and their arrays are small.
_SINGLE_THREADED = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Supervisor:
    """Runs each node with its parameters and its output in `folder`.

    Start it from the main thread, before any other: Linux ties each child to its parent thread.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, nodes: Sequence[NodeSpec], environment: Mapping[str, str]) -> None:
        """Start them all, without waiting for any to be ready."""
        self._folder.mkdir(parents=True)
        prctl = ctypes.CDLL(None).prctl
        for node in nodes:
            parameters = self._folder / f"{node.name}.yaml"
            YAML().dump({"/**": {"ros__parameters": node.parameters}}, parameters)
            ros_arguments = ["--params-file", str(parameters), "--disable-external-lib-logs"]
            with self._log(node.name).open("wb") as log:
                self.processes[node.name] = subprocess.Popen(
                    [*node.command, "--ros-args", *ros_arguments],
                    env={**_SINGLE_THREADED, **environment},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    # Ctrl-C reaches only us, so that the nodes stop in order;
                    start_new_session=True,
                    # and if we are killed outright, they still stop.
                    preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
                )

    def check(self) -> None:
        """Raise if a node has died."""
        for name, process in self.processes.items():
            if (code := process.poll()) is not None:
                log = self._log(name)
                last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
                cause = f"signal {-code}" if code < 0 else last_words or f"exit code {code}"
                raise CausalRobotError(f"the {name} node died ({cause}); its output is in {log}")

    def stop(self) -> None:
        """End every node: the task first, while the arm can still be stopped; the recorder last."""
        others = self.processes.keys() - {"task", RECORDER}
        for names in (["task"], others, [RECORDER]):
            processes = [self.processes[name] for name in names if name in self.processes]
            for process in processes:
                process.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            for process in processes:
                try:
                    process.wait(max(0.0, deadline - time.monotonic()))
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()

    def _log(self, name: str) -> Path:
        return self._folder / f"{name}.log"
