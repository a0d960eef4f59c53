"""`causal-robot fit-threshold`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, BlockSize, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.cli.towers import THESIS_PERCEPTION_NOISE, PerceptionNoise, with_progress


def command(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="BAG|TOWERS.csv...", help="Logs, or towers with a column 'stable'."),
    ],
    block_size: BlockSize = 0.075,
    perception_noise: PerceptionNoise = THESIS_PERCEPTION_NOISE,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the threshold on P(stable) that best tells standing from falling, by ROC analysis."""
    from causal_robot_py.blackbox.reader import read_episodes
    from causal_robot_py.core.noise import Noise
    from causal_robot_py.stacking.prediction import predict_pile
    from causal_robot_py.stacking.threshold import fit_threshold
    from causal_robot_py.stacking.tower_table import read_tower_table, towers_in

    noise = Noise.isotropic(perception_noise, 0.0)
    chances: list[float] = []
    stood: list[bool] = []
    for source in sources:
        if source.is_dir() or source.suffix == ".mcap":
            steps = [step for episode in read_episodes(source) for step in episode.steps]
            chances += [step.decision.p_stable for step in steps if step.judgement]
            stood += [step.judgement.stood for step in steps if step.judgement]
        else:
            table = read_tower_table(source)
            stood += table.flags("stable").tolist()
            towers = with_progress(towers_in(table, block_size))
            chances += [predict_pile(tower, noise, seed=seed).p_stable for tower in towers]
    scores = fit_threshold(chances, stood)._asdict()
    lines = [f"{'towers':20} {len(stood)}", *(f"{k:20} {v:.3f}" for k, v in scores.items())]
    print_result(scores | {"towers": len(stood)}, "\n".join(lines), as_json=as_json)
