"""Checking that a log, or an export of one episode, is as its recorder signed it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from causal_robot_py.blackbox.bag import METADATA, Bag, BagFile
from causal_robot_py.blackbox.chain_check import ChainCheck
from causal_robot_py.blackbox.index import Index, is_indexed, stored_index
from causal_robot_py.blackbox.keys import read_public_key
from causal_robot_py.blackbox.records import DamagedError
from causal_robot_py.core.errors import later_format
from causal_robot_py.core.events import FORMAT_VERSION

Status = Literal["sound", "cut", "damaged", "unsigned"]

_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Verdict:
    """What `verify` found."""

    ok: bool
    status: Status
    text: str
    events: int
    key: str
    """The public key that signed it, in hex."""
    seal: str
    """The hash of the last seal."""
    episode: str
    """Set if it is an export."""
    problems: list[str]
    gaps: list[str]
    """What the recorder itself says that it missed. A log with gaps may be sound."""


def verify(path: Path | str, key: Path | None = None) -> Verdict:
    """Read a whole log, and check it against the public key in the file `key`, or its own.

    verdict = verify("logs/run/bag", Path("signing.key.pub"))
    verdict.ok, verdict.status, verdict.problems
    """
    trusted = read_public_key(key) if key else ""
    bag, chain = Bag(path), ChainCheck(trusted)
    indexes = [_check_file(file, chain) for file in bag.files]
    chain.finish()
    problems = chain.problems + [f"{name} is missing" for name in bag.missing if name != METADATA]
    version, messages = max(i.format_version for i in indexes), sum(i.messages for i in indexes)
    if version > FORMAT_VERSION and not problems:
        raise later_format(bag.path, version, FORMAT_VERSION)
    is_whole = all(file.is_finished for file in bag.files)
    if not all(file.is_finished for file in bag.files[:-1]):
        problems += bag.faults
    elif is_whole and not problems and bag.promised not in (None, messages):
        problems.append(f"{METADATA} counts {bag.promised} messages, and there are {messages}")
    status: Status = "sound"
    if problems:
        status = "damaged"
    elif not is_whole or (chain.last and not chain.is_closed):
        status = "cut"
    elif not chain.last:
        status = "unsigned"
    gaps = _restart(chain) + chain.gaps
    lines = [_headline(status, chain), *problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - _PROBLEMS_SHOWN} more")
    lines += [*(bag.faults if not problems else ()), *_remarks(chain, key), *gaps]
    return Verdict(
        # A bag without events has nothing to vouch for, unless a key says that it should have.
        ok=status == "sound" or (status == "unsigned" and not chain.events and not key),
        status=status,
        text="\n".join(lines),
        events=chain.events,
        key=chain.key if chain.last else "",
        seal=chain.last.hash if chain.last else "",
        episode=chain.export.episode if chain.export else "",
        problems=problems,
        gaps=gaps,
    )


def _check_file(file: BagFile, chain: ChainCheck) -> Index:
    index, known = Index(), len(chain.problems)
    try:
        for record in file.scan():
            try:
                chain.add(record)
                if is_indexed(record.topic):
                    index.add(record)
            except DamagedError as error:
                chain.problems.append(f"{file.path.name}, at {record.place}: {error}")
        index.messages = file.messages
        file.check_sums()
    except DamagedError as error:
        chain.problems.append(str(error))
    # Readers go by the index, so a false one could hide events that are there.
    if len(chain.problems) == known and stored_index(file) not in (None, index):
        chain.problems.append(f"the index of {file.path.name} does not match its messages")
    return index


def _headline(status: Status, chain: ChainCheck) -> str:
    what = f"the export of episode {chain.export.episode}" if chain.export else "the log"
    before = "all that is signed is unchanged" if chain.last else "nothing is signed"
    return {
        "sound": f"sound: {what} is as it was signed, and ends cleanly (events: {chain.events})",
        "cut": f"cut: {what} has no clean end; {before}",
        "damaged": f"damaged: {what} is not as it was recorded",
        "unsigned": f"unsigned: {what} reads to its end, and nothing shows that it is unchanged",
    }[status]


def _remarks(chain: ChainCheck, key: Path | None) -> list[str]:
    if not chain.last:
        return []
    trust = f"that of {key}" if key else "give --key to check that it is the robot's"
    remarks = [f"key {chain.key} ({trust})"]
    if not chain.is_closed:
        remarks.append(f"last seal at {_clock(chain.last.statement.nanoseconds)}")
    if chain.unsealed:
        remarks.append(f"messages after the last seal, which are not signed: {chain.unsealed}")
    if chain.export and chain.export.withheld:
        remarks.append(f"left out: {', '.join(chain.export.withheld)}")
    return remarks


def _restart(chain: ChainCheck) -> list[str]:
    recording, began = chain.opening or (None, 0)
    if chain.export or not (recording and recording.previous) or recording.previous.was_closed:
        return []
    previous = recording.previous
    return [
        f"gap: the recorder was down from {_clock(previous.nanoseconds)}, when the log "
        f"{previous.bag} was cut, until {_clock(began)}"
    ]


def _clock(nanoseconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(nanoseconds % 2**63 / 1e9))
