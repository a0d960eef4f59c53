"""Reading a table as a lab saves it. Every command that takes a table reads it here."""

import csv
import io
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.errors import InputError

MAX_BYTES = 300_000_000

_SEPARATORS = (",", ";", "\t", "|", " ")
_PREVIEW_ROWS = 100
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_RADIANS = {"rad": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180, "°": math.pi / 180}
_FLAGS = dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y", "t"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "0,0", "false", "no", "n", "f"], False)
_MISSING = {"", "-", "na", "n/a", "nan", "null", "none"}
_HEADING = re.compile(r"(.+?) ?(?:\((.+)\)|\[(.+)\]|[_/ ](mm|cm|m|deg|rad))")
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*([a-z°]*)")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")

Row = tuple[int, list[str]]
"""A line number, and the cells."""


class CsvTable:
    """Columns of text, which are asked for by name and by what they should hold.

        table = read_table(path, required=["x0", "stable"])
        table.lengths("x0"), table.flags("stable")

    A name matches whatever its case, spaces and underscores, and without its unit: "X_0 (cm)".
    """

    def __init__(self, path: Path, header: Sequence[str], rows: Sequence[Row]) -> None:
        self.path = path
        self._headings = [_split_heading(cell) for cell in header]
        self.names = [name for name, _ in self._headings if name]
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, name: str) -> bool:
        return _key(name) in map(_key, self.names)

    def fault(self, row: int, reason: str) -> InputError:
        """An error that names the file's line. Rows count from 0."""
        return InputError(f"{self.path}, line {self._rows[row][0]}: {reason}")

    def texts(self, name: str) -> list[str]:
        """The cells as they are written, less the spaces around them."""
        place = self._place(name)
        texts = [cells[place].strip() if place < len(cells) else "" for _, cells in self._rows]
        for row, text in enumerate(texts):
            if "\ufffd" in text:
                raise self.fault(row, f"{name} is not UTF-8 text; save the file as CSV UTF-8")
        return texts

    def flags(self, name: str) -> NDArray[np.bool_]:
        """A column of TRUE, 1 or yes, and their opposites."""
        texts = self.texts(name)
        flags = [_FLAGS.get(text.lower()) for text in texts]
        if None in flags:
            row = flags.index(None)
            raise self.fault(row, f"{name} must be true or false; got {texts[row]!r:.40}")
        return np.array(flags, dtype=bool)

    def lengths(self, name: str, *, gaps: bool = False) -> NDArray[np.float64]:
        """In metres, which is also what a column without a unit holds."""
        return self.numbers(name, _METRES, gaps=gaps)

    def angles(self, name: str, *, gaps: bool = False) -> NDArray[np.float64]:
        """In radians, which is also what a column without a unit holds."""
        angles = self.numbers(name, _RADIANS, gaps=gaps)
        if not self._headings[self._place(name)][1]:
            for row in np.flatnonzero(abs(angles) > math.tau + 0.01).tolist():
                reason = f"is more than a turn in radians; for degrees, head it '{name} (deg)'"
                raise self.fault(row, f"{name} = {angles[row]:g} {reason}")
        return angles

    def numbers(
        self, name: str, units: Mapping[str, float] | None = None, *, gaps: bool = False
    ) -> NDArray[np.float64]:
        """Finite numbers, scaled by any of `units`. With `gaps`, an empty cell is NaN."""
        heading_unit = self._headings[self._place(name)][1] if units else ""
        scales = {"": 1.0, **(units or {})}
        if heading_unit not in scales:
            known = ", ".join(units or ())
            raise InputError(f"{self.path}: {name} is in {heading_unit!r:.20}; use one of {known}")
        values = np.full(len(self), np.nan)
        for row, text in enumerate(self.texts(name)):
            plain = text.lower().replace("\N{MINUS SIGN}", "-")
            if gaps and plain in _MISSING:
                continue
            match = _NUMBER.fullmatch(plain)
            if not match or match[2] not in scales:
                raise self.fault(row, f"{name} must be a number; got {text!r:.40}")
            if (mark := _MAYBE_THOUSANDS.fullmatch(match[1])) and mark[1] != self._decimal_mark:
                reason = "could be a decimal or thousands; write it with another number of digits"
                raise self.fault(row, f"{name} = {text} {reason}")
            values[row] = float(match[1].replace(",", ".")) * scales[match[2] or heading_unit]
            if math.isinf(values[row]):
                raise self.fault(row, f"{name} must be finite; got {text!r:.40}")
        return values

    @cached_property
    def _decimal_mark(self) -> str:
        """A comma, if any cell has one that cannot be a separator of thousands."""
        cells = (cell.strip() for _, cells in self._rows for cell in cells if "," in cell)
        proofs = (_NUMBER.fullmatch(cell) for cell in cells)
        return "," if any(p and not _MAYBE_THOUSANDS.fullmatch(p[1]) for p in proofs) else "."

    def _place(self, name: str) -> int:
        places = [i for i, (each, _) in enumerate(self._headings) if _key(each) == _key(name)]
        if len(places) != 1:
            problem = f"{len(places)} columns named" if places else "no column"
            known = ", ".join(self.names)
            raise InputError(f"{self.path} has {problem} {name}; its columns are {known:.300}")
        return places[0]


