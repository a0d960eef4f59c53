"""The libraries that only this package needs."""

import contextlib
from collections.abc import Iterator

from causal_robot_py.core.errors import CausalRobotError, ErrorCode


@contextlib.contextmanager
def needing_extra() -> Iterator[None]:
    """Around an import, so that its failure says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}; install it with: pip install 'causal-robot[trials]'"
        raise CausalRobotError(message, ErrorCode.NOT_READY) from error
