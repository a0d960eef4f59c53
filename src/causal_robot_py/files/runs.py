"""Naming the folders that runs leave."""

import secrets
import time


def new_run_name() -> str:
    """A name that sorts by time, and that two runs of the same second do not share."""
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
