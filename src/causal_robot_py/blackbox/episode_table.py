"""A log's episodes as a CSV file."""

import csv
from datetime import datetime, timezone
from pathlib import Path

from causal_robot_py.blackbox.reader import Log
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import OperatorNoted
from causal_robot_py.files.spreadsheet import as_text

_COLUMNS = ("episode", "started", "outcome", "steps", "robot", "operator", "notes")


def write_episode_table(log: Log, path: Path) -> None:
    """One row for each episode, in a file that must be new."""
    who = (log.recording.robot, log.recording.operator) if log.recording else ("", "")
    rows = []
    for summary in log.episodes:
        events = (event for event in log.events(summary.id) if event.kind == OperatorNoted.kind)
        notes = Episode.from_events(summary.id, events).every(OperatorNoted)
        said = "\n".join(f"{note.operator}: {note.text}" for note in notes)
        started = datetime.fromtimestamp(summary.started, timezone.utc).isoformat("T", "seconds")
        cells = (summary.id, started, summary.outcome, str(summary.steps), *who, said)
        rows.append([as_text(cell) for cell in cells])
    # The byte-order mark tells a spreadsheet that this is UTF-8.
    with path.open("x", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([_COLUMNS, *rows])
