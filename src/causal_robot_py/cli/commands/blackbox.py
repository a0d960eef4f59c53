"""`causal-robot blackbox`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson
from causal_robot_py.cli.output import print_result

command = typer.Typer(help="Look into a log, without ROS.")

Bag = Annotated[Path, typer.Argument(help="A rosbag2 folder, or one MCAP file.")]


@command.command("list")
def list_episodes(bag: Bag, as_json: AsJson = False) -> None:
    """Count the messages and list the episodes."""
    from causal_robot_py.blackbox.reader import read_episodes, read_records

    messages = sum(1 for _ in read_records(bag))
    episodes = [
        {"id": e.id, "outcome": e.end.outcome if e.end else "unfinished", "steps": len(e.steps)}
        for e in read_episodes(bag)
    ]
    lines = ["{id}  {outcome}, steps: {steps}".format(**episode) for episode in episodes]
    text = "\n".join([f"messages: {messages}", *lines])
    print_result({"messages": messages, "episodes": episodes}, text, as_json=as_json)


@command.command("repair")
def repair_bag(
    bag: Bag,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new bag; it must not exist.")],
    as_json: AsJson = False,
) -> None:
    """Copy every whole message of a log that was cut short into a new bag."""
    from causal_robot_py.blackbox.repair import repair

    repair(bag, out)
    print_result({"bag": str(out)}, f"wrote {out}", as_json=as_json)
