"""How well chances of success fit what happened (Liang et al., VI-A)."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from causal_robot_py.trials.variable import UNSEEN, Array

METRICS = ("mean_error", "accuracy", "precision", "recall", "f1")
THRESHOLD = 0.5

_TAILS = (0.025, 0.975)
_RESAMPLES = 400


class Score(NamedTuple):
    """A value with its 95% interval. All are None where there is nothing to divide by."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return "-" if self.value is None else f"{self.value:.3f} ({self.low:.3f}-{self.high:.3f})"


class Scores(NamedTuple):
    """A success is a positive, and an unknown is counted as wrong."""

    mean_error: Score
    accuracy: Score
    precision: Score
    recall: Score
    f1: Score
    unknown: int

    def as_json(self) -> dict[str, object]:
        """The values by name, and their intervals apart."""
        scores: dict[str, Score] = {metric: getattr(self, metric) for metric in METRICS}
        values: dict[str, object] = {metric: score.value for metric, score in scores.items()}
        intervals = {metric: score[1:] for metric, score in scores.items()}
        return values | {"intervals": intervals, "unknown": self.unknown}


def score(chances: Array, succeeded: Array, settings: Array) -> Scores:
    """Each array has one entry a trial. `settings` numbers the settings of the causes."""
    unknown = np.isnan(chances)
    predicted = np.where(unknown, ~succeeded, chances > THRESHOLD)
    hits = int((predicted & succeeded).sum())
    # F1 is a rising function of this share, so its interval follows from that of the share.
    overlap = share(hits, int((predicted | succeeded).sum()))
    return Scores(
        mean_error(chances, succeeded, settings),
        accuracy=share(int((predicted == succeeded).sum()), len(succeeded)),
        precision=share(hits, int(predicted.sum())),
        recall=share(hits, int(succeeded.sum())),
        f1=Score(*(None if part is None else 2 * part / (1 + part) for part in overlap)),
        unknown=int(unknown.sum()),
    )


def share(count: int, total: int) -> Score:
    """With the credible interval that a uniform prior gives, widened to hold the share itself."""
    if not total:
        return Score()
    low, high = betaincinv(count + 1, total - count + 1, _TAILS).tolist()
    return Score(count / total, min(low, count / total), max(high, count / total))


def mean_error(chances: Array, succeeded: Array, settings: Array) -> Score:
    """Eq. 2, over the settings that both the model and the trials have seen."""
    known = ~np.isnan(chances) & (settings != UNSEEN)
    if not known.any():
        return Score()
    _, cells = np.unique(settings[known], return_inverse=True)
    errors = abs(np.bincount(cells, chances[known] - succeeded[known]) / np.bincount(cells))
    random = np.random.default_rng(0)
    means = [random.choice(errors, len(errors)).mean() for _ in range(_RESAMPLES)]
    return Score(float(errors.mean()), *np.quantile(means, _TAILS).tolist())
