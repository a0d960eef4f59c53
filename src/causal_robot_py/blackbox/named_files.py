"""The files that a node's settings name. A log keeps them, since they may be edited later."""

import hashlib
import importlib.util
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from causal_robot_py.blackbox.own_events import FileUsed
from causal_robot_py.files.robot import load_robot, profile_path
from causal_robot_py.files.settings import Settings

MAX_BYTES = 1_000_000
"""Of a larger file, only the hash is kept."""


def named_files(settings: Settings, sections: Collection[str]) -> Iterator[FileUsed]:
    """Those of the given sections. One that cannot be read is for the node to refuse."""
    for setting, path in _paths(settings, sections):
        if path.is_file():
            content, text = path.read_bytes(), None
            with suppress(UnicodeDecodeError):
                text = content.decode() if len(content) <= MAX_BYTES else None
            digest = hashlib.sha256(content).hexdigest()
            yield FileUsed(setting=setting, path=str(path.resolve()), sha256=digest, text=text)


def _paths(settings: Settings, sections: Collection[str]) -> Iterator[tuple[str, Path]]:
    if "robot" in sections:
        yield "robot", profile_path(settings.robot)
        yield "robot", load_robot(settings.robot).urdf
    if "model" in sections and (source := settings.model.rpartition(":")[0]):
        if not source.endswith(".py"):
            with suppress(Exception):  # Finding a module runs its packages, which may raise.
                source = getattr(importlib.util.find_spec(source), "origin", None) or ""
        yield "model", Path(source).expanduser()
