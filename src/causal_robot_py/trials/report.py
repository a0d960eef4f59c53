"""A folder with one web page, each plot as SVG and PDF, and all numbers as CSV."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from causal_robot_py.files.spreadsheet import as_text

Row = Mapping[str, object]

_PLOT_STYLE: Any = {
    "text.parse_math": False,  # A user's name with a dollar sign in it is no formula.
    "svg.hashsalt": "causal_robot",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "font.size": 9,
}
_PAGE_STYLE = (
    "body{font:15px/1.5 sans-serif;max-width:72em;margin:2em auto;padding:0 1em}img{max-width:100%}"
    "table{border-collapse:collapse}td,th{padding:.2em .7em;border-bottom:1px solid #ccc;"
    "text-align:left;font-variant-numeric:tabular-nums}"
)


class Report:
    """Sections appear in the order in which they are added. All text is escaped here."""

    def __init__(self, folder: Path, title: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._parts = [
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
            f"<style>{_PAGE_STYLE}</style><h1>{escape(title)}</h1>"
        ]

    def text(self, paragraph: str) -> None:
        """Add a paragraph."""
        self._parts.append(f"<p>{escape(paragraph)}</p>")

    def table(
        self, name: str, heading: str, shown: Sequence[Row], numbers: Sequence[Row] | None = None
    ) -> None:
        """Add a table. Its CSV holds `numbers`, or else what is shown."""
        self._section(name, heading, shown if numbers is None else numbers, ["csv"])
        lines = [("th", row.keys()) for row in shown[:1]] + [("td", row.values()) for row in shown]
        rows = ("".join(f"<{t}>{escape(_shown(c))}</{t}>" for c in cells) for t, cells in lines)
        self._parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")

    def picture(self, name: str, heading: str, svg: str, numbers: Sequence[Row]) -> None:
        """Add a picture that is drawn already."""
        (self._folder / f"{name}.svg").write_text(svg, "utf-8")
        self._section(name, heading, numbers, ["svg", "csv"])

    @contextmanager
    def plot(
        self, name: str, heading: str, numbers: Sequence[Row], panels: int, across: int = 3
    ) -> Iterator[list[Any]]:
        """Add a plot of `numbers`, which the caller draws on these axes."""
        across = min(across, panels)
        down = -(-panels // across)
        with matplotlib.rc_context(_PLOT_STYLE):
            figure = Figure(figsize=(3.5 * across, 2.9 * down), layout="constrained")
            yield [figure.add_subplot(down, across, place + 1) for place in range(panels)]
            for kind in ("svg", "pdf"):
                figure.savefig(self._folder / f"{name}.{kind}")
        self._section(name, heading, numbers, ["svg", "pdf", "csv"])

    def save(self) -> Path:
        """Write the page."""
        page = self._folder / "index.html"
        page.write_text("\n".join([*self._parts, "</html>\n"]), "utf-8")
        return page

    def _section(self, name: str, heading: str, numbers: Sequence[Row], kinds: list[str]) -> None:
        with (self._folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            lines: list[list[object]] = [[*row] for row in numbers[:1]]
            lines += [[*row.values()] for row in numbers]
            csv.writer(file).writerows(map(as_text, cells) for cells in lines)
        links = " ".join(f'<a href="{name}.{kind}">{kind.upper()}</a>' for kind in kinds)
        image = f'<img src="{name}.svg" alt="{escape(heading)}">' if "svg" in kinds else ""
        self._parts.append(f"<h2>{escape(heading)}</h2><p>{links}</p>{image}")


def _shown(cell: object) -> str:
    return "-" if cell is None else f"{cell:.3g}" if isinstance(cell, float) else str(cell)
