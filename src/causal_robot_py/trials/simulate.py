"""A table of simulated trials: seeded, resumable, and the same on any number of workers."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from scipy.special import ndtr, ndtri

from causal_robot_py.core.data import Data
from causal_robot_py.core.errors import CausalRobotError, ErrorCode, InputError
from causal_robot_py.core.noise import Gaussian
from causal_robot_py.trials.cubes import COLOURS, COLUMNS, DROP, OFFSET, CutNormal
from causal_robot_py.trials.extra import needing_extra

MAX_TRIALS = 3_000_000
"""What a table has room for."""

_BATCH = 500
_CONNECT_SECONDS = 10


class Recipe(Data):
    """All that decides the rows. It is kept beside the table, so that a run can be resumed."""

    format_version: Literal[1] = 1
    source: Literal["simulation"] = "simulation"
    seed: int = 0
    noise: Gaussian = Gaussian()
    """Where a cube is let go, less the offset that is recorded."""


def simulate(
    out: Path,
    count: int,
    recipe: Recipe,
    *,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> int:
    """Bring the table to `count` rows, and return how many it had.

        simulate(Path("trials.csv"), 100_000, Recipe(seed=1))

    The work runs on `jobs` cores, by default all, or on the Dask cluster at `scheduler`.
    """
    if not 1 <= count <= MAX_TRIALS:
        raise InputError(f"the count must be from 1 to {MAX_TRIALS:,}; got {count:,}")
    with needing_extra():
        import joblib

    with _workers(scheduler):
        kept = _begin_or_resume(out, count, recipe)
        batches = [range(at, min(at + _BATCH, count)) for at in range(kept, count, _BATCH)]
        jobs = min(joblib.effective_n_jobs(jobs), max(1, len(batches))) if not scheduler else -1
        parallel = joblib.Parallel(jobs, return_as="generator", batch_size=1)
        texts = parallel(joblib.delayed(_rows)(batch, recipe) for batch in batches)
        progress(kept)
        with out.open("a", newline="") as file:
            for batch, text in zip(batches, texts, strict=True):
                print(text, end="", file=file, flush=True)
                progress(batch.stop)
    return kept


def recipe_of(table: Path) -> Recipe | None:
    """How the table was simulated, if `simulate` wrote it."""
    try:
        return Recipe.model_validate_json(_recipe_path(table).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def draw(trials: range, recipe: Recipe) -> tuple[NDArray[np.float64], ...]:
    """By trial and cube: the release as it is recorded, as it happens, and a uniform for colour."""
    # Each trial owns three counts of the generator, which are twelve numbers.
    bits = np.random.Philox(key=recipe.seed).advance(3 * trials.start)
    uniform = np.random.Generator(bits).random((len(trials), 2, 6))
    recorded = np.dstack([_cut(OFFSET, uniform[..., :2]), _cut(DROP, uniform[..., 2])]).round(6)
    actual = recorded.copy()
    actual[..., :2] += recipe.noise.bias + recipe.noise.sigma * ndtri(uniform[..., 3:5])
    return recorded, actual, uniform[..., 5]


def _cut(normal: CutNormal, uniform: NDArray[np.float64]) -> NDArray[np.float64]:
    low, high = ndtr((np.array([normal.low, normal.high]) - normal.mean) / normal.sigma)
    return np.asarray(normal.mean + normal.sigma * ndtri(low + (high - low) * uniform))


def _rows(trials: range, recipe: Recipe) -> str:
    from causal_robot_py.trials.drop import Drops  # PyBullet prints as it loads.

    drops, lines = Drops(), []
    for recorded, actual, colours in zip(*(a.tolist() for a in draw(trials, recipe)), strict=True):
        cubes = (
            f"{x:.6f},{y:.6f},{gap:.6f},{COLOURS[int(colour * len(COLOURS))]},{stood:d}"
            for (x, y, gap), colour, stood in zip(
                recorded, colours, drops.trial(actual), strict=True
            )
        )
        lines.append(",".join(cubes) + "\n")
    return "".join(lines)


def _recipe_path(table: Path) -> Path:
    return table.with_name(f"{table.name}.json")


def _begin_or_resume(out: Path, count: int, recipe: Recipe) -> int:
    written = out.read_bytes() if out.exists() else b""
    if not written:
        out.parent.mkdir(parents=True, exist_ok=True)
        _recipe_path(out).write_text(recipe.model_dump_json() + "\n")
        out.write_text(",".join(COLUMNS) + "\n", newline="")
        return 0
    if (before := recipe_of(out)) != recipe:
        made = f"has seed {before.seed} and noise {before.noise}" if before else "is another table"
        raise InputError(f"{out} exists and {made}, so it cannot be resumed; choose another --out")
    kept = written.count(b"\n") - 1
    if kept > count:
        raise InputError(f"{out} already holds {kept:,} trials, and {count:,} were asked for")
    with out.open("r+b") as file:
        file.truncate(written.rfind(b"\n") + 1)  # A run that was killed may leave half a row.
    return kept


@contextlib.contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    with needing_extra():
        import joblib
        from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        message = f"no Dask scheduler answers at {scheduler}: {error}"
        raise CausalRobotError(message, ErrorCode.NOT_READY) from error
    with client, joblib.parallel_config(backend="dask"):
        yield
