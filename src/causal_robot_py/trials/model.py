"""What `learn` makes, and its file: BIF for other tools, with the rest in a closing comment."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import ValidationError

from causal_robot_py.core.data import Data, describe_invalid
from causal_robot_py.core.errors import InputError
from causal_robot_py.trials.network import Edge, Network
from causal_robot_py.trials.smooth import Smooth
from causal_robot_py.trials.variable import Variable

_MARK = "// causal_robot "
_LOADER = """\
from pathlib import Path

from causal_robot_py.trials.as_causal_model import pyro_program

model = pyro_program(Path(__file__).with_suffix(""))
"""
_BIF_WORDS = (
    "default",
    "discrete",
    "network",
    "probability",
    "property",
    "table",
    "type",
    "variable",
)


class _Stored(Data):
    format_version: Literal[1] = 1
    variables: list[Variable]
    parents: dict[str, tuple[str, ...]]
    counts: dict[str, list[int | float]]
    outcomes: tuple[str, ...]
    weak_edges: tuple[Edge, ...]
    smooth: Smooth | None


class Model(NamedTuple):
    """A network, and a smooth model of the same success if that predicts better."""

    network: Network
    weak_edges: tuple[Edge, ...] = ()
    """Found, but left out of the network: too few trials stand behind each setting of them."""
    smooth: Smooth | None = None

    def save(self, path: Path) -> None:
        """Write the model, and beside it a few lines of Python by which the nodes load it."""
        network = self.network
        stored = _Stored(
            variables=list(network.variables.values()),
            parents=dict(network.parents),
            counts={name: counts.ravel().tolist() for name, counts in network.counts.items()},
            outcomes=network.outcomes,
            weak_edges=self.weak_edges,
            smooth=self.smooth,
        )
        lines = [*_bif(network), _MARK + stored.model_dump_json(), ""]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines), "utf-8")
        path.with_name(f"{path.name}.py").write_text(_LOADER)

    @classmethod
    def load(cls, path: Path, *, predicting: bool = False) -> "Model":
        """Read a file that `save` wrote. One for `predicting` must have outcomes."""
        _, mark, text = path.read_bytes().rpartition(f"\n{_MARK}".encode())
        if not mark:
            raise InputError(f"{path} is not a model that `trials learn` wrote")
        try:
            stored = _Stored.model_validate_json(text)
            variables = {variable.name: variable for variable in stored.variables}
            counts = {
                name: np.reshape(
                    stored.counts[name],
                    [len(variables[member].labels) for member in (*stored.parents[name], name)],
                )
                for name in variables
            }
        except (ValueError, KeyError) as error:
            reason = describe_invalid(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{path} is damaged, or from a later release: {reason}") from error
        if predicting and not stored.outcomes:
            raise InputError(f"{path} predicts nothing; learn it again with --outcome NAME")
        network = Network(variables, stored.parents, counts, stored.outcomes)
        return cls(network, stored.weak_edges, stored.smooth)


def _bif(network: Network) -> Iterator[str]:
    names = dict(zip(network.variables, _words(network.variables), strict=True))
    labels = {name: _words(variable.labels) for name, variable in network.variables.items()}
    yield "network learned {\n}"
    for name, variable in network.variables.items():
        if variable.edges:
            yield f"// The bins' edges: {' '.join(f'{edge:.6g}' for edge in variable.edges)}"
        states = f"[ {len(labels[name])} ] {{ {', '.join(labels[name])} }}"
        yield f"variable {names[name]} {{\n  type discrete {states};\n}}"
    for name, parents in network.parents.items():
        given = f" | {', '.join(names[parent] for parent in parents)}" if parents else ""
        yield f"probability ( {names[name]}{given} ) {{"
        rows = network.counts[name].reshape(-1, len(labels[name])).tolist()
        for setting, row in zip(
            itertools.product(*(labels[p] for p in parents)), rows, strict=True
        ):
            total, opening = sum(row), f"({', '.join(setting)})" if parents else "table"
            chances = ", ".join(f"{n / total if total else 1 / len(row):.8f}" for n in row)
            yield f"  {opening} {chances};{'' if total else ' // unknown: never seen'}"
        yield "}"


def _words(texts: Iterable[str]) -> list[str]:
    """Names that every reader of BIF takes, and that differ."""
    words: list[str] = []
    for text in texts:
        word = re.sub(r"\W", "_", text, flags=re.ASCII)
        if not (word[:1].isalpha() or word.isdigit()) or word in _BIF_WORDS:
            word = f"v_{word}"
        words.append(f"v{len(words)}_{word}" if word in words else word)
    return words
