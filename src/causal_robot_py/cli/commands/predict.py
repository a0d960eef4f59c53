"""`causal-robot predict`."""

from causal_robot_py.cli.options import AsJson, BlockSize, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.cli.towers import PerceptionNoise, Towers, with_progress


def command(
    path: Towers,
    block_size: BlockSize = 0.075,
    perception_noise: PerceptionNoise = 0.0,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Say how likely each tower of a table is to stand. By default its positions are exact."""
    from causal_robot_py.core.noise import Noise
    from causal_robot_py.stacking.tower_table import read_tower_table, towers_in

    noise = Noise.isotropic(perception_noise, 0.0)
    towers = towers_in(read_tower_table(path), block_size)
    from causal_robot_py.stacking.prediction import predict_pile  # Slow, so after the checks.

    predictions = [predict_pile(tower, noise, seed=seed) for tower in with_progress(towers)]
    lines = (f"{row:5}  {each.p_stable:8.3f}" for row, each in enumerate(predictions, start=1))
    result = {"towers": [each._asdict() for each in predictions]}
    print_result(result, "\n".join(["tower  p_stable", *lines]), as_json=as_json)
