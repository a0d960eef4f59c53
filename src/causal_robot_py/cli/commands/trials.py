"""`causal-robot trials`."""

import typer

from causal_robot_py.cli import trials_models, trials_robot, trials_scores

command = typer.Typer(help="Learn a causal network in simulation, and score it on the robot.")

for each in (
    trials_models.simulate,
    trials_models.learn,
    trials_robot.collect,
    trials_robot.extract,
    trials_robot.compare,
    trials_scores.check,
    trials_scores.evaluate,
    trials_models.update,
    trials_scores.advise,
):
    command.command()(each)
