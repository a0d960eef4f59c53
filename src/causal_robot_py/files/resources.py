"""Files that ship with the package."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parents[1]


def resource_folder(name: Literal["config", "msg"]) -> Path:
    """A top-level folder of the repository, which an install copies into the package."""
    installed = _PACKAGE / name
    return installed if installed.is_dir() else _PACKAGE.parents[1] / name
