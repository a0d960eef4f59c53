"""A model of success with no bins: a small neural network on the numbers themselves."""

import warnings
from collections.abc import Sequence

import numpy as np

from causal_robot_py.core.data import Data
from causal_robot_py.trials.extra import needing_extra
from causal_robot_py.trials.network import settings
from causal_robot_py.trials.variable import Array, Column, Values, Variable

_WIDTHS = (48, 48)
_BATCH = 128
_MOST_STEPS = 40_000
_FINEST_GRID = 8
_RARE = 0.002
"""The share of trials like the training ones that the grid may leave unknown."""
_ROWS_AT_ONCE = 50_000


class Layer(Data):
    """By input and output."""

    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...]


class Smooth(Data):
    """It answers only within those cells of a coarse grid that held a training trial.

    Smooth.fit(columns, succeeded, seed=0).chances(values)
    """

    inputs: tuple[Variable, ...]
    """Their bins are the grid."""
    seen: tuple[int, ...]
    means: tuple[float, ...]
    spreads: tuple[float, ...]
    layers: tuple[Layer, ...]

    @classmethod
    def fit(cls, columns: Sequence[Column], succeeded: Array, seed: int) -> "Smooth":
        """Maximise the likelihood, with a step that shrinks."""
        with needing_extra():
            from sklearn.exceptions import ConvergenceWarning
            from sklearn.neural_network import MLPClassifier

        values = {column.name: column.values for column in columns}
        for bins in range(_FINEST_GRID, 0, -1):
            inputs = [column.variable(bins) for column in columns]
            seen, counts = np.unique(_cells(inputs, values), return_counts=True)
            if (counts == 1).sum() <= _RARE * len(succeeded):
                break
        features = _features(inputs, values)
        means, spreads = features.mean(axis=0), features.std(axis=0).clip(min=1e-12)
        scaled = ((features - means) / spreads).astype(np.float32)
        epochs = int(np.clip(_MOST_STEPS * _BATCH / len(scaled) / 3, 1, 60))
        net = MLPClassifier(
            _WIDTHS,
            alpha=20 / len(scaled),
            batch_size=min(_BATCH, len(scaled)),
            max_iter=epochs,
            n_iter_no_change=3 * epochs,
            random_state=seed,
            warm_start=True,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            for step in (0.01, 0.002, 0.0003):
                net.set_params(learning_rate_init=step).fit(scaled, succeeded)
        layers = [
            Layer(weights=weights.tolist(), biases=biases.tolist())
            for weights, biases in zip(net.coefs_, net.intercepts_, strict=True)
        ]
        return cls(
            inputs=tuple(inputs),
            seen=seen.tolist(),
            means=means.tolist(),
            spreads=spreads.tolist(),
            layers=tuple(layers),
        )

    def chances(self, values: Values) -> Array:
        """P(success) for each row, and NaN where it is unknown."""
        known = np.isin(_cells(self.inputs, values), self.seen)
        return np.where(known, (1 + np.tanh(self.log_odds(values) / 2)) / 2, np.nan)

    def log_odds(self, values: Values) -> Array:
        """Of success, known or not."""
        scaled = (_features(self.inputs, values) - self.means) / self.spreads
        *hidden, last = ((np.array(layer.weights), layer.biases) for layer in self.layers)
        found = []
        for start in range(0, len(scaled), _ROWS_AT_ONCE):
            signal = scaled[start : start + _ROWS_AT_ONCE]
            for weights, biases in hidden:
                signal = np.maximum(signal @ weights + biases, 0)
            found.append(signal @ last[0] + last[1])
        return np.concatenate(found)[:, 0]

    def adjusted(self, shifts: Array, sharpness: float, lift: float) -> "Smooth":
        """With each number read as `shifts` spreads larger, and the log odds scaled and raised."""
        moves = np.zeros(len(self.means))
        moves[: len(shifts)] = shifts
        *hidden, last = self.layers
        last = Layer(
            weights=(sharpness * np.array(last.weights)).tolist(),
            biases=(sharpness * last.biases[0] + lift,),
        )
        means = tuple((self.means - moves * self.spreads).tolist())
        return self.model_copy(update={"means": means, "layers": (*hidden, last)})


def _cells(inputs: Sequence[Variable], values: Values) -> Array:
    states = {variable.name: variable.states(values[variable.name]) for variable in inputs}
    return settings(inputs, states, len(values[inputs[0].name]))


def _features(inputs: Sequence[Variable], values: Values) -> Array:
    """The numbers, and after them a 0 or 1 for each label."""
    numbers = [values[variable.name] for variable in inputs if variable.edges]
    labels = [values[v.name] == place for v in inputs if not v.edges for place in v.centres]
    return np.column_stack(numbers + labels)
