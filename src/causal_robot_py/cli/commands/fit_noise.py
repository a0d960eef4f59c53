"""`causal-robot fit-noise`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson
from causal_robot_py.cli.output import print_result


def command(
    bags: Annotated[list[Path], typer.Argument(metavar="BAG...", help="Recorded logs.")],
    as_json: AsJson = False,
) -> None:
    """Measure the robot's noise from its logs, and print it as a settings file."""
    from causal_robot_py.blackbox.reader import read_episodes

    episodes = {episode.id: episode for bag in bags for episode in read_episodes(bag)}
    from causal_robot_py.stacking.noise_fit import fit_noise  # Slow, so after the checks.

    fit = fit_noise(episodes.values())
    perception, placement = fit.noise.perception, fit.noise.placement
    text = (
        f"# From {fit.landings} landings, {fit.falls} falls and {fit.sightings} pairs of looks.\n"
        f"# The spread of placement is good to about {(2 * fit.landings) ** -0.5:.0%}.\n"
        "/**:\n  ros__parameters:\n"
        "    noise.perception.sigma: [{:.5f}, {:.5f}]\n"
        "    noise.placement.sigma: [{:.5f}, {:.5f}]\n"
        "    noise.placement.bias: [{:.5f}, {:.5f}]"
    ).format(*perception.sigma, *placement.sigma, *placement.bias)
    print_result(fit._asdict() | {"noise": fit.noise.model_dump()}, text, as_json=as_json)
