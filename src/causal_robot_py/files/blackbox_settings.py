"""The settings under `blackbox`."""

from causal_robot_py.core.data import Data


class BlackboxSettings(Data):
    """Where the record goes."""

    folder: str = "~/.ros/causal_robot"
    """Each run makes a new bag in this folder."""
    name: str = ""
    """The bag's name, which must be new; by default the date and time."""
