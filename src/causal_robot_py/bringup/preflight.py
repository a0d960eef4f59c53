"""Finding what is wrong with a simulation's settings before any node starts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from causal_robot_py.bringup.nodes import SIM_DEFAULTS
from causal_robot_py.core.errors import InputError
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings, read_parameters
from causal_robot_py.motion.grasps import grasps
from causal_robot_py.perception.dictionaries import load_dictionary
from causal_robot_py.sim.layout import scatter_blocks


def simulation_settings(params_file: Path | None, options: Mapping[str, Any]) -> Settings:
    """The defaults, then the file, then each of `options` that is not None; all checked."""
    from_file = read_parameters(params_file) if params_file else {}
    given = {name: value for name, value in options.items() if value is not None}
    settings = Settings.from_parameters(SIM_DEFAULTS | from_file | given)
    gripper = load_robot(settings.robot).gripper
    load_dictionary(settings.blocks.dictionary)
    for block in scatter_blocks(settings.sim.blocks, settings.blocks, settings.table, 0):
        if not any(grasps(block, gripper)):
            raise InputError(
                f"blocks.size: a hand that opens {gripper.widest:g} m "
                f"cannot take a {settings.blocks.size:g} m cube"
            )
        if not settings.table.holds(block.pose.xy):
            raise InputError(f"table.size: block {block.id} would lie off the table")
    if settings.model:
        from causal_robot_py.causal.loading import load_model  # It imports torch.

        load_model(settings.model)
    return settings
