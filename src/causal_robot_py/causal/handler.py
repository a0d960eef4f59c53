"""Running a Pyro function once for a whole batch of worlds."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample

from causal_robot_py.causal.variable import Array, Values
from causal_robot_py.core.errors import CausalRobotError, InputError

# Pyro keeps one stack of handlers for all threads.
_PYRO_LOCK = threading.RLock()


class _Finished(BaseException):
    """The rest of the model is not needed."""


class Handler(Messenger):
    """Gives each site the value that `resolve` returns, with one row a world."""

    def __init__(self, last: str | None = None) -> None:
        super().__init__()
        self.values: Values = {}
        self._last = last

    def resolve(self, name: str, site: Any) -> Array:
        """The value of one site."""
        raise NotImplementedError

    def hand_over(self, name: str, value: Array) -> torch.Tensor:
        """The model's own copy, which it may change in place."""
        return torch.from_numpy(np.array(value, order="C"))

    def execute(self, function: Callable[[], object]) -> Values:
        """Run the model, up to the last site needed."""
        try:
            with _PYRO_LOCK, torch.no_grad(), self:
                function()
        except _Finished:
            pass
        except CausalRobotError:
            raise
        except Exception as error:
            where = f"after {next(reversed(self.values))!r}" if self.values else "at its start"
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"the model failed {where}, run on a batch with one row a world: "
                f"{type(error).__name__}: {reason}"
            ) from error
        return self.values

    def _pyro_sample(self, msg: Any) -> None:
        if site_is_subsample(msg):
            return
        name = msg["name"]
        self.values[name] = self.resolve(name, msg)
        if name == self._last:
            raise _Finished
        msg.update(value=self.hand_over(name, self.values[name]), done=True, stop=True)
