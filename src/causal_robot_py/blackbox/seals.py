"""The signed chain. Each seal vouches for the messages between the seal before it and itself."""

import hashlib
import struct
import uuid
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import ValidationError

from causal_robot_py.blackbox.envelopes import seal_fields
from causal_robot_py.blackbox.keys import is_signed, public_hex
from causal_robot_py.blackbox.own_events import Lasting
from causal_robot_py.blackbox.records import SEAL_TYPE, DamagedError, Record
from causal_robot_py.core.errors import later_format

FORMAT_VERSION = 1


class Signer(Lasting):
    """What the statements of every format version have."""

    format_version: int
    key: str
    """Public, in hex."""


class Statement(Signer):
    """What a seal says. Fields that have their default are not stored."""

    log: str
    """Random, so that a seal fits no other log."""
    number: int
    previous: str
    """The hash of the seal before."""
    nanoseconds: int
    topics: dict[str, str]
    """For each topic, the digest of its messages."""
    episode: str = ""
    episode_number: int = 0
    """Counts the episode's seals, so that an export shows if one is left out."""
    event: str = ""
    """Which event it seals, in words. An event has a seal to itself."""
    missed: int = 0
    """How many events of the same node, just before that one, no log holds."""
    closes: Literal["", "episode", "log"] = ""
    """What has no seal after this one."""


@dataclass(frozen=True)
class Seal:
    """A statement, as it was signed."""

    statement: Statement
    text: str
    signature: str

    @classmethod
    def sign(cls, statement: Statement, key: Ed25519PrivateKey) -> "Seal":
        """A new seal."""
        text = statement.model_dump_json(exclude_defaults=True)
        return cls(statement, text, key.sign(text.encode()).hex())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Seal":
        """From a serialised `Seal.msg`. The signature is not checked."""
        text, signature = seal_fields(data)
        try:
            statement = Statement.model_validate_json(text)
            if statement.format_version == FORMAT_VERSION:
                return cls(statement, text, signature)
        except ValidationError:
            pass
        raise _why_unreadable(text, signature)

    def to_bytes(self) -> bytes:
        """As a serialised `Seal.msg`."""
        from causal_robot_py.blackbox.message_types import serialise  # Readers do without.

        return serialise(SEAL_TYPE, statement=self.text, signature=self.signature)

    @property
    def hash(self) -> str:
        """Of the statement and the signature."""
        return hashlib.sha256((self.text + self.signature).encode()).hexdigest()


def _why_unreadable(text: str, signature: str) -> Exception:
    try:
        signer = Signer.model_validate_json(text)
    except ValidationError:
        return DamagedError("a seal is damaged")
    if signer.format_version > FORMAT_VERSION and is_signed(signer.key, text, signature):
        return later_format("the log's chain", signer.format_version, FORMAT_VERSION)
    return DamagedError("a seal is damaged")


class Digests:
    """The SHA-256 of each topic's messages since the last seal."""

    def __init__(self) -> None:
        self._hashes: dict[str, Any] = {}
        self._topics: set[object] = set()

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def add(self, record: Record) -> None:
        """Take in a message; with a topic's first, also what gives its bytes their meaning."""
        topic = record.topic
        if topic not in self._topics:
            self._topics.add(topic)
            digest = self._hashes.setdefault(topic.name, hashlib.sha256())
            for part in (topic.type.encode(), topic.definition):
                digest.update(struct.pack("<Q", len(part)) + part)
        digest = self._hashes[topic.name]
        digest.update(struct.pack("<QQ", record.nanoseconds % 2**64, len(record.data)))
        digest.update(record.data)

    def take(self) -> dict[str, str]:
        """The digests in hex. The next message starts afresh."""
        digests = {name: digest.hexdigest() for name, digest in self._hashes.items()}
        self._hashes, self._topics = {}, set()
        return digests


class Chain:
    """Makes the seals of one log."""

    def __init__(self, key: Ed25519PrivateKey) -> None:
        self.head = ""
        """The hash of the latest seal."""
        self.episodes: Counter[str] = Counter()
        """How many seals each has."""
        self._key, self._number = key, 0
        self._common: dict[str, Any] = {"key": public_hex(key), "log": uuid.uuid4().hex}

    def seal(self, topics: dict[str, str], nanoseconds: int, episode: str, **more: Any) -> Seal:
        """The next seal; `more` are further fields of its statement."""
        statement = Statement(
            format_version=FORMAT_VERSION,
            number=self._number,
            previous=self.head,
            nanoseconds=nanoseconds,
            topics=topics,
            episode=episode,
            episode_number=self.episodes[episode],
            **self._common | more,
        )
        seal = Seal.sign(statement, self._key)
        self.head, self._number = seal.hash, self._number + 1
        if episode:
            self.episodes[episode] += 1
        return seal
