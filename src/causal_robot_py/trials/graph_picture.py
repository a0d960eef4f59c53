"""A model's graph as SVG, causes on the left. Graphviz is not needed."""

from html import escape

from causal_robot_py.trials.model import Model
from causal_robot_py.trials.structure import causes_first

_ROW = 44
_BOX_HEIGHT = 26
_GAP = 90
_LETTER = 8.5
_ARROW = (
    '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" '
    'orient="auto"><path d="M0 0L8 4L0 8z" fill="#444"/></marker>'
)


def graph_svg(model: Model) -> str:
    """Outcomes are shaded, and weak edges dashed."""
    edges = [*model.network.edges, *model.weak_edges]
    places = _places(model)
    box = _LETTER * max(map(len, places)) + 16
    at = {name: (10 + x * (box + _GAP), _ROW * (y + 0.5)) for name, (x, y) in places.items()}
    width, height = max(x for x, _ in at.values()) + box + 10, max(y for _, y in at.values()) + 22
    parts = []
    for cause, effect in edges:
        arriving = sorted((at[a][1], a) for a, b in edges if b == effect)
        fan = (arriving.index((at[cause][1], cause)) + 0.5) / len(arriving) - 0.5
        (x0, y0), (x1, y1) = at[cause], (at[effect][0], at[effect][1] + fan * _BOX_HEIGHT)
        curve = f"M{x0 + box} {y0}H{x1 - _GAP}C{x1 - _GAP / 2} {y0} {x1 - _GAP / 2} {y1} {x1} {y1}"
        dashes = ' stroke-dasharray="5 4"' if (cause, effect) in model.weak_edges else ""
        parts.append(
            f'<path d="{curve}" fill="none" stroke="#444"{dashes} marker-end="url(#arrow)"/>'
        )
    for name, (x, y) in at.items():
        fill = "#cfe3f5" if name in model.network.outcomes else "white"
        text = escape("".join(letter for letter in name if letter.isprintable()))
        parts.append(
            f'<rect x="{x}" y="{y - _BOX_HEIGHT / 2}" width="{box}" height="{_BOX_HEIGHT}" rx="8" '
            f'fill="{fill}" stroke="#444"/><text x="{x + box / 2}" y="{y + 5}">{text}</text>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="14" '
        f'text-anchor="middle">{_ARROW}<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _places(model: Model) -> dict[str, tuple[int, int]]:
    """A column and a row for each variable. Its row stays clear until its last edge has left."""
    edges = [*model.network.edges, *model.weak_edges]
    order = causes_first(model.network.variables, edges)
    columns: dict[str, int] = {}
    for name in order:
        columns[name] = max((columns[a] + 1 for a, b in edges if b == name), default=0)
    reach = {n: max((columns[b] for a, b in edges if a == n), default=0) for n in order}
    rows: dict[str, int] = {}
    free_from = [0] * len(order)
    for name in sorted(order, key=lambda name: (columns[name], not reach[name], -reach[name])):
        above = [rows[a] for a, b in edges if b == name]
        wanted = sum(above) / len(above) if above else 0
        free = (row for row, column in enumerate(free_from) if column <= columns[name])
        rows[name] = min(free, key=lambda row: abs(row - wanted))
        free_from[rows[name]] = max(reach[name], columns[name] + 1)
    return {name: (columns[name], rows[name]) for name in order}
