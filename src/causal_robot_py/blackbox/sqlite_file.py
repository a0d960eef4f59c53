"""Reading one SQLite file of `ros2 bag record`, without changing it."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from causal_robot_py.blackbox.compression import ZSTD_MAGIC, expand
from causal_robot_py.blackbox.mcap_file import Wanted
from causal_robot_py.blackbox.records import DamagedError, Record, Topic
from causal_robot_py.core.errors import InputError, later_format

MAGIC = b"SQLite format 3\0"
_SCHEMA_VERSION = 4
_MALFORMED = (sqlite3.DatabaseError, AttributeError, KeyError, TypeError, UnicodeDecodeError)
"""In a damaged file, a column may hold a value of any type."""


class SqliteFile:
    """Has the methods of `McapFile`. A message's place is its row."""

    is_finished = True

    def __init__(self, path: Path, scratch: Callable[[], Path]) -> None:
        self.path = self._source = path
        self.messages = 0
        self._options = "immutable=1"
        journal = path.with_name(f"{path.name}-wal")
        if journal.exists() and journal.stat().st_size:
            # A crash left the last messages in the journal, and taking them in is a write.
            folder, self._options = scratch(), "mode=rw"
            shutil.copyfile(journal, folder / journal.name)
            self._source = Path(shutil.copyfile(path, folder / path.name))
        with suppress(DamagedError), self._open() as database:
            self._check_schema(database)

    def scan(self, wanted: Wanted | None = None) -> Iterator[Record]:
        """Each message of the wanted topics, in the order of writing."""
        with self._open() as database:
            topics = self._topics(database)
            numbers = [str(int(n)) for n, topic in topics.items() if not wanted or wanted(topic)]
            if numbers:
                condition = f"topic_id IN ({','.join(numbers)})" if wanted else "1"
                yield from _select(database, topics, condition)
            (self.messages,) = database.execute("SELECT count(*) FROM messages").fetchone()

    def at(self, place: int) -> list[Record]:
        """The message in a row."""
        with self._open() as database:
            return list(_select(database, self._topics(database), f"id = {place:d}"))

    def stored(self, name: str) -> None:
        """The suite writes no SQLite, so there is no index of its own."""

    def check_sums(self) -> None:
        """Raise unless SQLite finds the file sound."""
        with self._open() as database:
            if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it fails SQLite's check")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = f"{self._source.resolve().as_uri()}?{self._options}"
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                # Without this, a file that is shorter than its header says gives no row at all.
                database.execute("PRAGMA writable_schema = ON")
                yield database
        except _MALFORMED as error:
            raise DamagedError(f"{self.path} is damaged: {error}") from error

    def _check_schema(self, database: sqlite3.Connection) -> None:
        tables = _tables(database)
        if "schema" in tables:
            (version,) = database.execute("SELECT max(schema_version) FROM schema").fetchone()
            if (version or 0) > _SCHEMA_VERSION:
                raise later_format(self.path, version, _SCHEMA_VERSION)
        if not {"topics", "messages"} <= tables:
            raise InputError(f"{self.path} is not a bag: it has no topics and messages")

    def _topics(self, database: sqlite3.Connection) -> dict[int, Topic]:
        definitions = {}
        if "message_definitions" in _tables(database):
            columns = "topic_type, encoding, encoded_message_definition"
            rows = database.execute(f"SELECT {columns} FROM message_definitions")
            definitions = {name: (language, text.encode()) for name, language, text in rows}
        rows, topics = database.execute("SELECT * FROM topics"), {}
        for row in rows:
            topic = dict(zip((column[0] for column in rows.description), row, strict=True))
            name, type_name, form = topic["name"], topic["type"], topic["serialization_format"]
            language, text = definitions.get(type_name, ("ros2msg", b""))
            qos = topic.get("offered_qos_profiles", "")
            topics[topic["id"]] = Topic(name, type_name, text, qos, language, form)
        return topics


def _tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}


def _select(
    database: sqlite3.Connection, topics: dict[int, Topic], condition: str
) -> Iterator[Record]:
    query = f"SELECT topic_id, data, timestamp, id FROM messages WHERE {condition} ORDER BY id"
    record = tuple.__new__  # Twice as quick as calling the class.
    for number, data, time, row in database.execute(query):
        if data[:4] == ZSTD_MAGIC:
            data = expand(data)
        yield record(Record, (topics[number], data, time, row))
