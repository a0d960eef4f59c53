"""Reading a table as a lab saves it. Every command that takes a table reads it here."""

import contextlib
import copy
import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.csv_cells import NUMBER, CsvCells, name_key, split_heading

MAX_BYTES = 300_000_000

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
RADIANS = {"rad": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180, "°": math.pi / 180}
MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")

_FLAGS = dict.fromkeys(["true", "yes", "y", "t"], True)
_FLAGS |= dict.fromkeys(["false", "no", "n", "f"], False)
_MAYBE_THOUSANDS = r"[+-]?[1-9]\d{{0,2}}{mark}\d{{3}}"


class CsvTable:
    """Columns of text, which are asked for by name and by what they should hold.

        table = read_table(path, required=["x0", "stable"])
        table.lengths("x0"), table.flags("stable")

    A name matches whatever its case, spaces and underscores, and without its unit: "X_0 (cm)".
    """

    def __init__(
        self, path: Path, header: Sequence[str], columns: pa.Table, line: Callable[[int], int]
    ) -> None:
        self.path = path
        self._headings = [split_heading(cell) for cell in header]
        self.names = [name for name, _ in self._headings if name]
        self._columns, self._line = columns, line

    def __len__(self) -> int:
        return len(self._columns)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.names)

    def fault(self, row: int, reason: str) -> InputError:
        """An error that names the file's line. Rows count from 0."""
        return InputError(f"{self.path}, line {self._line(row)}: {reason}")

    def only(self, rows: NDArray[np.bool_]) -> "CsvTable":
        """The table of those rows."""
        kept, table = np.flatnonzero(rows), copy.copy(self)
        table._columns = self._columns.take(kept)
        table._line = lambda row: self._line(int(kept[row]))
        return table

    def unit(self, name: str) -> str:
        """The unit in the column's heading, as it is written, or nothing."""
        return self._headings[self._place(name)][1]

    def first_texts(self, name: str, count: int) -> list[str]:
        """The first cells, from which to tell what a column holds."""
        return [text.strip() for text in self._columns[self._place(name)][:count].to_pylist()]

    def texts(self, name: str) -> list[str]:
        """The cells as they are written, less the spaces around them."""
        spellings, codes = self._spellings(name)
        return [spellings[code] for code in codes.tolist()]

    def categories(self, name: str) -> tuple[list[str], NDArray[np.int32]]:
        """The values as they first appear, and each row's place among them. "Red" is "RED"."""
        spellings, codes = self._spellings(name)
        keys = [value_key(spelling) for spelling in spellings]
        labels: dict[str, str] = {}
        for key, spelling in zip(keys, spellings, strict=True):
            labels.setdefault(key, spelling)
        places = {key: place for place, key in enumerate(labels)}
        return list(labels.values()), np.array([places[key] for key in keys], np.int32)[codes]

    def flags(self, name: str) -> NDArray[np.bool_]:
        """A column of TRUE, 1 or yes, and their opposites."""
        labels, codes = self.categories(name)
        for code, label in enumerate(labels):
            if as_flag(label) is None:
                reason = f"{name} must be true or false; got {label!r:.40}"
                raise self.fault(_first(codes == code), reason)
        return np.array([*map(as_flag, labels)], dtype=bool)[codes]

    def lengths(self, name: str, *, gaps: bool = False) -> NDArray[np.float64]:
        """In metres, which is also what a column without a unit holds."""
        return self.numbers(name, METRES, gaps=gaps)

    def angles(self, name: str, *, gaps: bool = False) -> NDArray[np.float64]:
        """In radians, which is also what a column without a unit holds."""
        angles = self.numbers(name, RADIANS, gaps=gaps)
        if not self.unit(name):
            for row in np.flatnonzero(abs(angles) > math.tau + 0.01).tolist():
                reason = f"is more than a turn in radians; for degrees, head it '{name} (deg)'"
                raise self.fault(row, f"{name} = {angles[row]:g} {reason}")
        return angles

    def numbers(
        self, name: str, units: Mapping[str, float] | None = None, *, gaps: bool = False
    ) -> NDArray[np.float64]:
        """Finite numbers, scaled by any of `units`. With `gaps`, an empty cell is NaN."""
        unit = self.unit(name).lower() if units else ""
        if unit and unit not in (units or {}):
            known = ", ".join(units or ())
            raise InputError(f"{self.path}: {name} is in {unit!r:.20}; use one of {known}")
        scales = {**(units or {}), "": (units or {}).get(unit, 1.0)}
        if self._decimal_mark == ".":
            with contextlib.suppress(pa.ArrowInvalid):
                values = np.asarray(self._columns[self._place(name)].cast(pa.float64()), np.float64)
                if np.isfinite(values).all():
                    return values * scales[""]
        return self._written_numbers(name, scales, gaps)

    def _written_numbers(
        self, name: str, scales: Mapping[str, float], gaps: bool
    ) -> NDArray[np.float64]:
        """Those with decimal commas, units or gaps."""
        cells = self._cells(name)
        plain = pc.replace_substring(pc.utf8_lower(cells), "\N{MINUS SIGN}", "-")
        digits, units = pc.extract_regex(plain, f"^{NUMBER.pattern}$").flatten()
        scale = pc.take(list(scales.values()), pc.index_in(units, pa.array(scales.keys())))
        bare = pc.replace_substring(digits, ",", ".").cast(pa.float64())
        values = np.array(pc.multiply(bare, scale), dtype=np.float64)
        wrong = np.isnan(values) & ~(gaps & np.asarray(pc.is_in(plain, pa.array(MISSING))))
        other_mark = "," if self._decimal_mark == "." else r"\."
        doubtful = _matches(digits, _MAYBE_THOUSANDS.format(mark=other_mark))
        for row in np.flatnonzero(wrong | doubtful | np.isinf(values))[:1].tolist():
            text = cells[row].as_py()
            if doubtful[row] and not wrong[row]:
                reason = "could be a decimal or thousands; write it with another number of digits"
                raise self.fault(row, f"{name} = {text} {reason}")
            expected = "a number" if wrong[row] else "finite"
            raise self.fault(row, f"{name} must be {expected}; got {text!r:.40}")
        return values

    @cached_property
    def _decimal_mark(self) -> str:
        """A comma, if any cell has one that cannot be a separator of thousands."""
        thousands = _MAYBE_THOUSANDS.format(mark=",") + r"\s*[a-z°]*"
        for chunk in (chunk for column in self._columns.columns for chunk in column.chunks):
            # Looking through the bytes is far quicker than looking through the cells.
            if b"," in bytes(chunk.buffers()[2] or b""):
                cells = pc.utf8_trim_whitespace(chunk.filter(pc.match_substring(chunk, ",")))
                if (_matches(cells, NUMBER.pattern) & ~_matches(cells, thousands)).any():
                    return ","
        return "."

    def _spellings(self, name: str) -> tuple[list[str], NDArray[np.int32]]:
        encoded = pc.dictionary_encode(self._cells(name)).combine_chunks()
        spellings, codes = encoded.dictionary.to_pylist(), np.asarray(encoded.indices)
        for code, spelling in enumerate(spellings):
            if "\ufffd" in spelling:
                reason = f"{name} is not UTF-8 text; save the file as CSV UTF-8"
                raise self.fault(_first(codes == code), reason)
        return spellings, codes

    def _cells(self, name: str) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self._columns[self._place(name)])

    def _place(self, name: str) -> int:
        keys = [name_key(each) for each, _ in self._headings]
        count = keys.count(name_key(name))
        if count != 1:
            problem = f"{count} columns named" if count else "no column"
            known = ", ".join(self.names)
            raise InputError(f"{self.path} has {problem} {name}; its columns are {known:.300}")
        return keys.index(name_key(name))


