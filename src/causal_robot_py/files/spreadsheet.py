"""Writing cells that a spreadsheet will open."""


def as_text(cell: object) -> object:
    """The cell, marked as text if it would otherwise run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith((*"=+-@\t\r\n",))
    return f"'{cell}" if is_formula else cell
