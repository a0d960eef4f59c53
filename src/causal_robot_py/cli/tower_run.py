"""What `demo`, `build` and `console` share: a run, from its start to the printed result."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.explanation import Question
from causal_robot_py.files.runs import new_run_name

if TYPE_CHECKING:
    from causal_robot_py.ros.client import Client

INTERRUPTED = 130

# What became of the tower, as against faults of the system.
_ORDINARY_ENDS = (
    ErrorCode.NONE,
    ErrorCode.CANCELLED,
    ErrorCode.SCENE_MOVING,
    ErrorCode.BLOCK_NOT_SEEN,
    ErrorCode.SCENE_CHANGED,
    ErrorCode.UNREACHABLE,
    ErrorCode.GRASP_FAILED,
    ErrorCode.STOPPED,
    ErrorCode.DRY_RUN,
)


@dataclass(frozen=True)
class TowerRun:
    """How an episode went."""

    outcome: str
    height: int
    episode: str
    explanation: str
    responsibility: dict[str, float]
    bag: str
    picture: str | None
    error_code: int
    error_msg: str

    def print(self, *, as_json: bool) -> None:
        """Print it, and then raise if the system was at fault or the run was interrupted."""
        lines = [
            f"\nOutcome: {self.outcome}, height {self.height}",
            f"{self.explanation}\n",
            f"Bag:     {self.bag}",
            f"Picture: {self.picture or 'none'}",
        ]
        print_result(asdict(self), "\n".join(lines), as_json=as_json)
        if self.error_code == ErrorCode.CANCELLED:
            raise typer.Exit(INTERRUPTED)
        if self.error_code not in _ORDINARY_ENDS:
            raise CausalRobotError(self.error_msg)


class Progress:
    """Prints each step, with its time, to standard error."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    def __call__(self, step: str) -> None:
        """Print one step."""
        print(f"{time.monotonic() - self._began:5.1f} s  {step}", file=sys.stderr)


def new_run_folder(out: Path) -> Path:
    """Make a folder for this run inside `out`, so that no run overwrites another."""
    folder = out.resolve() / new_run_name()
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"--out: cannot write in {out}: {error.strerror}") from error
    return folder


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """Turn Ctrl-C and its kin into an event, so that the arm stops and the bag is closed."""
    interrupted = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {n: signal.signal(n, lambda *_: interrupted.set()) for n in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def run_tower(
    client: "Client",
    goal: Mapping[str, object],
    folder: Path,
    progress: Progress,
    interrupted: threading.Event,
    patience: float,
    check_nodes: Callable[[], None] = lambda: None,
) -> TowerRun:
    """Wait `patience` seconds for the suite, build a tower, and ask why it stood or fell."""
    from causal_robot_py.ros.action_client import checked
    from causal_robot_py.ros.picture import save_picture

    _wait_for_suite(client, interrupted, patience, check_nodes)
    result = client.build(interrupted, progress, check_nodes, **goal)
    check_nodes()
    if not result.episode or result.error_code == ErrorCode.INVALID_GOAL:
        checked(result)
    why = client.explain(Question(), result.episode)
    caption = f"{result.outcome}, height {result.height}"
    picture = save_picture(client, caption, folder / "result.png")
    check_nodes()
    return TowerRun(
        outcome=result.outcome,
        height=result.height,
        episode=result.episode,
        explanation=why.text,
        responsibility=why.responsibility,
        bag=client.recorder.bag,
        picture=str(picture) if picture else None,
        error_code=result.error_code,
        error_msg=result.error_msg,
    )


def run_console(
    client: "Client",
    announce: Callable[[str], None],
    interrupted: threading.Event,
    patience: float,
    check_nodes: Callable[[], None] = lambda: None,
    *,
    port: int = 0,
    seed: int = 0,
) -> None:
    """Wait `patience` seconds for the suite, and serve the console until interrupted."""
    from causal_robot_py.console.guard import listen
    from causal_robot_py.console.server import serving

    with listen(port) as listener:
        _wait_for_suite(client, interrupted, patience, check_nodes)
        with serving(client, listener, seed) as address:
            announce(f"Open {address} in a browser. Ctrl-C ends the console.")
            while not interrupted.wait(0.2):
                check_nodes()


def last_run(client: "Client") -> TowerRun:
    """How the latest episode went, for a demo that an operator has driven and is ending."""
    from causal_robot_py.ros.convert import explain_goal

    story = client.explainer.exchange(explain_goal(Question(kind="describe"), ""))
    why = client.explain(Question(), story.episode) if story.episode else None
    return TowerRun(
        outcome=why.outcome if why and why.outcome != "unfinished" else "aborted",
        height=next((int(each.value) for each in story.figures if each.name == "height"), 0),
        episode=story.episode,
        explanation=why.text if why else "No episode was begun.",
        responsibility=why.responsibility if why else {},
        bag=client.recorder.bag,
        picture=None,
        error_code=ErrorCode.NONE,
        error_msg="",
    )


def _wait_for_suite(
    client: "Client", interrupted: threading.Event, patience: float, check_nodes: Callable[[], None]
) -> None:
    def check() -> None:
        check_nodes()
        if interrupted.is_set():
            raise typer.Exit(INTERRUPTED)

    client.wait_until_ready(patience, check)
