"""The bytes of the three messages that a reader looks into: events, seals and images.

Their fields never change. Taking them apart here is several times quicker than a general
decoder, which also takes a third of a second to load.
"""

import struct
from typing import NamedTuple

from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE, DamagedError, Record
from causal_robot_py.core.events import Event

_HEADER = 4
"""CDR's own. Its second byte is odd for little-endian, and alignment counts from its end."""
_STAMP, _U16, _U32, _U64_U32 = (
    (struct.Struct(">" + form).unpack_from, struct.Struct("<" + form).unpack_from)
    for form in ("iI", "H", "I", "QI")
)
_MALFORMED = (struct.error, IndexError, UnicodeDecodeError)


class Heading(NamedTuple):
    """An event but for its stamp and payload."""

    source: str
    run: str
    sequence: int
    episode: str
    kind: str
    format_version: int
    payload_at: int


def heading_of(data: bytes) -> Heading:
    """The start of a serialised `Event.msg`."""
    try:
        order = data[1] & 1
        length = _U32[order]
        # `_text` four times over, written out, since indexing a log spends most of its time here.
        source_end = 16 + length(data, 12)[0]
        run_at = source_end + -source_end % 4 + 4
        run_end = run_at + length(data, run_at - 4)[0]
        at = run_end + (_HEADER - run_end) % 8
        sequence, size = _U64_U32[order](data, at)
        episode_end = at + 12 + size
        kind_at = episode_end + -episode_end % 4 + 4
        kind_end = kind_at + length(data, kind_at - 4)[0]
        version_at = kind_end + kind_end % 2
        fields = (
            data[16 : source_end - 1].decode(),
            data[run_at : run_end - 1].decode(),
            sequence,
            data[at + 12 : episode_end - 1].decode(),
            data[kind_at : kind_end - 1].decode(),
            _U16[order](data, version_at)[0],
            version_at + 2,
        )
    except _MALFORMED as error:
        raise DamagedError("an event is damaged") from error
    return tuple.__new__(Heading, fields)


def to_event(data: bytes) -> Event:
    """A serialised `Event.msg`."""
    fields = heading_of(data)._asdict()
    try:
        payload, _ = _text(data, fields.pop("payload_at"))
    except _MALFORMED as error:
        raise DamagedError("event {sequence} of {source} is damaged".format(**fields)) from error
    return Event(stamp=stamp_of(data), payload=payload, **fields)


def from_event(event: Event) -> bytes:
    """An event, serialised."""
    from causal_robot_py.blackbox.message_types import message_types, serialise

    time = message_types().types["builtin_interfaces/msg/Time"]
    stamp = time(*divmod(round(event.stamp * 1e9), 10**9))
    return serialise(EVENT_TYPE, **event.model_dump() | {"stamp": stamp})


def seal_fields(data: bytes) -> tuple[str, str]:
    """The statement and the signature of a serialised `Seal.msg`."""
    try:
        statement, at = _text(data, _HEADER)
        return statement, _text(data, at)[0]
    except _MALFORMED as error:
        raise DamagedError("a seal is damaged") from error


def stamp_of(data: bytes) -> float:
    """The time with which a serialised event, or a message with a header, begins."""
    try:
        seconds, nanoseconds = _STAMP[data[1] & 1](data, _HEADER)
    except _MALFORMED as error:
        raise DamagedError("a message is too short for its stamp") from error
    return float(seconds + nanoseconds / 1e9)


def picture_of(data: bytes) -> bytes:
    """The file that a serialised `CompressedImage` carries."""
    try:
        _, at = _text(data, _HEADER + 8)
        _, at = _text(data, at)
        at += -at % 4
        return data[at + 4 : at + 4 + _U32[data[1] & 1](data, at)[0]]
    except _MALFORMED as error:
        raise DamagedError("an image is damaged") from error


def ends_in_text(record: Record) -> bool:
    """Whether an event or a seal has its last character, which a power cut leaves as zero."""
    try:
        is_seal = record.topic.type == SEAL_TYPE
        last = seal_fields(record.data)[1] if is_seal else to_event(record.data).payload
    except DamagedError:
        return False
    return bool(last) and not last.endswith("\0")


def _text(data: bytes, at: int) -> tuple[str, int]:
    """The string at or after an offset, and where it ends."""
    at += -at % 4 + 4
    end = at + _U32[data[1] & 1](data, at - 4)[0]
    if end > len(data):
        raise IndexError(end)
    return data[at : end - 1].decode(), end
