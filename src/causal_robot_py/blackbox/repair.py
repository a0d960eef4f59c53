"""Making a whole bag of one whose recorder died."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

from causal_robot_py.blackbox.bag import METADATA, Bag, BagFile
from causal_robot_py.blackbox.index import Index, is_indexed
from causal_robot_py.blackbox.message_types import definition_of
from causal_robot_py.blackbox.records import DamagedError, Record, Topic
from causal_robot_py.blackbox.writer import BagWriter


def repair(path: Path, new_folder: Path) -> tuple[int, list[str]]:
    """Copy each whole message into a new, finished bag. Returns how many, and what was wrong.

    Nothing is signed anew, so a log that was cut still verifies as cut.
    """
    bag = Bag(path)
    copied, faults = 0, bag.faults
    with closing(BagWriter(new_folder)) as writer:
        for file in bag.files:
            if file is not bag.files[0]:
                writer.split()
            for topic, data, nanoseconds, _ in _readable(file, faults):
                writer.write(_with_definition(topic), data, max(nanoseconds, 0))
                copied += 1
    return copied, faults


def finish_if_cut(bag: Path) -> None:
    """Give a bag of the suite's own the summary and metadata that its recorder did not write."""
    if (bag / METADATA).exists() or not any(path.stat().st_size for path in bag.glob("*.mcap")):
        return
    with tempfile.TemporaryDirectory(dir=bag.parent) as scratch:
        whole = Path(scratch) / bag.name
        repair(bag, whole)
        for path in sorted(whole.iterdir(), key=lambda path: path.name == METADATA):
            path.replace(bag / path.name)


def _readable(file: BagFile, faults: list[str]) -> Iterator[Record]:
    try:
        for record in file.scan():
            try:
                if is_indexed(record.topic):
                    Index().add(record)
            except DamagedError as error:
                faults.append(f"{file.path.name}, at {record.place}: {error}")
            else:
                yield record
    except DamagedError as error:
        faults.append(f"{error}; the rest of that file is left out")


@cache
def _with_definition(topic: Topic) -> Topic:
    """Older bags store none."""
    if topic.definition:
        return topic
    return replace(topic, definition=definition_of(topic.type), language="ros2msg")
