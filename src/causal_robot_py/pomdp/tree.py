"""The search tree, as flat arrays that are made once and used for every decision.

Every value in it is weighted by the node's share of the scenarios and discounted to the root, so
an action's value is its reward plus the plain sum over its children.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np

from causal_robot_py.pomdp.belief import Array

MEGABYTES = 256
"""The most that a tree takes. A search that fills it stops."""

Function = TypeVar("Function")
_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel: Callable[[Function], Function] = _njit(cache=True, **_OPTIONS)
"""Compiles code that allocates nothing, and so need not count references to every array."""
part: Callable[[Function], Function] = _njit(**_OPTIONS, **_NO_WRAPPERS)
"""The same for code that only kernels call. Without a way in from Python, it compiles sooner."""

_BOUNDS = [("lower", "f8"), ("upper", "f8"), ("utility", "f8")]  # The paper's l, mu and U.
NODE = np.dtype(
    [
        *_BOUNDS,
        ("default", "f8"),  # The default policy's value, l0.
        ("observation", "i8"),
        ("parent", "i4"),
        ("action", "i4"),
        ("depth", "i4"),
        ("scenarios", "i4"),
        ("branches", "i4"),  # Where its branches begin, one for each action, or LEAF.
        ("begin", "i4"),  # Its particles, which a leaf does not store.
        ("end", "i4"),
        ("outcomes", "i4"),  # About how many successors an action gives them.
    ],
    align=True,
)
BRANCH = np.dtype([*_BOUNDS, ("reward", "f8"), ("begin", "i4"), ("end", "i4")], align=True)
"""An action taken at a node, with the range of its children."""
PARTICLE = np.dtype([("scenario", "i4"), ("count", "i4")], align=True)
"""`count` scenarios in one state. `scenario` names their stream of random numbers."""
SUCCESSOR = np.dtype(
    [("scenario", "i4"), ("count", "i4"), ("observation", "i8"), ("next", "i8")], align=True
)
"""A particle after an action. `next` links those with the same observation."""
SEARCH = np.dtype(
    [
        *((name, "i8") for name in ("nodes", "branches", "particles", "trials")),  # So far.
        *((name, "i8") for name in ("actions", "steps_left", "seed", "max_trials")),
        *((name, "f8") for name in ("discount", "regularisation", "pause_at", "deadline")),
        ("seconds_per_outcome", "f8"),
    ],
    align=True,
)
ROOT, LEAF, NONE = 0, -1, -1


class Tree(NamedTuple):
    """The tree, and room for the successors of one node under one action."""

    search: Array
    nodes: Array
    branches: Array
    particles: Array
    states: Array
    successors: Array
    next_states: Array
    heads: Array
    """A hash table from an observation to the first of its successors."""
    used_heads: Array
    timespec: Array

    @classmethod
    def empty(cls, state_size: int, most_successors: int) -> "Tree":
        """Memory is only reserved here. The system provides it as the search comes to use it."""
        quarter = MEGABYTES * 2**18
        particles = max(quarter // (PARTICLE.itemsize + 8 * state_size), 2 * most_successors)
        return cls(
            search=np.zeros(1, SEARCH),
            nodes=np.empty(2 * quarter // NODE.itemsize, NODE),
            branches=np.empty(quarter // BRANCH.itemsize, BRANCH),
            particles=np.empty(particles, PARTICLE),
            states=np.empty((particles, state_size)),
            successors=np.empty(most_successors, SUCCESSOR),
            next_states=np.empty((most_successors, state_size)),
            heads=np.full(2 << most_successors.bit_length(), NONE),
            used_heads=np.empty(most_successors, np.int64),
            timespec=np.zeros(2, np.int64),
        )


@part
def scramble(value: int) -> int:
    """The SplitMix64 hash, cut to 53 bits."""
    bits = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(11))  # type: ignore[return-value]


@part
def random_number(seed: int, scenario: int, depth: int, index: int) -> float:
    """A scenario's uniform draw at a depth. It is computed, not stored, and never varies."""
    return (scramble(scramble(seed + (scenario << 20) + depth) + index) | 1) * 2.0**-53
