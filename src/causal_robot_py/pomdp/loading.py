"""Finding a problem by the name that a user gives it."""

import re
from pathlib import Path

from causal_robot_py.causal.loading import load_function
from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.confounded.grid_file import is_grid
from causal_robot_py.pomdp.confounded.scm import ConfoundedModel
from causal_robot_py.pomdp.confounded.transitions import TRANSITIONS
from causal_robot_py.pomdp.model import Model
from causal_robot_py.pomdp.pomdp_file import read_pomdp
from causal_robot_py.pomdp.problem import Problem
from causal_robot_py.pomdp.rock_sample import rock_sample
from causal_robot_py.pomdp.tag import tag


def load_problem(
    name: str, transitions: str = "interventional", steps: int | None = None
) -> Problem:
    """The model to plan on and the world to act in.

    load_problem("gridworld", "counterfactual")
    load_problem("rocksample:11,11")
    load_problem("hallway.pomdp")
    load_problem("my_robot/docking.py:model")  # This runs the file.

    `steps` replaces the horizon of a grid, or of a `.pomdp` file without a discount.
    """
    if transitions not in TRANSITIONS:
        raise InputError(f"no transitions {transitions!r}; there are {', '.join(TRANSITIONS)}")
    if is_grid(name):
        from causal_robot_py.pomdp.confounded.problem import grid_problem  # It may import torch.

        return grid_problem(name, transitions, steps)
    found = _load(name, steps)
    if isinstance(found, ConfoundedModel):
        return found.problem(transitions, steps)
    if transitions != "interventional":
        raise InputError(f"{name} has no confounder, so it has no {transitions} transitions")
    return found if isinstance(found, Problem) else Problem(found, found)


def _load(name: str, steps: int | None) -> Model | ConfoundedModel | Problem:
    if name == "tag":
        return tag()
    if sized := re.fullmatch(r"rocksample(?::([0-9]{1,9}),([0-9]{1,9}))?", name):
        return rock_sample(*(int(number) for number in sized.groups() if number))
    if name.lower().endswith(".pomdp"):
        return read_pomdp(Path(name).expanduser(), steps)
    if not re.fullmatch(r".+:[^\W\d]\w*", name):
        raise InputError(
            f"no model {name!r}; there are gridworld, rocksample, rocksample:SIZE,ROCKS, tag, "
            "a grid's YAML file, a .pomdp file, and file.py:function"
        )
    function = load_function(name)
    try:
        found = function()
    except Exception as error:
        reason = str(error).partition("\n")[0]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{name}: {kind}{reason}") from error
    if not isinstance(found, Model | ConfoundedModel | Problem):
        raise InputError(
            f"{name} must return a TabularModel, a GenerativeModel, a ConfoundedModel or "
            f"a Problem; got {type(found).__name__}"
        )
    return found
