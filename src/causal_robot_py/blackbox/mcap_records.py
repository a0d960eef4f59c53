"""The vocabulary of MCAP: opcodes, and the fields within a record."""

import struct
from collections.abc import Iterator

MAGIC = b"\x89MCAP0\r\n"
SCHEMA, CHANNEL, MESSAGE, CHUNK, METADATA_INDEX, DATA_END = 0x03, 0x04, 0x05, 0x06, 0x0D, 0x0F


class Fields:
    """Reads a record's fields in turn, and raises `struct.error` past its end."""

    def __init__(self, content: bytes) -> None:
        self.at = 0
        self._content = content

    def numbers(self, layout: str) -> tuple[int, ...]:
        """The next integers."""
        values = struct.unpack_from(layout, self._content, self.at)
        self.at += struct.calcsize(layout)
        return values

    def blob(self) -> bytes:
        """The next bytes, which follow their length."""
        (length,) = self.numbers("<I")
        self.at += length
        if self.at > len(self._content):
            raise struct.error("a field ends beyond its record")
        return self._content[self.at - length : self.at]

    def text(self) -> str:
        """The next string."""
        return self.blob().decode()

    def mapping(self) -> dict[str, str]:
        """The next map of strings."""
        pairs, mapping = Fields(self.blob()), {}
        while pairs.at < len(pairs._content):
            key = pairs.text()
            mapping[key] = pairs.text()
        return mapping


def split_records(section: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record's opcode and content."""
    at = 0
    while at < len(section):
        opcode, length = struct.unpack_from("<BQ", section, at)
        yield opcode, section[at + 9 : at + 9 + length]
        at += 9 + length
