"""`causal-robot place`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, BlockSize, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.cli.towers import (
    THESIS_PERCEPTION_NOISE,
    THESIS_PLACEMENT_NOISE,
    PerceptionNoise,
    Towers,
    with_progress,
)


def command(
    path: Towers,
    block_size: BlockSize = 0.075,
    perception_noise: PerceptionNoise = THESIS_PERCEPTION_NOISE,
    placement_noise: Annotated[
        float, typer.Option(min=0, max=1, metavar="SIGMA", help="Of the landing, in metres.")
    ] = THESIS_PLACEMENT_NOISE,
    objective: Annotated[
        str, typer.Option(metavar="NAME", help="What to maximise: probability or cvar.")
    ] = "probability",
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the first tower's candidates.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the best place for one more block on each tower of a table, however unlikely."""
    from causal_robot_py.core.decision import DecisionRule
    from causal_robot_py.core.noise import Noise
    from causal_robot_py.core.scene import Scene
    from causal_robot_py.stacking.tower_table import read_tower_table, towers_in

    noise = Noise.isotropic(perception_noise, placement_noise)
    rule = DecisionRule.model_validate({"objective": objective, "threshold": 0.0})
    towers = towers_in(read_tower_table(path), block_size, settled=True)
    from causal_robot_py.stacking.placement import place_on  # Slow, so after the checks.

    rows: list[dict[str, float]] = []
    for tower in with_progress(towers):
        decision = place_on(tower, noise, rule, seed)
        if picture and not rows:
            from causal_robot_py.stacking.candidate_map import draw_candidates

            draw_candidates(decision, Scene(blocks=tuple(tower)), picture)
        x, y = decision.pose.xy
        rows.append({"x": x, "y": y} | decision.model_dump(include={"p_stable", "standard_error"}))
    lines = (
        f"{number:5}  {row['x']:8.4f}  {row['y']:8.4f}  {row['p_stable']:8.3f}"
        for number, row in enumerate(rows, start=1)
    )
    text = "\n".join(["tower         x         y  p_stable", *lines])
    print_result({"towers": rows}, text, as_json=as_json)
