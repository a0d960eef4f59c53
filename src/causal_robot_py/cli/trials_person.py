"""Asking the person beside a real robot to reset the table and to review each outcome."""

import os
import select
import sys
import termios
import threading
from collections.abc import Sequence

from causal_robot_py.core.errors import CancelledError
from causal_robot_py.trials.record import Verdict

_POLL_SECONDS = 0.1
_ANSWERS = {"s": True, "stood": True, "f": False, "fell": False, "v": None, "void": None}


class PersonAtTerminal:
    """The robot does not move while a question is open. The end of the input stops the campaign."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop

    def reset(self, blocks: Sequence[int]) -> None:
        """Wait for Enter."""
        self._ask(
            "Lay block {} square to the robot, and blocks {} and {} apart from it. "
            "Stand clear, then press Enter: ".format(*blocks)
        )

    def review(self, block: int, seen_standing: bool | None) -> Verdict:
        """Enter alone confirms. Words after the answer are kept as a note."""
        seen = {True: "saw the stack stand", False: "saw a fall", None: "could not tell"}
        confirming = {} if seen_standing is None else {"": seen_standing}
        question = (
            f"Block {block}: the camera {seen[seen_standing]}. Stand clear, then answer "
            f"{'Enter to confirm, ' * bool(confirming)}"
            "s (stood), f (fell) or v (void), and any note: "
        )
        while True:
            word, _, note = self._ask(question).partition(" ")
            if word.lower() in (answers := _ANSWERS | confirming):
                return Verdict(stood=answers[word.lower()], by="person", note=note.strip())

    def _ask(self, question: str) -> str:
        if sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # A stray Enter must not start the arm.
        print(question, end="", file=sys.stderr, flush=True)
        line = b""
        while not line.endswith(b"\n"):
            if self._stop.is_set():
                raise CancelledError
            if select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
                if not (byte := os.read(sys.stdin.fileno(), 1)):
                    raise CancelledError
                line += byte
        return line.decode(errors="replace").strip()
