"""`causal-robot blackbox`."""

from pathlib import Path
from typing import Annotated

import typer

from causal_robot_py.cli.options import AsJson, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.files.runs import new_run_name

command = typer.Typer(help="Look into a log, without ROS.")

Bag = Annotated[Path, typer.Argument(help="A rosbag2 folder, or one of its files.")]
NewBag = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The new bag, which must not exist; by default one here."),
]
PublicKey = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The robot's public key, signing.key.pub.")
]


@command.command("list")
def list_episodes(
    bag: Bag,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the episodes to this new file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count the messages and list the episodes."""
    from causal_robot_py.blackbox.episode_table import write_episode_table
    from causal_robot_py.blackbox.reader import Log

    log = Log(bag)
    episodes = [summary._asdict() for summary in log.episodes]
    who = (
        log.recording.model_dump(include={"robot", "operator", "version"}) if log.recording else {}
    )
    if csv:
        write_episode_table(log, csv)
    lines = [f"{name}: {value}" for name, value in {**who, "messages": log.messages}.items()]
    lines += ["{id}  {outcome}, steps: {steps}".format(**episode) for episode in episodes]
    result = {"messages": log.messages, "episodes": episodes, **who, "faults": log.bag.faults}
    print_result(result, "\n".join(lines + log.bag.faults), as_json=as_json)


@command.command("verify")
def verify_bag(bag: Bag, key: PublicKey = None, as_json: AsJson = False) -> None:
    """Check that a log or an export is whole and unchanged; exit 1 if not."""
    from dataclasses import asdict

    from causal_robot_py.blackbox.verify import verify

    verdict = verify(bag, key)
    print_result(asdict(verdict), verdict.text, as_json=as_json)
    raise typer.Exit(0 if verdict.ok else 1)


@command.command("repair")
def repair_bag(bag: Bag, out: NewBag = None, as_json: AsJson = False) -> None:
    """Copy every whole message of a log that was cut short into a new bag."""
    from causal_robot_py.blackbox.repair import repair

    out = out or Path(f"repaired_{new_run_name()}")
    messages, faults = repair(bag, out)
    text = "\n".join([*faults, f"wrote {out}; messages: {messages}"])
    print_result({"bag": str(out), "messages": messages, "faults": faults}, text, as_json=as_json)


@command.command("replay")
def replay_bag(
    bag: Bag,
    episode: Annotated[str | None, typer.Option(metavar="ID", help="By default all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make each decision again from its scene and seed; exit 1 if one differs."""
    from causal_robot_py.blackbox.bag import Bag

    Bag(bag)  # What is no bag is refused before the slow imports.
    from causal_robot_py.audit.replay import replay

    replayed = list(replay(bag, episode))
    differing = [each._asdict() for each in replayed if each.difference]
    lines = ["{episode}, step {step}: {difference}".format(**each) for each in differing]
    lines.append(f"decisions: {len(replayed)}, of which {len(differing)} came out differently")
    result = {"decisions": len(replayed), "differences": differing}
    print_result(result, "\n".join(lines), as_json=as_json)
    raise typer.Exit(1 if differing else 0)


@command.command("export")
def export_episode(
    bag: Bag,
    out: NewBag = None,
    episode: Annotated[
        str | None, typer.Option(metavar="ID", help="By default the latest.")
    ] = None,
    images: Annotated[bool, typer.Option(help="Whether to take the images and the video.")] = True,
    sign_with: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For a log that is not closed: its private key."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy one episode into a new bag that can be verified alone."""
    from causal_robot_py.blackbox.export import export
    from causal_robot_py.blackbox.keys import key_path
    from causal_robot_py.blackbox.verify import verify

    private_key = sign_with or (key_path() if key_path().is_file() else None)
    out = out or Path(f"export_{new_run_name()}")
    chosen = export(bag, out, episode, images=images, private_key=private_key)
    verdict = verify(out)
    result = {"bag": str(out), "episode": chosen, "status": verdict.status, "key": verdict.key}
    print_result(result, f"wrote {out}\n{verdict.text}", as_json=as_json)
    raise typer.Exit(1 if verdict.problems else 0)


@command.command("report")
def report_bag(
    bag: Bag,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    episode: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Show this episode in full; repeat it for more."),
    ] = None,
    key: PublicKey = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write one self-contained page about a log."""
    from causal_robot_py.audit.report import write_report

    written = write_report(bag, out, episode or (), key, seed)
    print_result(written._asdict(), f"wrote {written.report}", as_json=as_json)
