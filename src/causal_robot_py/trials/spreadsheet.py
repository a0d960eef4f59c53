"""Writing cells that a spreadsheet will open."""


def as_text(cell: object) -> object:
    """The cell, marked as text if it would otherwise run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith((*"=+-@\t\r",)) else cell
