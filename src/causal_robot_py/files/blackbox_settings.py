"""The settings under `blackbox`."""

from typing import Annotated

from pydantic import Field

from causal_robot_py.core.data import Data


class BlackboxSettings(Data):
    """What is recorded, where, and in whose name."""

    folder: str = "~/.ros/causal_robot"
    """Each run makes a new bag in this folder."""
    name: Annotated[str, Field(pattern=r"^([^/.][^/]*)?$", max_length=100)] = ""
    """The bag's name; by default the date and time. A name that is taken gets a number."""
    robot_name: str = ""
    """Which robot this is, such as its serial number; by default the computer's name."""
    operator: str = ""
    """Who runs it; by default the login name."""
    key: str = ""
    """The private key's file, made on first use; by default ~/.config/causal_robot/signing.key."""
    topics: Annotated[tuple[str, ...], Field(max_length=200)] = ()
    """More topics to record."""
    video_rate: Annotated[float, Field(ge=0.0, le=60.0)] = 5.0
    """Camera frames a second to record while the arm moves; 0 for none."""
    split_megabytes: Annotated[float, Field(ge=0.01, le=100_000.0)] = 200.0
    """A file of the bag is closed at this size, and the next begun."""
    reserve_gigabytes: Annotated[float, Field(ge=0.0)] = 1.0
    """No placement starts with less than this free on the disk."""
    keep_gigabytes: Annotated[float, Field(ge=0.0)] = 0.0
    """Beyond this total, the oldest bags in the folder are deleted; 0 deletes nothing."""
