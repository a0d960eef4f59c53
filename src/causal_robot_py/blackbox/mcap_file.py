"""Reading one MCAP file, finished or cut at any byte (https://mcap.dev/spec).

The `mcap` library needs the summary to seek, passes on half a message as a whole one, and gives
nothing of a torn chunk.
"""

import struct
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from causal_robot_py.blackbox.compression import ZSTD_MAGIC, expand
from causal_robot_py.blackbox.envelopes import ends_in_text
from causal_robot_py.blackbox.mcap_records import (
    CHANNEL,
    CHUNK,
    DATA_END,
    MAGIC,
    MESSAGE,
    METADATA_INDEX,
    SCHEMA,
    Fields,
    split_records,
)
from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE, DamagedError, Record, Topic

Wanted = Callable[[Topic], bool]

_BLOCK = 2**20
_PAGE = 4096
_FOOTER = 37
_PREFIX = struct.Struct("<BQH")
"""A record's opcode and length and, if it is a message, its channel."""
_TIME = struct.Struct("<Q")
_MALFORMED = (struct.error, KeyError, UnicodeDecodeError, DamagedError)


class McapFile:
    """What the file held when this was made; a recorder may still be adding to it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.messages = 0
        """How many the latest `scan` has passed, wanted or not."""
        self._size = path.stat().st_size
        self._schemas: dict[int, tuple[str, str, bytes]] = {0: ("", "", b"")}
        self._topics: dict[int, Topic] = {}
        self._wanted: Wanted | None = None
        self._kept: dict[int, Topic | None] = {}
        self._data_end: int | None = None
        self._place = 0
        with path.open("rb") as file:
            self._footer = _read(file, max(self._size - _FOOTER, len(MAGIC)), self._size)
            self._written = _written_length(file, self._size)
        self.is_finished = len(self._footer) == _FOOTER and self._footer.endswith(MAGIC)

    def scan(self, wanted: Wanted | None = None) -> Iterator[Record]:
        """Each whole message of the wanted topics, in the order of writing."""
        self.messages, self._data_end = 0, None
        self._want(wanted)
        with self.path.open("rb") as file:
            if not MAGIC.startswith(file.read(len(MAGIC))):
                raise DamagedError(f"{self.path} is not an MCAP file")
            at, written = len(MAGIC), self._written
            try:
                while self._data_end is None and at + _PREFIX.size <= self._size:
                    self._place, end = at, _record_end(file, at)
                    if end > written:
                        yield from self._salvage(file, at, end)
                        break
                    block = _read(file, at, min(max(at + _BLOCK, end, at + _PREFIX.size), written))
                    at = max(end, at + (yield from self._parse(block, at)))
            except _MALFORMED as error:
                raise DamagedError(f"{self.path} is damaged after byte {self._place}") from error
        if self.is_finished and self._data_end is None:
            raise DamagedError(f"{self.path} is damaged after byte {self._place}")

    def at(self, place: int) -> list[Record]:
        """The messages at a place that `scan` or the stored index gave."""
        self._want(None)
        with self.path.open("rb") as file:
            try:
                end = _record_end(file, place)
                if end > self._written:
                    return list(self._salvage(file, place, end))
                return list(self._parse(_read(file, place, end), place))
            except _MALFORMED as error:
                raise DamagedError(f"{self.path} is damaged at byte {place}") from error

    def stored(self, name: str) -> tuple[int, dict[str, str]] | None:
        """Where the summary has the metadata record of this name, and what that holds."""
        with self.path.open("rb") as file, suppress(*_MALFORMED):
            start = _TIME.unpack_from(self._footer, 9)[0] if self.is_finished else 0
            if not 0 < start < self._size:
                return None
            for opcode, content in split_records(_read(file, start, self._size - _FOOTER)):
                self._define(opcode, content)
                if opcode == METADATA_INDEX:
                    fields = Fields(content)
                    at, length = fields.numbers("<QQ")
                    if fields.text() == name and at + length <= self._size:
                        fields = Fields(_read(file, at + 9, at + length))
                        fields.text()
                        return at, fields.mapping()
        return None

    def check_sums(self) -> None:
        """After a whole `scan`: raise unless the file's own checksums hold, where it has them."""
        if not self.is_finished or self._data_end is None:
            return
        summary, last = self._data_end + 13, self._size - len(MAGIC) - 4
        with self.path.open("rb") as file:
            sound = _record_end(file, self._data_end) == summary
            for start, end, kept in ((0, self._data_end, summary - 4), (summary, last, last)):
                if expected := int.from_bytes(_read(file, kept, kept + 4), "little"):
                    crc = 0
                    for at in range(start, end, _BLOCK):
                        crc = zlib.crc32(_read(file, at, min(at + _BLOCK, end)), crc)
                    sound = sound and crc == expected
        if not sound:
            raise DamagedError(f"{self.path} does not match its checksum")

    def _parse(self, block: bytes, base: int, chunk: int = 0) -> Generator[Record, None, int]:
        """The whole records in `block`, which lies at `base`, or in `chunk`. Returns their size."""
        at, size, kept, prefix = 0, len(block), self._kept, _PREFIX.unpack_from
        last, time, record = size - _PREFIX.size, _TIME.unpack_from, tuple.__new__
        while at <= last:
            opcode, length, channel = prefix(block, at)
            end = at + 9 + length
            if end > size:
                break
            if opcode == MESSAGE and length >= 22:
                self.messages += 1
                if topic := kept[channel]:
                    data = block[at + 31 : end]
                    if data[:4] == ZSTD_MAGIC:
                        data = expand(data)
                    yield record(Record, (topic, data, time(block, at + 15)[0], chunk or base + at))
            elif opcode == CHUNK and not chunk:
                yield from self._parse(_unchunk(block[at + 9 : end], whole=True), 0, base + at)
            elif opcode == DATA_END and not chunk:
                self._data_end = base + at
                break
            elif opcode in (0, MESSAGE):
                raise DamagedError("not a record")
            else:
                self._define(opcode, block[at + 9 : end])
            at = end
        return at

    def _salvage(self, file: BinaryIO, at: int, end: int) -> Iterator[Record]:
        """What is sure to be whole in the last record, which ends early or in zeros."""
        opcode, before = _read(file, at, at + 1)[0], self.messages
        if opcode == CHUNK and not self.is_finished:
            # Messages end in zeros too; a power cut's come by the page.
            sure = min(end, self._size if self._size - self._written < _PAGE else self._written)
            try:
                content = _unchunk(_read(file, at + 9, sure), whole=False)
            except struct.error:  # The cut is in the chunk's header.
                return
            yield from self._parse(content, 0, at)
        elif opcode == MESSAGE and end <= self._size and end - at >= 31:
            wanted = self._wanted
            self._want(None)
            record = None
            with suppress(KeyError):  # The zeros begin in its channel's number.
                (record,) = self._parse(_read(file, at, end), at)
            self.messages = before
            if record and _is_whole(record, ends_file=end == self._size):
                self.messages += 1
                if wanted is None or wanted(record.topic):
                    yield record

    def _define(self, opcode: int, content: bytes) -> None:
        fields = Fields(content)
        if opcode == SCHEMA:
            (number,) = fields.numbers("<H")
            self._schemas[number] = (fields.text(), fields.text(), fields.blob())
        elif opcode == CHANNEL:
            number, schema = fields.numbers("<HH")
            name, serialization, notes = fields.text(), fields.text(), fields.mapping()
            type_name, language, definition = self._schemas[schema]
            qos = notes.get("offered_qos_profiles", "")
            self._topics[number] = Topic(name, type_name, definition, qos, language, serialization)
            self._keep(number)

    def _want(self, wanted: Wanted | None) -> None:
        self._wanted, self._kept = wanted, {}
        for number in self._topics:
            self._keep(number)

    def _keep(self, number: int) -> None:
        topic = self._topics[number]
        self._kept[number] = topic if self._wanted is None or self._wanted(topic) else None


def _is_whole(record: Record, *, ends_file: bool) -> bool:
    """Of a message that ends in zeros, with nothing but zeros after it."""
    return ends_in_text(record) if record.topic.type in (EVENT_TYPE, SEAL_TYPE) else ends_file


def _unchunk(content: bytes, *, whole: bool) -> bytes:
    fields = Fields(content)
    _, _, size, crc = fields.numbers("<QQQI")
    method = fields.text()
    (length,) = fields.numbers("<Q")
    records = expand(content[fields.at : fields.at + length], method)
    if whole and (len(records) != size or (crc and zlib.crc32(records) != crc)):
        raise DamagedError("a chunk does not match its checksum")
    return records


def _record_end(file: BinaryIO, at: int) -> int:
    return at + 9 + int.from_bytes(_read(file, at + 1, at + 9), "little")


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(max(end - start, 0))


def _written_length(file: BinaryIO, size: int) -> int:
    """The file's length, less the zeros with which a power cut can fill its unwritten end."""
    for end in range(size, 0, -_PAGE):
        start = max(0, end - _PAGE)
        if tail := _read(file, start, end).rstrip(b"\0"):
            return start + len(tail)
    return 0
