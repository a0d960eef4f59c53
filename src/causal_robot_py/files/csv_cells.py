"""From the text of a CSV file to its header and its columns of cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from causal_robot_py.core.errors import InputError

NUMBER = re.compile(r"(?P<digits>[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(?P<unit>[a-z°]*)")

_SEPARATORS = (",", ";", "\t", "|", " ")
_PREVIEW_ROWS = 100
_PREVIEW_CHARACTERS = 1_000_000
_HEADING = re.compile(r"(.+?) ?(?:\((.+)\)|\[(.+)\]|[_/ ](mm|cm|m|deg|rad))", re.IGNORECASE)

Row = tuple[int, list[str]]
"""A line number, and the cells."""


class CsvCells:
    """What lies under the header, without empty rows, comments and repeats of the header."""

    def __init__(self, path: Path, text: str, required: Sequence[str]) -> None:
        self._path, self._text = path, text
        self._separator, (self._start, self.header) = self._find_header(required)

    def columns(self) -> pa.Table:
        """As text, and at least as many as there are headings."""
        # Arrow is twenty times faster, but takes neither uneven rows nor spaces before a quote.
        if self._separator == " " or ('"' in self._text and ' "' in self._text):
            return self._row_by_row()
        try:
            return self._at_once()
        except pa.ArrowInvalid:
            return self._row_by_row()

    def line(self, row: int) -> int:
        """The file's line on which a row ends. Rows count from 0."""
        return next(itertools.islice(self._body(), row, None))[0]

    def _at_once(self) -> pa.Table:
        names = [str(place) for place in range(len(self.header))]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(self._text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=self._start, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self._separator, newlines_in_values='"' in self._text
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
        named = next(place for place, cell in enumerate(self.header) if cell.strip())
        signs = pa.array(["", self.header[named].strip()])
        suspect = pc.or_(
            pc.is_in(pc.utf8_trim_whitespace(table[named]), signs),
            pc.starts_with(pc.utf8_ltrim_whitespace(table[0]), "# "),
        )
        keep = ~np.asarray(suspect)
        for row, cells in zip(
            np.flatnonzero(~keep), table.filter(suspect).to_pylist(), strict=True
        ):
            bare = [cell.lstrip(" ") for cell in cells.values()]
            keep[row] = _has_content(bare) and bare != self.header
        return table if keep.all() else table.filter(keep)

    def _row_by_row(self) -> pa.Table:
        width = len(self.header)
        flat: list[str] = []
        for _, cells in self._body():
            flat += cells[:width]
            flat += [""] * (width - len(cells))
            # One more column holds the number of cells, where a row has too many.
            flat.append(str(len(cells)) if "".join(cells[width:]).strip() else "")
        columns = (pa.array(flat[place :: width + 1], pa.string()) for place in range(width + 1))
        return pa.table({str(place): column for place, column in enumerate(columns)})

    def _body(self) -> Iterator[Row]:
        for line, cells in self._rows(self._text, self._separator):
            if line > self._start and cells != self.header:
                yield line, cells

    def _rows(self, text: str, separator: str) -> Iterator[Row]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if _has_content(cells):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"{self._path} is not a CSV file: {error}") from error

    def _find_header(self, required: Sequence[str]) -> tuple[str, Row]:
        opening = self._text[:_PREVIEW_CHARACTERS]
        previews = {
            separator: list(itertools.islice(self._rows(opening, separator), _PREVIEW_ROWS))
            for separator in _SEPARATORS
        }
        wanted = set(map(name_key, required))
        for separator, rows in previews.items():
            for row in rows:
                if wanted and wanted <= {name_key(split_heading(cell)[0]) for cell in row[1]}:
                    return separator, row
        guesses = [(_full_row(rows), separator) for separator, rows in previews.items() if rows]
        if not guesses:
            raise InputError(f"{self._path} is empty")
        (_, header), separator = max(guesses, key=lambda guess: guess[0][0])
        return separator, header


def split_heading(cell: str) -> tuple[str, str]:
    """The name and the unit."""
    name = " ".join(cell.split())
    match = _HEADING.fullmatch(name[:200])
    if not match:
        return name, ""
    return match[1], next(filter(None, match.groups()[1:])).strip()


def name_key(name: str) -> str:
    """What two spellings of a name have in common."""
    return re.sub(r"[\s_#]", "", name.lower())


def plain(cell: str) -> str:
    """As `NUMBER` expects it."""
    return cell.strip().lower().replace("\N{MINUS SIGN}", "-")


def _has_content(cells: Sequence[str]) -> bool:
    return bool("".join(cells).strip()) and not cells[0].startswith("# ")


def _full_row(rows: Sequence[Row]) -> tuple[int, Row]:
    """The first row of names as wide as most rows are, and how many rows bear it out."""
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width))
    header = next(row for row, width in zip(rows, widths, strict=True) if width >= usual)
    named = not all(NUMBER.fullmatch(plain(cell)) for cell in header[1][1:-1] or header[1])
    alike = max(counts[usual], sum(len(cells) == len(header[1]) for _, cells in rows))
    return named * (usual > 1) * (alike + (header is rows[0])), header
