"""Making a whole bag of one whose recorder died."""

import tempfile
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from causal_robot_py.blackbox.reader import read_records
from causal_robot_py.blackbox.writer import METADATA, BagWriter


def repair(bag: Path, new_folder: Path) -> None:
    """Copy each whole message of `bag` into a new, finished bag."""
    records = read_records(bag)
    first = list(islice(records, 1))  # What is not a bag is refused before a folder is made.
    with closing(BagWriter(new_folder)) as writer:
        for record in chain(first, records):
            writer.write(*record)


def finish_if_cut(bag: Path) -> None:
    """Give a bag of the suite's own the summary and metadata that its recorder did not write."""
    if (bag / METADATA).exists() or not any(path.stat().st_size for path in bag.glob("*.mcap")):
        return
    with tempfile.TemporaryDirectory(dir=bag.parent) as scratch:
        whole = Path(scratch) / bag.name
        repair(bag, whole)
        for path in sorted(whole.iterdir(), key=lambda path: path.name == METADATA):
            path.replace(bag / path.name)
