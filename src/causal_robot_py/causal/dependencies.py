"""Which variables each tensor was computed from."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

_EXITS = {"numpy", "__array__", "__dlpack__", "tolist"}


def _arrays(item: object) -> Iterator[Any]:
    if isinstance(item, torch.Tensor | np.ndarray):
        yield item
    elif isinstance(item, list | tuple):
        for part in item:
            yield from _arrays(part)


class Dependencies(TorchFunctionMode):
    """Follows values through torch, and errs only towards too many sources.

    NumPy cannot be followed, so what comes from there depends on all that ever went there.
    """

    def __init__(self) -> None:
        super().__init__()
        self.reads: set[str] | None = None
        """While set, it gathers the sources of what leaves torch, which is then not let loose."""
        self._loose: frozenset[str] = frozenset()
        self._sources: dict[int, frozenset[str]] = {}
        self._variables: set[int] = set()
        self._kept: list[torch.Tensor] = []  # So that no address is used twice.

    def declare(self, name: str, tensor: torch.Tensor) -> None:
        """Make `tensor` the value of a variable."""
        self._variables.add(self._address(tensor))
        self._sources[self._address(tensor)] = frozenset([name])

    def _address(self, tensor: torch.Tensor) -> int:
        """Views share their storage, and so their sources."""
        self._kept.append(tensor)
        return tensor.untyped_storage().data_ptr()

    def _of(self, array: Any) -> frozenset[str]:
        if isinstance(array, np.ndarray):
            return self._loose
        return self._sources.get(self._address(array), self._loose)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        name = getattr(func, "__name__", "")
        if name in _EXITS:
            self._leave(args[0])
            return result
        outputs = list(_arrays(args[0] if name == "__setitem__" else result))
        if outputs:
            inputs = list(_arrays([*args, *kwargs.values()]))
            sources = frozenset().union(*map(self._of, inputs))
            if name in ("tensor", "as_tensor") and isinstance(next(iter(args), None), list):
                sources |= self._loose
            # A broadcast returns views of its inputs, which gain nothing from each other.
            if name != "broadcast_tensors":
                self._sources.update(dict.fromkeys(map(self._address, outputs), sources))
        return result

    def _leave(self, tensor: torch.Tensor) -> None:
        if self.reads is not None:
            self.reads |= self._of(tensor)
            return
        self._loose |= self._of(tensor)
        if self._address(tensor) not in self._variables:
            self._sources.pop(self._address(tensor), None)  # It may be a buffer for NumPy to fill.
