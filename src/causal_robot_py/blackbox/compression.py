"""The compression that rosbag2 uses for chunks, for messages and for whole files."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import lz4.frame
import zstandard

from causal_robot_py.blackbox.records import DamagedError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
"""No CDR message begins so, which tells a compressed one even where the metadata is lost."""
MAX_BYTES = 2**30
"""Of a chunk or a message, once it is expanded."""
_PIECE = 2**20


def expand(data: bytes, method: str = "zstd") -> bytes:
    """As much as can be had of data that may have been cut short."""
    if not method:
        return data
    if method == "zstd":
        with suppress(zstandard.ZstdError):  # In one step if it is whole and states its size.
            if 0 < zstandard.frame_content_size(data) <= MAX_BYTES:
                return zstandard.ZstdDecompressor().decompress(data, allow_extra_data=False)
    pieces, size = [], 0
    for piece in expand_stream(io.BytesIO(data), method):
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_BYTES:
            raise DamagedError(f"a record expands beyond the limit of {MAX_BYTES:,} bytes")
    return b"".join(pieces)


def expand_stream(source: IO[bytes], method: str = "zstd") -> Iterator[bytes]:
    """The same, piece by piece."""
    if method == "zstd":
        read = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True).read
    elif method == "lz4":
        read = lz4.frame.open(source).read1
    else:
        raise DamagedError(f"its compression is {method!r:.30}, and neither zstd nor lz4")
    try:
        yield from iter(lambda: read(_PIECE), b"")
    except EOFError:
        return
    except (zstandard.ZstdError, RuntimeError) as error:
        raise DamagedError("compressed data does not expand") from error
