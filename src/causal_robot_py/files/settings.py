"""Every setting of the suite. The nodes' ROS parameters are these, with dotted names."""

import difflib
import operator
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, ValidationError, model_validator

from causal_robot_py.core.data import Data, describe_invalid
from causal_robot_py.core.decision import DecisionRule, Policy
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Vector2, Vector3
from causal_robot_py.core.scene import BlockSet
from causal_robot_py.core.table import Table
from causal_robot_py.files.blackbox_settings import BlackboxSettings
from causal_robot_py.files.calibration import Calibration
from causal_robot_py.files.planner_settings import PlannerSettings
from causal_robot_py.files.sim_settings import SimSettings
from causal_robot_py.files.yaml_file import read_yaml

_DEEPEST = 5

Timeout = Annotated[float, Field(ge=0.05, le=5.0)]


class MotionSettings(Data):
    """How the arm moves."""

    planner: Literal["move_group", "moveit_py", "builtin"] = "move_group"
    """The robot's running move_group, a moveit_py of our own, or the built-in planner."""
    speed: Annotated[float, Field(ge=0.01, le=1.0)] = 0.15
    """The fraction of each joint's top speed that the arm may use."""
    clearance: Annotated[float, Field(ge=0.0, le=0.03)] = 0.015
    """How far free motions keep from the table and the blocks, in metres."""
    release_height: Annotated[float, Field(ge=0.001, le=0.05)] = 0.002
    """How far above its target a block is let go, in metres."""
    workspace_min: Vector2 = (-0.9, -1.0)
    """No part of the robot goes below this x and y, in the robot's frame."""
    workspace_max: Vector3 = (1.3, 1.0, 1.9)
    """No part of the robot goes beyond this x, y and z."""
    obstacles: Annotated[tuple[float, ...], Field(max_length=600)] = ()
    """Boxes to keep clear of, six numbers each: the centre's x, y and z, then the three sides."""

    @model_validator(mode="after")
    def _boxes_are_boxes(self) -> "MotionSettings":
        sides = [side for i, side in enumerate(self.obstacles) if i % 6 >= 3]
        if len(self.obstacles) % 6 or min(sides, default=1) <= 0:
            raise ValueError("each of the obstacles takes a centre and three positive sides")
        if min(map(operator.sub, self.workspace_max, (*self.workspace_min, 0))) <= 0:
            raise ValueError("workspace_max must lie beyond workspace_min, and above the floor")
        return self


class SafetySettings(Data):
    """When the arm may move, and when it must stop."""

    dry_run: bool = False
    """Show each motion on the markers topic, and make none."""
    step: bool = False
    """Wait before each stage until a person calls the next_stage service."""
    require_run_stop: bool = True
    """Refuse to move unless something publishes the profile's run-stop topic."""
    joint_state_timeout: Timeout = 0.25
    """The arm stops when no new joint state has come for this many seconds."""
    heartbeat_timeout: Timeout = 0.5
    """The arm stops when the task node has been silent for this many seconds."""


class ReleaseSettings(Data):
    """The look before a block is let go."""

    look: Literal["correct", "record", "skip"] = "correct"
    """Measure the held block and correct it, only record where it is, or skip the look."""
    tolerance: Annotated[float, Field(ge=0.0005, le=0.05)] = 0.005
    """A held block that is further than this from its aim is corrected, in metres."""
    corrections: Annotated[int, Field(ge=1, le=10)] = 4
    """After this many, the block is let go if it is likely enough to stand, or else put back."""


class Settings(Data):
    """All settings, with their defaults."""

    robot: str = "tiago"
    """The name of a built-in robot profile, or the path of a profile."""
    table: Table = Table()
    blocks: BlockSet = BlockSet()
    calibration: Calibration = Calibration()
    noise: Noise = Noise()
    rule: DecisionRule = DecisionRule()
    policy: Policy = "greedy"
    """How a placement is chosen: greedy (most likely to stand), despot (plans ahead) or centre."""
    model: str = ""
    """A causal model of your own, as module:function or file.py:function."""
    planner: PlannerSettings = PlannerSettings()
    release: ReleaseSettings = ReleaseSettings()
    motion: MotionSettings = MotionSettings()
    safety: SafetySettings = SafetySettings()
    blackbox: BlackboxSettings = BlackboxSettings()
    sim: SimSettings = SimSettings()

    @model_validator(mode="after")
    def _calibration_is_this_robots(self) -> "Settings":
        calibrated = self.calibration.robot
        if calibrated and Path(calibrated).stem != Path(self.robot).stem:
            raise ValueError(f"the calibration is for {calibrated}, and the robot is {self.robot}")
        return self

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> "Settings":
        """The defaults, overridden by dotted names such as `table.height`."""
        defaults = cls().parameters()
        for name, value in parameters.items():
            if name not in defaults:
                close = difflib.get_close_matches(name, defaults, n=1)
                hint = f"; did you mean {close[0]}?" if close else ""
                raise InputError(f"there is no setting {name}{hint}")
            if isinstance(value, bool) and not isinstance(defaults[name], bool):
                raise InputError(f"{name} is not a switch, and cannot be {value}")
        nested: dict[str, Any] = {}
        for name, value in {**defaults, **parameters}.items():
            *sections, key = name.split(".")
            level = nested
            for section in sections:
                level = level.setdefault(section, {})
            level[key] = value
        try:
            return cls.model_validate(nested)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from error

    def parameters(self) -> dict[str, Any]:
        """Each setting by its dotted name, as a value that ROS can carry."""
        return dict(_flatten(self.model_dump(mode="json")))


def describe_settings(model: type[Data] = Settings, prefix: str = "") -> dict[str, str]:
    """What each setting means, by its dotted name."""
    descriptions: dict[str, str] = {}
    for name, field in model.model_fields.items():
        if isinstance(field.default, Data):
            descriptions |= describe_settings(type(field.default), f"{prefix}{name}.")
        else:
            descriptions[prefix + name] = field.description or ""
    return descriptions


def read_parameters(path: Path) -> dict[str, Any]:
    """The dotted names that a file sets. It is a ROS parameter file for `/**`, or plain YAML."""
    parameters: dict[str, Any] = {}
    for name, value in _flatten(read_yaml(path)):
        node, marker, setting = name.rpartition(".ros__parameters.")
        if marker and node != "/**":
            raise InputError(f"{path}: the nodes share their settings; put them under /**")
        if setting in parameters:
            raise InputError(f"{path}: {setting} is set twice")
        parameters[setting] = value
    try:
        # A calibration's file names its robot, and leaves choosing that robot to others.
        robot = parameters.get("calibration.robot") or Settings().robot
        Settings.from_parameters({"robot": robot} | parameters)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return parameters


def write_parameters(path: Path, parameters: Mapping[str, Any]) -> None:
    """Save dotted names as a new ROS parameter file."""
    with path.open("x", encoding="utf-8") as file:
        yaml.safe_dump(
            {"/**": {"ros__parameters": dict(parameters)}}, file, default_flow_style=None
        )


def _flatten(nested: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in nested.items():
        if isinstance(value, Mapping) and prefix.count(".") < _DEEPEST:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
