"""The events that are about the record itself. They belong to no episode."""

from typing import ClassVar, TypeVar

from pydantic import ConfigDict, JsonValue, ValidationError

from causal_robot_py.core.data import Data
from causal_robot_py.core.events import Event, NodeStarted


class Lasting(Data):
    """Passes over the fields that a later release adds within one format version."""

    model_config = ConfigDict(extra="ignore")


class PreviousLog(Lasting):
    """The log that a recorder found in its folder, as it found it."""

    bag: str
    seal: str
    """The hash of its last seal."""
    nanoseconds: int
    """When that seal was made."""
    was_closed: bool


class Recording(Lasting):
    """Opens each file of a log."""

    kind: ClassVar[str] = "recording"
    bag: str
    robot: str
    operator: str
    computer: str
    version: str
    settings: dict[str, JsonValue]
    previous: PreviousLog | None
    heard: dict[str, int]
    """For each recent run of a node, how many of its events came before this file."""


class FileUsed(Lasting):
    """A file that one of a node's settings names."""

    kind: ClassVar[str] = "file_used"
    setting: str
    path: str
    sha256: str
    text: str | None
    """None for a file that is too large, or is not text."""


class LogDeleted(Lasting):
    """The retention limit removed an older log."""

    kind: ClassVar[str] = "log_deleted"
    bag: str


class EpisodeExported(Lasting):
    """Opens an export. It is not signed, and only says what the export is to be verified as."""

    kind: ClassVar[str] = "episode_exported"
    episode: str
    withheld: tuple[str, ...]
    """Topics whose messages were left out."""


OwnEvent = Recording | FileUsed | LogDeleted | EpisodeExported
SETUP_KINDS = (Recording.kind, NodeStarted.kind, FileUsed.kind)
"""These hold for every episode that follows."""

E = TypeVar("E", Recording, FileUsed, LogDeleted, EpisodeExported)


def decode_as(kind: type[E], event: Event) -> E | None:
    """The payload, if the event is a readable one of this kind."""
    try:
        return kind.model_validate_json(event.payload) if event.kind == kind.kind else None
    except ValidationError:
        return None