def read_table(path: Path, required: Sequence[str] = ()) -> CsvTable:
    """A CSV file with any usual separator. Titles, empty rows and a total are skipped.

    The header is the first row that names all of `required`, or else the first full row.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8")
    try:
        separator, (start, header) = _find_header(path, text, required)
        rows = [
            (line, cells)
            for line, cells in _rows(text, separator)
            if line > start and cells != header
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}") from error
    if rows and rows[-1][1][0].strip().lower() in ("total", "totals"):
        rows.pop()
    if rows and _is_units(rows[0][1]):
        units = itertools.chain(
            (cell.strip(" -()[]") for cell in rows.pop(0)[1]), [""] * len(header)
        )
        header = [
            f"{name} ({unit})" if unit else name for name, unit in zip(header, units, strict=False)
        ]
    table = CsvTable(path, header, rows)
    for name in required:
        table.texts(name)
    if not rows:
        raise InputError(f"{path} has a header and no rows")
    for row, (_, cells) in enumerate(rows):
        if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
            raise table.fault(row, f"there are {len(cells)} cells under {len(header)} headings")
    return table


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if "".join(cells).strip() and not cells[0].startswith("# "):
            yield reader.line_num, cells


def _is_units(cells: Sequence[str]) -> bool:
    units = [unit for cell in cells if (unit := cell.strip(" -()[]").lower())]
    return len(cells) > 1 and bool(units) and all(u in _METRES or u in _RADIANS for u in units)


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, Row]:
    previews = {
        separator: list(itertools.islice(_rows(text[:1_000_000], separator), _PREVIEW_ROWS))
        for separator in _SEPARATORS
    }
    wanted = set(map(_key, required))
    for separator, rows in previews.items():
        for row in rows:
            if wanted and wanted <= {_key(_split_heading(cell)[0]) for cell in row[1]}:
                return separator, row
    guesses = [(_full_row(rows), separator) for separator, rows in previews.items() if rows]
    if not guesses:
        raise InputError(f"{path} is empty")
    (_, header), separator = max(guesses, key=lambda guess: guess[0][0])
    return separator, header


def _full_row(rows: Sequence[Row]) -> tuple[int, Row]:
    """The first row of names as wide as most rows are, and how many rows bear it out."""
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width))
    header = next(row for row, width in zip(rows, widths, strict=True) if width >= usual)
    named = not all(_NUMBER.fullmatch(cell.strip()) for cell in header[1][1:-1] or header[1])
    return named * (usual > 1) * (counts[usual] + (header is rows[0])), header


def _split_heading(cell: str) -> tuple[str, str]:
    """The name and the unit."""
    name = " ".join(cell.split())
    match = _HEADING.fullmatch(name[:200].lower())
    if not match:
        return name, ""
    return name[: len(match[1])], next(filter(None, match.groups()[1:])).strip()


def _key(name: str) -> str:
    return re.sub(r"[\s_#]", "", name.lower())
