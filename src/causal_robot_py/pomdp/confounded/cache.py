"""Keeping a grid's derived moves on disk, so that a later start does without torch."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.confounded.dynamics import MOVES, Dynamics


def cached_moves(dynamics: Dynamics) -> Array:
    """`grid_scm.derive_moves`, filed under the parameters and the text of the causal model."""
    source = Path(__file__).with_name("grid_scm.py").read_bytes()
    key = hashlib.sha256(b"".join([source, *map(np.ndarray.tobytes, (MOVES, *dynamics.tables()))]))
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = home / "causal_robot" / f"moves-{key.hexdigest()[:32]}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path))
    from causal_robot_py.pomdp.confounded.grid_scm import derive_moves

    moves = derive_moves(dynamics)
    with suppress(OSError):  # A robot's home may be read-only.
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, moves)
    return moves
