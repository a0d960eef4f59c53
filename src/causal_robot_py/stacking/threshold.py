"""The threshold on P(stable) that best tells standing from falling (thesis 5.6.1.2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from causal_robot_py.core.errors import InputError


class ThresholdFit(NamedTuple):
    """A threshold and its scores on the towers that chose it. A tower that stands is a positive."""

    threshold: float
    auc: float
    accuracy: float
    precision: float
    recall: float
    f1: float
    false_positive_rate: float


def fit_threshold(p_stable: ArrayLike, stood: ArrayLike) -> ThresholdFit:
    """The point of the ROC curve with the largest Youden index; of equals, the most cautious.

    fit_threshold([0.1, 0.6, 0.9], [False, True, True]).threshold       # 0.35
    """
    labels = np.asarray(stood, dtype=bool)
    standing, fallen = int(labels.sum()), int((~labels).sum())
    if not standing or not fallen:
        raise InputError(
            f"a threshold needs towers of both kinds; {standing} stood and {fallen} fell"
        )
    negated, group = np.unique(np.negative(p_stable), return_inverse=True)
    hits, false_alarms = (np.bincount(group, kind).cumsum() for kind in (labels, ~labels))
    recall, false_rate = hits / standing, false_alarms / fallen
    auc = np.diff(false_rate, prepend=0) @ (recall + np.append(0, recall[:-1])) / 2
    best = int((hits * fallen - false_alarms * standing).argmax())
    return ThresholdFit(
        # Halfway to the next score down, so that no tower sits on the threshold.
        threshold=float(abs(negated[best : best + 2].mean())),
        auc=float(auc),
        accuracy=float((hits[best] + fallen - false_alarms[best]) / len(labels)),
        precision=float(hits[best] / (hits[best] + false_alarms[best])),
        recall=float(recall[best]),
        f1=float(2 * hits[best] / (standing + hits[best] + false_alarms[best])),
        false_positive_rate=float(false_rate[best]),
    )
