"""The sizes that keep a query's time and memory bounded."""

from causal_robot_py.core.errors import InputError

DEFAULT_SAMPLES = 10_000
MIN_SAMPLES = 100
MAX_SAMPLES = 1_000_000
MIN_EFFECTIVE_SAMPLES = 30
MAX_MODEL_WIDTH = 10_000
"""Numbers in one world: every component of every variable."""
MAX_NUMBERS = 20_000_000
"""Numbers in all the worlds of one query."""
MAX_ENUMERATED_WORLDS = 65_536
"""Past this, worlds are sampled."""
BATCH_NUMBERS = 1_000_000
"""Numbers in one run of the model, where work can be cut into batches."""
MAX_CANDIDATES = 40
MAX_ALTERNATIVES = 4096
MAX_INTERVENTIONS = 20_000
"""Settings that `likeliest_changes` compares."""
DEFAULT_SEARCH_WORLDS = 256
"""Sampled worlds in which causes are sought."""
MAX_SEARCH_CELLS = 4096
"""Enumerated worlds in which causes are sought."""
DEFAULT_BUDGET = 5_000_000
"""Pairs of a world and an intervention that a search may try."""
MAX_BUDGET = 100_000_000


def require_within(name: str, value: int, least: int, most: int) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}; got {value}")
