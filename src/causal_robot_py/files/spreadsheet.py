"""Writing cells that a spreadsheet will open."""

_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_text(cell: object) -> object:
    """The cell, marked as text if it would otherwise run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if is_formula else cell
