"""A table with one row a trial, as the values of a network's variables."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.csv_cells import NUMBER, name_key, plain
from causal_robot_py.files.table import METRES, MISSING, RADIANS, as_flag, read_table, value_key
from causal_robot_py.trials import cubes
from causal_robot_py.trials.variable import UNSEEN, Array, Column, Variable

MAX_LABELS = 50

_SAMPLE = 1000
_CUBE_NAMES = {name_key(name): name for name in (*cubes.COLUMNS, *cubes.RECORD_KEEPING)}
_CUBE_LENGTHS = (
    ((*cubes.OFFSETS, *map(cubes.landed, cubes.OFFSETS)), 0.15, 8.0),
    (tuple(map(cubes.commanded, cubes.OFFSETS)), 0.15, 8.0),
    (cubes.DROPS, 0.15, 15.0),
    (tuple(map(cubes.commanded, cubes.DROPS)), 0.15, 15.0),
)
"""Columns that share a unit, the most that they could be in metres, and in centimetres."""


class TrialTable:
    """Any table, less the trials that were voided. `notes` says what was assumed in reading it.

    values = TrialTable(path).values(network.variables)
    """

    def __init__(self, path: Path, required: Sequence[str] = ()) -> None:
        self.path, self.cells = path, read_table(path, required)
        self.notes: list[str] = []
        self.of_cubes = all(name in self.cells for name in cubes.OFFSETS)
        if self.of_cubes and "review" in self.cells:
            voided = np.array([text.lower() == "voided" for text in self.cells.texts("review")])
            if voided.all():
                raise InputError(f"every trial in {path} was voided")
            if voided.any():
                self.note(f"voided trials are left out: {voided.sum()}")
                self.cells = self.cells.only(~voided)

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def note(self, text: str) -> None:
        """Add to `notes`, once."""
        if text not in self.notes:
            self.notes.append(text)

    def name(self, written: str) -> str:
        """The one spelling that a column goes by."""
        self.cells.unit(written)
        own = next(name for name in self.cells.names if name_key(name) == name_key(written))
        return _CUBE_NAMES.get(name_key(own), own) if self.of_cubes else own

    def columns(self, outcomes: Sequence[str], ignored: Sequence[str]) -> list[Column]:
        """Those that can be learned from, in an order that does not depend on the file's."""
        columns, skipped = [], {*ignored, *(cubes.RECORD_KEEPING if self.of_cubes else ())}
        for name in sorted(map(self.name, self.cells.names), key=name_key):
            if name in skipped:
                continue
            column = self._flags(name) if name in outcomes else self._column(name)
            if isinstance(column, str):
                self.note(f"{name} is left out, as it {column}")
            else:
                columns.append(column)
        return columns

    def values(self, variables: Iterable[Variable]) -> dict[str, Array]:
        """The columns of variables that were learned before."""
        return {variable.name: self._values(variable) for variable in variables}

    def lengths(self, name: str) -> Array:
        """A length of the two-cube task in metres, with NaN where it was not measured."""
        if name not in self._cube_lengths:
            self.cells.unit(name)
        return self._cube_lengths[name]

    def numbers(self, name: str) -> tuple[Array, str]:
        """A column and its unit. Lengths come in metres, and angles in radians."""
        if name in self._cube_lengths:
            return self._measured(name), "m"
        first = NUMBER.fullmatch(plain(self.cells.first_texts(name, 1)[0]))
        unit = self.cells.unit(name) or (first["unit"] if first else "")
        if unit.lower() in METRES:
            return self.cells.lengths(name), "m"
        if unit.lower() in RADIANS:
            return self.cells.numbers(name, RADIANS), "rad"
        return self.cells.numbers(name, {unit.lower(): 1.0} if unit else METRES), unit

    def _column(self, name: str) -> Column | str:
        """The column, or why it is of no use."""
        if name in self._cube_lengths:
            return self._numbers(name)
        sample = [*map(plain, self.cells.first_texts(name, _SAMPLE))]
        written = [text for text in sample if text not in MISSING]
        if 2 * sample.count("") > len(sample):
            return "is mostly empty"
        is_flag = None not in map(as_flag, written)
        if not is_flag and 2 * sum(bool(NUMBER.fullmatch(t)) for t in written) > len(written):
            return self._numbers(name)
        labels, codes = self.cells.categories(name)
        if (
            is_flag
            and written
            and all(as_flag(t) is not None or t.lower() in MISSING for t in labels)
        ):
            flags = self._flags(name)
            return flags if np.ptp(flags.values) else "never changes"
        if is_flag and any(text[0].isdigit() for text in written):
            return self._numbers(name)
        if len(labels) == 1:
            return "never changes"
        if len(labels) > MAX_LABELS or len(labels) == len(self):
            return f"holds {len(labels):,} different texts"
        self._require_filled(name, labels, codes)
        ordered = sorted(labels, key=value_key)
        return Column(name, np.array([*map(ordered.index, labels)], np.int8)[codes], (*ordered,))

    def _numbers(self, name: str) -> Column | str:
        values, unit = self.numbers(name)
        if not np.ptp(values):
            return "never changes"
        if not unit and len(values) > 10 and values[0] in (0, 1) and (np.diff(values) == 1).all():
            return "counts the rows"
        return Column(name, values, unit=unit)

    def _flags(self, name: str) -> Column:
        flags = self.cells.flags(name)
        spelled = {as_flag(text): text for text in self.cells.first_texts(name, _SAMPLE)}
        labels = (spelled.get(False, "false"), spelled.get(True, "true"))
        return Column(name, flags.astype(np.int8), labels, flag=True)

    def _values(self, variable: Variable) -> Array:
        name = variable.name
        if variable.flag:
            return self.cells.flags(name).astype(np.int8)
        if not variable.edges:
            labels, codes = self.cells.categories(name)
            self._require_filled(name, labels, codes)
            places = {value_key(label): place for place, label in enumerate(variable.labels)}
            return np.array([places.get(value_key(t), UNSEEN) for t in labels], np.int8)[codes]
        values, unit = self.numbers(name)
        if unit and variable.unit and unit.lower() != variable.unit.lower():
            raise InputError(
                f"{self.path}: {name} is in {unit}, and the model's in {variable.unit}"
            )
        low, high = variable.edges[0], variable.edges[-1]
        far = abs(values) > 5 * max(abs(low), abs(high))
        if not unit and far.mean() > 0.5:
            row = int(far.argmax())
            raise self.cells.fault(
                row,
                f"{name} = {values[row]:g}, and the model learned from {low:.3g} to {high:.3g}; "
                f"if the unit differs, head the column like '{name} (cm)'",
            )
        return values

    def _require_filled(self, name: str, labels: list[str], codes: Array) -> None:
        if "" in labels:
            raise self.cells.fault(int((codes == labels.index("")).argmax()), f"{name} is empty")

    def _measured(self, name: str) -> Array:
        """A cube that was never released, or not seen, is taken to be where it was aimed."""
        values, told = self._cube_lengths[name], self._cube_lengths.get(cubes.commanded(name))
        if told is not None and (gaps := np.isnan(values)).any():
            self.note(
                f"{name} is the commanded value in {gaps.sum()} trials that did not measure it"
            )
            values = np.where(gaps, told, values)
        if np.isnan(values).any():
            self.cells.lengths(name)  # Names the line.
        return values

    @cached_property
    def _cube_lengths(self) -> dict[str, Array]:
        """The paper's tables are in centimetres without saying so, as the cubes' size shows."""
        lengths: dict[str, Array] = {}
        for names, most_metres, most_centimetres in _CUBE_LENGTHS if self.of_cubes else ():
            lengths |= {n: self.cells.lengths(n, gaps=True) for n in names if n in self.cells}
            bare = [name for name in names if name in lengths and not self.cells.unit(name)]
            if not any((abs(lengths[name]) > most_metres).any() for name in bare):
                continue
            sizes = np.nan_to_num(abs(np.array([lengths[name] for name in bare])))
            if np.median(sizes[sizes > 0]) < most_metres or sizes.max() > most_centimetres:
                column, row = np.unravel_index(sizes.argmax(), sizes.shape)
                name = bare[column]
                reason = f"is too far for metres; head the columns like '{name} (mm)'"
                raise self.cells.fault(int(row), f"{name} = {lengths[name][row]:g} {reason}")
            lengths |= {name: lengths[name] * METRES["cm"] for name in bare}
            self.note(f"{', '.join(bare)} are read as centimetres, being too large for metres")
        return lengths
