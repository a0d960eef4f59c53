"""The cubes' faces as a PDF, to print at true size and stick on. Lengths here are millimetres."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path as Outline

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.perception.dictionaries import cell_patterns

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
_INCH = 25.4
_RULER = 150
_LEFT, _RIGHT, _TOP, _BOTTOM = 22.0, 10.0, 8.0, 25.0  # Printers leave a rim; the rulers come next.
_GAP = 6.0


class Sticker(NamedTuple):
    """One face of a cube."""

    block: int
    marker: int
    side: float
    marker_side: float


def write_sheets(path: Path, cubes: BlockSet, count: int, paper: str = "a4") -> int:
    """Write every marked face of blocks 0 to `count - 1`, and return the number of pages.

    write_sheets(Path("markers.pdf"), BlockSet(), count=6, paper="letter")
    """
    if paper.lower() not in PAPERS:
        raise InputError(f"unknown paper {paper!r}; the papers are {', '.join(PAPERS)}")
    width, height = PAPERS[paper.lower()]
    pages = list(_lay_out(_stickers(cubes, count), width, height))
    with style.context("default"), PdfPages(path) as pdf:  # A user's style could crop the page.
        for page in pages:
            figure = Figure((width / _INCH, height / _INCH))
            axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
            axes.set_axis_off()
            for sticker, x, y in page:
                _draw_sticker(axes, sticker, x, y, cubes.dictionary)
            _draw_rulers(axes, height)
            pdf.savefig(figure)
    return len(pages)


def _stickers(cubes: BlockSet, count: int) -> list[Sticker]:
    ids, needed = len(cell_patterns(cubes.dictionary)), max(cubes.markers_of(count - 1)) + 1
    if needed > ids:
        raise InputError(f"{count} blocks need {needed} ids, and {cubes.dictionary} has {ids}")
    return [
        Sticker(block, marker, 1000 * cubes.size_of(block), 1000 * cubes.marker_size_of(block))
        for block in range(count)
        for marker in cubes.markers_of(block)
    ]


def _lay_out(
    stickers: Sequence[Sticker], width: float, height: float
) -> Iterator[list[tuple[Sticker, float, float]]]:
    """Each page's stickers with their top left corners, in rows."""
    page: list[tuple[Sticker, float, float]] = []
    x, y, row_end, room = _LEFT, _TOP, _TOP, width - _LEFT - _RIGHT
    for sticker in stickers:
        if sticker.side > room:
            raise InputError(f"a {sticker.side:g} mm face does not fit; the page holds {room:g} mm")
        if x + sticker.side > width - _RIGHT:
            x, y = _LEFT, row_end
        if y + sticker.side + _GAP > height - _BOTTOM:
            yield page
            page, x, y, row_end = [], _LEFT, _TOP, _TOP
        page.append((sticker, x, y))
        x, row_end = x + sticker.side + _GAP, max(row_end, y + sticker.side + _GAP)
    yield page


def _draw_sticker(axes: Axes, sticker: Sticker, x: float, y: float, dictionary: str) -> None:
    pattern, side = cell_patterns(dictionary)[sticker.marker], sticker.side
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    cells = (np.argwhere(~pattern)[:, None, ::-1] + square) * sticker.marker_side / len(pattern)
    # One shape, since a printer leaves hairlines between shapes that touch.
    ink = Outline.make_compound_path_from_polys(cells + (x, y) + (side - sticker.marker_side) / 2)
    axes.add_patch(PathPatch(ink, facecolor="black", linewidth=0, snap=False))
    axes.add_patch(Rectangle((x, y), side, side, fill=False, color="0.7", linewidth=0.3))
    label = f"block {sticker.block}, marker {sticker.marker}"
    axes.text(x, y + side + 1, label, fontsize=min(7, side / 4), va="top")


def _draw_rulers(axes: Axes, height: float) -> None:
    """One each way, since a printer's paper feed and its head err separately."""
    base, marks = height - _BOTTOM + 2, np.arange(_RULER + 1)
    lengths = 1.5 + (marks % 5 == 0) + (marks % 10 == 0)
    axes.vlines(_LEFT + marks, base, base + lengths, color="black", linewidth=0.3)
    axes.hlines(_TOP + 2 + marks, _LEFT - 5 - lengths, _LEFT - 5, color="black", linewidth=0.3)
    for mark in range(0, _RULER + 1, 10):
        axes.text(_LEFT + mark, base + 4.5, str(mark), fontsize=6, ha="center", va="top")
        axes.text(_LEFT - 9.5, _TOP + 2 + mark, str(mark), fontsize=6, ha="right", va="center")
    advice = (
        f"Print at 100% on matt paper. Both rulers must measure {_RULER} mm, to within 0.5 mm.\n"
        "Cut along the grey lines, and stick each square in the middle of a face, any way up."
    )
    axes.text(_LEFT, base + 9, advice, fontsize=8, va="top")