def read_table(path: Path, required: Sequence[str] = ()) -> CsvTable:
    """A CSV file with any usual separator. Titles, empty rows and a total are skipped.

    The header is the first row that names all of `required`, or else the first full row.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8")
    cells = CsvCells(path, text, required)
    header, columns, first = cells.header, cells.columns(), 0
    if len(columns) and columns[0][-1].as_py().strip().lower() in ("total", "totals"):
        columns = columns[:-1]
    if len(columns) and (units := _units([column[0].as_py() for column in columns.columns])):
        header = [f"{n} ({unit})" if unit else n for n, unit in zip(header, units, strict=False)]
        columns, first = columns[1:], 1
    table = CsvTable(path, header, columns, lambda row: cells.line(first + row))
    for name in required:
        table.unit(name)
    if not len(table):
        raise InputError(f"{path} has a header and no rows")
    for excess in columns.columns[len(header) :]:
        for row in np.flatnonzero(pc.not_equal(excess, "")).tolist():
            raise table.fault(row, f"there are {excess[row]} cells under {len(header)} headings")
    return table


def as_flag(text: str) -> bool | None:
    """True for TRUE, yes or any spelling of 1, False for their opposites, and otherwise None."""
    number = NUMBER.fullmatch(text := text.lower())
    if number and not number["unit"]:
        return {1.0: True, 0.0: False}.get(float(number["digits"].replace(",", ".")))
    return _FLAGS.get(text)


def value_key(text: str) -> str:
    """What two spellings of a value have in common."""
    return unicodedata.normalize("NFKC", text).casefold()


def _units(cells: Sequence[str]) -> list[str]:
    """Each cell's unit, if the row holds nothing else."""
    units = [cell.strip(" -()[]") for cell in cells]
    known = all(unit.lower() in METRES | RADIANS for unit in units if unit)
    return units if len(units) > 1 and known else []


def _matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


def _first(rows: NDArray[np.bool_]) -> int:
    return int(rows.argmax())
