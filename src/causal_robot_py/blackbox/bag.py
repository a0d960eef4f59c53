"""Finding the files of a rosbag2 folder, with or without its metadata."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from causal_robot_py.blackbox import mcap_records, sqlite_file
from causal_robot_py.blackbox.compression import ZSTD_MAGIC, expand_stream
from causal_robot_py.blackbox.mcap_file import McapFile, Wanted
from causal_robot_py.blackbox.records import DamagedError, Record
from causal_robot_py.blackbox.sqlite_file import SqliteFile
from causal_robot_py.core.errors import InputError, later_format

BagFile = McapFile | SqliteFile

METADATA = "metadata.yaml"
METADATA_VERSION = 9
_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
# A long log lists hundreds of files, which the reader of settings would take a second over.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Bag:
    """A rosbag2 folder or one of its files: MCAP or SQLite, split or compressed."""

    def __init__(self, path: Path | str) -> None:
        self.path = path = Path(path)
        self.missing: list[str] = []
        """What the metadata lists and the folder lacks, or the metadata itself."""
        self.promised: int | None = None
        """How many messages the metadata counts."""
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if path.name == METADATA:
            self.path = path = path.parent
        self.files = [self._open(each) for each in (self._paths() if path.is_dir() else [path])]

    def records(self, wanted: Wanted | None = None) -> Iterator[Record]:
        """Each whole message of the wanted topics, in the order of writing."""
        for file in self.files:
            yield from file.scan(wanted)

    @property
    def faults(self) -> list[str]:
        """What can be seen to be missing without reading the messages."""
        cut = [f"{file.path.name} is cut short" for file in self.files if not file.is_finished]
        return cut + [f"{name} is missing" for name in self.missing]

    def _paths(self) -> list[Path]:
        found = {path.name: path for path in self.path.iterdir() if _is_storage(path)}
        if not found:
            inside = next(filter(_is_storage, sorted(self.path.glob("*/*"))), None)
            hint = f"; try {inside.parent}" if inside else ""
            raise InputError(f"{self.path} is not a bag: it holds no .mcap or .db3 file{hint}")
        listed = self._listed()
        if any(name in found for name in listed):
            self.missing += [name for name in listed if name not in found]
            return [found[name] for name in listed if name in found]
        # Playing a compressed bag leaves an expanded copy beside each file.
        names = [name for name in found if name.removesuffix(".zstd") not in found.keys() - {name}]
        return [found[name] for name in sorted(names, key=_numbers_in_order)]

    def _listed(self) -> list[str]:
        try:
            content = yaml.load((self.path / METADATA).read_bytes(), _LOADER)
            about = content["rosbag2_bagfile_information"]
            if about["version"] > METADATA_VERSION:
                raise later_format(self.path, about["version"], METADATA_VERSION)
            self.promised = about["message_count"]
            return list(dict.fromkeys(Path(name).name for name in about["relative_file_paths"]))
        except (FileNotFoundError, yaml.YAMLError, KeyError, TypeError):
            self.missing.append(METADATA)
            return []

    def _open(self, path: Path) -> BagFile:
        start = b""
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(len(sqlite_file.MAGIC))
        if start.startswith(ZSTD_MAGIC) and path.suffix == ".zstd":
            expanded = self._scratch() / path.stem
            with path.open("rb") as source, expanded.open("wb") as copy, suppress(DamagedError):
                copy.writelines(expand_stream(source))  # Damage leaves it cut short.
            return self._open(expanded)
        if start == sqlite_file.MAGIC:
            return SqliteFile(path, self._scratch)
        if version := re.match(rb"\x89MCAP([1-9])\r\n", start):
            raise later_format(path, version[1].decode(), 0)
        # A file of a folder may have been cut to nothing, and one that is listed may be damaged.
        is_mcap = mcap_records.MAGIC.startswith(start[:8]) and (start or path != self.path)
        if not is_mcap and self.promised is None:
            raise InputError(f"{path} is not a bag: it is neither MCAP nor SQLite")
        return McapFile(path)

    def _scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="causal_robot_")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


def _is_storage(path: Path) -> bool:
    # macOS leaves a hidden ._NAME beside each file that it copies.
    return path.name.endswith(_SUFFIXES) and not path.name.startswith("._") and path.is_file()


def _numbers_in_order(name: str) -> str:
    """So that bag_10 follows bag_9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)
