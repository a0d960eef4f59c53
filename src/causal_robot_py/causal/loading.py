"""Finding a user's model by name."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from causal_robot_py.core.errors import InputError

if TYPE_CHECKING:
    from causal_robot_py.causal.model import CausalModel


def load_model(name: str) -> "CausalModel":
    """The model that a name points to. Loading runs that code, as any import does.

    load_model("my_robot.models:pouring")
    load_model("examples/pouring.py:model")
    """
    from causal_robot_py.causal.model import CausalModel  # Brings in torch.

    return CausalModel(load_function(name))


def load_function(name: str) -> Callable[[], object]:
    """The function named "package.module:function" or "file.py:function"."""
    source, _, attribute = name.rpartition(":")
    if not source or not attribute:
        raise InputError(
            f"a model is named 'package.module:function' or 'file.py:function'; got {name!r}"
        )
    try:
        module = _run_file(source) if source.endswith(".py") else importlib.import_module(source)
    except Exception as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"cannot load {source}: {type(error).__name__}: {reason}") from error
    function = getattr(module, attribute, None)
    if not callable(function):
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise InputError(
            f"{source} has no function {attribute!r}; it has {', '.join(own) or 'none'}"
        )
    return cast("Callable[[], object]", function)


def _run_file(source: str) -> ModuleType:
    path = Path(source).expanduser().resolve()
    # Registered, as dataclasses and Numba require, under a name that shadows no real module.
    spec = importlib.util.spec_from_file_location(f"_causal_model_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
