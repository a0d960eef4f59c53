"""The result of one check."""

from typing import NamedTuple


class Finding(NamedTuple):
    """What was found and, if something is wrong, what to do about it."""

    check: str
    ok: bool
    detail: str
    fix: str = ""


def passed(check: str, detail: str) -> Finding:
    """All is well."""
    return Finding(check, True, detail)


def failed(check: str, detail: str, fix: str) -> Finding:
    """Something needs fixing."""
    return Finding(check, False, detail, fix)
