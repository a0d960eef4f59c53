"""Printing results."""

import json
from collections.abc import Mapping


def print_result(result: Mapping[str, object], text: str, *, as_json: bool) -> None:
    """Write `result` for a program, or `text` for a person, to standard output."""
    print(json.dumps(result, allow_nan=False) if as_json else text)
