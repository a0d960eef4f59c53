"""Finding what is wrong with the settings before any node starts."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from causal_robot_py.bringup.nodes import SIM_DEFAULTS
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings, read_parameters
from causal_robot_py.motion.grasps import grasps
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.sim.layout import scatter_blocks


def checked_settings(
    params_file: Path | None, options: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> Settings:
    """`defaults`, then the file, then each of `options` that is not None.

    The option `calibration` names a second file, whose measurements override the first.
    """
    from_file = read_parameters(params_file) if params_file else {}
    given = {name: value for name, value in options.items() if value is not None}
    if calibration := given.pop("calibration", None):
        from_file |= _read_calibration(Path(calibration).expanduser())
    settings = Settings.from_parameters({**(defaults or {}), **from_file, **given})
    gripper = load_robot(settings.robot).gripper
    side = min((settings.blocks.size, *settings.blocks.sizes))  # A base may be too large to grip.
    load_dictionary(settings.blocks.dictionary)
    if not any(grasps(Block(id=0, pose=Pose.upright(0, 0, 0), size=(side, side, side)), gripper)):
        raise InputError(
            f"blocks.size: a hand that opens {gripper.widest:g} m cannot take a {side:g} m cube"
        )
    if settings.motion.planner == "builtin" and not find_spec("roboplan"):
        raise InputError("motion.planner: builtin needs roboplan, which is not installed here")
    if settings.model:
        from causal_robot_py.causal.loading import load_model  # It imports torch.

        load_model(settings.model)
    return settings


def _read_calibration(path: Path) -> dict[str, Any]:
    parameters = read_parameters(path)
    if not parameters.get("calibration.robot"):
        raise InputError(f"{path} is not a calibration; `causal-robot calibrate` makes one")
    return parameters


def simulation_settings(params_file: Path | None, options: Mapping[str, Any]) -> Settings:
    """The same, with a simulation's defaults, and with room on the table for its blocks."""
    settings = checked_settings(params_file, options, SIM_DEFAULTS)
    for block in scatter_blocks(settings.sim.blocks, settings.blocks, settings.table, 0):
        if not settings.table.holds(block.pose.xy):
            raise InputError(f"table.size: block {block.id} would lie off the table")
    return settings
