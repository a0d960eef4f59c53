"""The errors that reach a user, each with the code that ROS results carry."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class ErrorCode(IntEnum):
    """The constants in each action's result have these names and values."""

    NONE = 0
    INTERNAL = 1
    INVALID_GOAL = 2
    CANCELLED = 3
    NOT_READY = 4
    BUSY = 5
    TIMEOUT = 6
    NO_IMAGE = 10
    SCENE_MOVING = 11
    BLOCK_NOT_SEEN = 12
    SCENE_CHANGED = 13
    UNREACHABLE = 20
    EXECUTION_FAILED = 21
    GRASP_FAILED = 22
    STOPPED = 23
    DRY_RUN = 24
    NOT_RECORDING = 30
    IMPOSSIBLE_OBSERVATION = 40


class CausalRobotError(Exception):
    """A failure with a message that a person can act on."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.INTERNAL) -> None:
        super().__init__(message)
        self.code = code


class InputError(CausalRobotError, ValueError):
    """A file, an option or a goal is wrong; the system is sound."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.INVALID_GOAL) -> None:
        super().__init__(message, code)


class CancelledError(CausalRobotError):
    """The caller asked for the work to stop, and it has."""

    def __init__(self, message: str = "cancelled", code: ErrorCode = ErrorCode.CANCELLED) -> None:
        super().__init__(message, code)


def later_format(what: object, version: object, known: object) -> InputError:
    """The refusal of what a later release wrote."""
    return InputError(
        f"{what} has format version {version}, and this release reads up to {known}; "
        "upgrade causal_robot"
    )


@contextmanager
def unless_unreachable() -> Iterator[None]:
    """Go on without a motion that cannot be planned. Any other failure is raised."""
    try:
        yield
    except CausalRobotError as error:
        if error.code != ErrorCode.UNREACHABLE:
            raise
