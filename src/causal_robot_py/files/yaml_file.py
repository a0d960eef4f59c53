"""Reading a YAML file of keys and values."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from causal_robot_py.core.errors import InputError

MAX_BYTES = 1_000_000


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's mapping. A key given twice is an error, where PyYAML would drop one value."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{line}: {getattr(error, 'problem', error)}") from error
    if content is not None and not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and values, such as 'robot: tiago'")
    return content or {}
