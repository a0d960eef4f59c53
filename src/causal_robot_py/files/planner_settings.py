"""The settings under `planner`."""

from causal_robot_py.core.data import Data


class PlannerSettings(Data):
    """What the `plan` action plans on."""

    model: str = "gridworld"
    """gridworld, rocksample, tag, a grid's YAML file, a .pomdp file, or file.py:function."""
