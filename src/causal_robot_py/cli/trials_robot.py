"""The `trials` commands that run a robot, or read its logs."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from causal_robot_py.cli.options import AsJson, Namespace, Seed
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import CancelledError, InputError
from causal_robot_py.core.names import DEFAULT_NAMESPACE

if TYPE_CHECKING:
    from causal_robot_py.trials.campaign import Rig
    from causal_robot_py.trials.record import Trial

Bags = Annotated[list[Path], typer.Argument(metavar="BAG...", help="Logs, oldest first.")]

_WAIT_SECONDS = 15
_TOWERS = 50


def collect(
    out: Annotated[
        Path, typer.Option(metavar="CSV", help="The table; a part of it is resumed.")
    ] = Path("trials.csv"),
    plan: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Offsets to command; by default 100 trials.")
    ] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Interleave policies instead; repeat it."),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Only so many trials; with --policy, towers (50)."),
    ] = None,
    embedded: Annotated[
        str | None,
        typer.Option(metavar="ROBOT", help="Use the embedded tiago or hsr, without ROS."),
    ] = None,
    params_file: Annotated[
        Path | None, typer.Option(metavar="YAML", help="Its settings; by default it has faults.")
    ] = None,
    logs: Annotated[Path, typer.Option(metavar="DIR", help="Where it leaves its log.")] = Path(
        "logs"
    ),
    blocks: Annotated[
        tuple[int, int, int],
        typer.Option(metavar="ID ID ID", help="On a running system: the base, then the two cubes."),
    ] = (0, 1, 2),
    namespace: Namespace = DEFAULT_NAMESPACE,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run a campaign of trials on the running system, or on the embedded robot."""
    from causal_robot_py.cli.tower_run import interruption
    from causal_robot_py.core.decision import checked_policy
    from causal_robot_py.trials.campaign import collect
    from causal_robot_py.trials.plan import DEFAULT_PLAN, offset_plan, policy_plan

    if plan and policy:
        raise InputError("give either --plan or --policy")
    if params_file and not embedded:
        raise InputError("--params-file is for --embedded; a running system has its own settings")
    if len(set(blocks)) < 3 or not all(0 <= block < 2**31 for block in blocks):
        raise InputError(f"--blocks takes three different ids; got {blocks}")
    if policy:
        orders = policy_plan([*map(checked_policy, dict.fromkeys(policy))], count or _TOWERS, seed)
    else:
        orders = offset_plan(plan or DEFAULT_PLAN, seed)[:count]
    with interruption() as stop:
        connection = (
            _embedded(embedded, params_file, logs, stop)
            if embedded
            else _running(namespace, blocks, stop)
        )
        try:
            with connection as (rig, bag):
                results = collect(rig, orders, out, lambda line: typer.echo(line, err=True))
        except CancelledError as error:
            raise CancelledError(f"stopped; the same command goes on with {out}") from error
    counts = ", ".join(f"{count} {result}" for result, count in sorted(results.items()))
    text = f"{out} has new trials on the {rig.source}: {counts or 'none'}" + f"; log: {bag}" * bool(
        bag
    )
    result = {"out": str(out), "source": rig.source, "results": results, "bag": bag and str(bag)}
    print_result(result, text, as_json=as_json)


def extract(
    bags: Bags,
    out: Annotated[Path, typer.Option(metavar="CSV", help="The table; it must not exist.")],
    as_json: AsJson = False,
) -> None:
    """Make the table of `collect` from black-box logs."""
    from causal_robot_py.trials.record import append_rows

    trials = _trials(bags)
    out.touch(exist_ok=False)
    append_rows(out, trials)
    result = {"out": str(out), "trials": len(trials)}
    print_result(result, f"{out} holds {len(trials)} trials", as_json=as_json)


def compare(
    bags: Bags,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page with tables and plots here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """From campaigns' logs: the robot's errors, how well it predicts, and each policy's success."""
    from causal_robot_py.trials.comparison import compare

    comparison = compare(_trials(bags))
    result: dict[str, object] = {**comparison.tables}
    lines = [
        "  ".join(f"{k} {v:.3g}" if isinstance(v, float) else f"{k} {v}" for k, v in row.items())
        for rows in comparison.tables.values()
        for row in rows
    ]
    if report:
        from causal_robot_py.trials.comparison_report import write_comparison_report

        result["report"] = str(write_comparison_report(report, comparison))
        lines.append(f"wrote {result['report']}")
    print_result(result, "\n".join(lines), as_json=as_json)


def _trials(bags: Sequence[Path]) -> list["Trial"]:
    from causal_robot_py.trials.record import trials_in

    trials = [trial for bag in dict.fromkeys(bags) for trial in trials_in(bag)]
    if not trials:
        raise InputError(f"there is no trial in {', '.join(map(str, bags))}")
    return trials


@contextmanager
def _embedded(
    robot: str, params_file: Path | None, logs: Path, stop: threading.Event
) -> Iterator[tuple["Rig", Path | None]]:
    from causal_robot_py.bringup.preflight import simulation_settings
    from causal_robot_py.files.resources import resource_folder

    with_faults = resource_folder("config") / "trials" / "embedded.yaml"
    settings = simulation_settings(params_file or with_faults, {"robot": robot, "sim.blocks": 3})
    from causal_robot_py.trials.embedded_rig import EmbeddedRig  # Slow, so after the checks.

    rig = EmbeddedRig(settings, logs, stop)
    with closing(rig.recorder):
        yield rig, rig.recorder.folder


@contextmanager
def _running(
    namespace: str, blocks: Sequence[int], stop: threading.Event
) -> Iterator[tuple["Rig", Path | None]]:
    from causal_robot_py.cli.trials_person import PersonAtTerminal
    from causal_robot_py.ros.client import connect
    from causal_robot_py.ros.trial_rig import SuiteRig

    with connect(namespace) as client:
        client.wait_until_ready(_WAIT_SECONDS)
        yield SuiteRig(client, blocks, PersonAtTerminal(stop), stop), None
