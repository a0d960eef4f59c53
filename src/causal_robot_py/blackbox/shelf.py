"""The folder in which a recorder keeps its logs: new names, the log before, and retention."""

import fcntl
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from causal_robot_py.blackbox.bag import METADATA, Bag
from causal_robot_py.blackbox.envelopes import heading_of, to_event
from causal_robot_py.blackbox.own_events import PreviousLog, Recording, decode_as
from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE
from causal_robot_py.blackbox.seals import Seal
from causal_robot_py.blackbox.writer import BagWriter, opened_folder
from causal_robot_py.core.errors import InputError


def new_bag(folder: Path, name: str) -> BagWriter:
    """A bag of this name or, if that is taken, of this name and a number."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        with suppress(FileExistsError):
            return BagWriter(folder / (name if number == 1 else f"{name}-{number}"))
    raise AssertionError


@contextmanager
def holding(bag: Path) -> Iterator[None]:
    """Mark a bag as being written. The kernel lifts the mark however its holder dies."""
    with opened_folder(bag) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def last_log(folder: Path) -> tuple[PreviousLog | None, dict[str, int]]:
    """How the latest log in the folder ends, and how many events of each run it knew of."""
    for path in reversed(_oldest_first(folder)):
        with suppress(InputError, OSError):
            if _is_ours(path) and _is_idle(path) and (end := _read_end(Bag(path))):
                return end
    return None, {}


def beyond_limit(folder: Path, limit: float) -> list[Path]:
    """The oldest logs that must go for all of them to fit in so many bytes.

    Only what a recorder wrote under that very name counts; an export, a repaired copy or a bag that
    was renamed is somebody's to keep.
    """
    sizes = {}
    for path in _oldest_first(folder):
        with suppress(InputError, OSError):
            if _is_ours(path):
                sizes[path] = sum(file.stat().st_size for file in path.glob("*.mcap"))
    excess, doomed = sum(sizes.values()) - limit, []
    for path, size in sizes.items():
        if excess > 0 and _is_idle(path):
            doomed.append(path)
            excess -= size
    return doomed


def delete(bag: Path) -> None:
    """Remove a log, and leave whatever else somebody has put in its folder."""
    for file in (*bag.glob("*.mcap"), bag / METADATA):
        file.unlink(missing_ok=True)
    with suppress(OSError):
        bag.rmdir()


def _read_end(bag: Bag) -> tuple[PreviousLog, dict[str, int]] | None:
    for file in reversed(bag.files):  # The last may have been cut before its first seal.
        heard: dict[str, int] = {}
        last = None
        for record in file.scan(lambda topic: topic.type in (EVENT_TYPE, SEAL_TYPE)):
            if record.topic.type == SEAL_TYPE:
                last = record.data
            elif (event := heading_of(record.data)).kind != Recording.kind:
                heard[event.run] = max(heard.pop(event.run, 0), event.sequence + 1)
            elif recording := decode_as(Recording, to_event(record.data)):
                heard = recording.heard | heard
        if last:
            seal = Seal.from_bytes(last)
            time, closed = seal.statement.nanoseconds, seal.statement.closes == "log"
            end = PreviousLog(
                bag=bag.path.name, seal=seal.hash, nanoseconds=time, was_closed=closed
            )
            return end, heard
    return None


def _oldest_first(folder: Path) -> list[Path]:
    changed: dict[Path, int] = {}
    for file in folder.glob("*/*.mcap"):
        with suppress(OSError):
            if not file.parent.is_symlink():
                changed[file.parent] = max(changed.get(file.parent, 0), file.stat().st_mtime_ns)
    return sorted(changed, key=lambda path: (changed[path], path))


def _is_ours(path: Path) -> bool:
    first = next(Bag(path / f"{path.name}_0.mcap").records(), None)
    if first is None or first.topic.type != EVENT_TYPE:
        return False
    recording = decode_as(Recording, to_event(first.data))
    return recording is not None and recording.bag == path.name


def _is_idle(bag: Path) -> bool:
    with opened_folder(bag) as descriptor, suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return True
    return False
