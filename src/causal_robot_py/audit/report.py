"""One self-contained page about a log, for an investigator."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from causal_robot_py import __version__
from causal_robot_py.blackbox.envelopes import to_event
from causal_robot_py.blackbox.reader import Log, Summary
from causal_robot_py.blackbox.records import DamagedError, Record
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.core.episode import choose_episode
from causal_robot_py.core.errors import InputError
from causal_robot_py.explanation.timeline import in_words, question_in_words

IN_FULL = 10
"""Episodes that are shown in full, unless some are named. Each adds pictures and seconds."""
_MOST_LINES = 200
_URGENCY = {"fell": 2, "aborted": 2, "unfinished": 2, "declined": 1}


class Written(NamedTuple):
    """What `write_report` made."""

    report: str
    verdict: str
    episodes: int
    in_full: list[str]


def write_report(
    bag: Path, out: Path, episodes: Sequence[str] = (), key: Path | None = None, seed: int = 0
) -> Written:
    """List every episode, and show `episodes` in full; by default the latest that went wrong.

        write_report(Path("logs/run/bag"), Path("report.html"))

    A damaged log gets a report too, which says so. `key` is as for `verify`.
    """
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report's name ends in .html; got {out.name}")
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent} to write the report in")
    verdict = verify(bag, key)
    try:
        contents = _contents(Log(bag), episodes, seed)
    except DamagedError as error:
        contents = {"unreadable": str(error), "episodes": [], "accounts": {}}
    page = _template().render(
        name=Path(bag).resolve(), verdict=verdict, seed=seed, version=__version__, **contents
    )
    out.write_text(page, encoding="utf-8")
    return Written(str(out), verdict.status, len(contents["episodes"]), list(contents["accounts"]))


def _contents(log: Log, named: Sequence[str], seed: int) -> dict[str, Any]:
    shown = _chosen(log.episodes, named)
    # By when they were recorded, since some come before a simulated clock has begun.
    outside = list(log.event_records(""))
    from causal_robot_py.audit.report_episode import account_of  # Slow, so after the checks.

    return {
        "recording": log.recording,
        "messages": log.messages,
        "episodes": log.episodes,
        "accounts": {summary.id: account_of(log, summary, seed) for summary in shown},
        "outside": [_line(record) for record in outside[-_MOST_LINES:]],
        "outside_count": len(outside),
    }


def _line(record: Record) -> tuple[str, str, str]:
    event = to_event(record.data)
    return _utc(record.nanoseconds / 1e9), event.source, in_words(event)


def _chosen(summaries: Sequence[Summary], named: Sequence[str]) -> list[Summary]:
    """In the log's order."""
    ids = [summary.id for summary in summaries]
    by_urgency = sorted(summaries, key=lambda summary: _URGENCY.get(summary.outcome, 0))
    wanted = {choose_episode(ids, name) for name in named} or {s.id for s in by_urgency[-IN_FULL:]}
    return [summary for summary in summaries if summary.id in wanted]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "utc": _utc,
        "tally": _tally,
        "of": _counted,
        "asked": question_in_words,
    }
    return environment.get_template("report.html")


def _utc(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%d %H:%M:%S} UTC"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _tally(summaries: Iterable[Summary]) -> str:
    outcomes = Counter(summary.outcome for summary in summaries)
    return ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
