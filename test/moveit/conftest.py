import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

STAND_INS = Path(__file__).parent / "stand_ins"
DRIVERS = "causal_robot_py.ros.moveit"


@pytest.fixture
def stand_ins(monkeypatch, tmp_path):
    """Stand-ins for `moveit_py` and, only where it is absent, for `moveit_msgs`."""
    folder = tmp_path / "stand_ins"
    folder.mkdir()
    for name in ("moveit", "scripted_moveit.py", *["moveit_msgs"] * (not find_spec("moveit_msgs"))):
        (folder / name).symlink_to(STAND_INS / name)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    before = set(sys.modules)
    yield folder
    for name in sys.modules.keys() - before:
        from_here = str(getattr(sys.modules[name], "__file__", "")).startswith(str(folder))
        if from_here or name.startswith(f"{DRIVERS}."):
            del sys.modules[name]
            vars(sys.modules[DRIVERS]).pop(name.rpartition(".")[2], None)
