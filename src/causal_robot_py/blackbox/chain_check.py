"""Following the seals of a log or of an export, message by message."""

from causal_robot_py.blackbox.envelopes import to_event
from causal_robot_py.blackbox.keys import is_signed
from causal_robot_py.blackbox.own_events import EpisodeExported, Recording, decode_as
from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE, Record
from causal_robot_py.blackbox.seals import Digests, Seal, Statement


class ChainCheck:
    """Give it each message in turn, then call `finish`."""

    def __init__(self, trusted_key: str = "") -> None:
        self.key = trusted_key
        """Without a trusted one, that of the first seal."""
        self.problems: list[str] = []
        self.gaps: list[str] = []
        self.events = 0
        self.unsealed = 0
        """Messages since the last seal."""
        self.last: Seal | None = None
        self.is_closed = False
        self.export: EpisodeExported | None = None
        self.opening: tuple[Recording, int] | None = None
        """The first event, and when it was recorded."""
        self._digests = Digests()
        self._head = ""
        self._unsealed_events = 0
        self._episode_seals = 0
        self._foreign_keys: set[str] = set()

    def add(self, record: Record) -> None:
        """The next message."""
        if record.topic.type == SEAL_TYPE:
            self._check(Seal.from_bytes(record.data))
            return
        if record.topic.type == EVENT_TYPE:
            if not (self.last or self.unsealed or self.export):
                event = to_event(record.data)
                if export := decode_as(EpisodeExported, event):
                    self.export = export
                    return
                if recording := decode_as(Recording, event):
                    self.opening = (recording, record.nanoseconds)
            self.events += 1
            self._unsealed_events += 1
        self._digests.add(record)
        self.unsealed += 1

    def finish(self) -> None:
        """There are no more."""
        self._check_signature()
        if self.is_closed and self.unsealed:
            self.problems.append(f"messages were added after the end: {self.unsealed}")
        elif (self.last or self.opening) and self._unsealed_events > 1:
            # A cut can part one event from its seal, and no more.
            self.problems.append(f"the last {self._unsealed_events} events have no seal")

    def _check(self, seal: Seal) -> None:
        statement = seal.statement
        self.key = self.key or statement.key
        if statement.key != self.key and statement.key not in self._foreign_keys:
            self._foreign_keys.add(statement.key)
            self.problems.append(f"it is signed with another key, {statement.key}")
        if statement.previous != self._head:
            # A signature covers every seal that links to it, so only a break needs one checked.
            self._check_signature()
        if self.is_closed:
            self.problems.append(f"seal {statement.number} comes after the end")
        if self.export:
            self._check_place_in_export(statement, self.export.episode)
        else:
            self._check_place_in_log(statement)
        self._check_messages(statement)
        if statement.missed:
            self.gaps.append(f"gap: events missed before {statement.event}: {statement.missed}")
        self.last, self._head = seal, seal.hash

    def _check_signature(self) -> None:
        seal = self.last
        if seal and not is_signed(seal.statement.key, seal.text, seal.signature):
            self.problems.append(f"seal {seal.statement.number} has a false signature")

    def _check_place_in_log(self, statement: Statement) -> None:
        expected = self.last.statement.number + 1 if self.last else 0
        if statement.number != expected:
            self.problems.append(
                f"seal {statement.number} stands where seal {expected} belongs: something was "
                "removed, inserted or reordered"
            )
        elif statement.previous != self._head:
            self.problems.append(f"seal {statement.number} does not follow from the one before")
        self.is_closed |= statement.closes == "log"

    def _check_place_in_export(self, statement: Statement, episode: str) -> None:
        before = self.last.statement if self.last else None
        if statement.episode not in ("", episode) or (before and before.log != statement.log):
            self.problems.append(f"seal {statement.number} is of another episode or log")
        elif before and statement.number <= before.number:
            self.problems.append(f"seal {statement.number} is repeated or out of order")
        elif statement.episode:
            if statement.episode_number != self._episode_seals:
                self.problems.append(
                    f"part of the episode is left out before seal {statement.number}"
                )
            self._episode_seals = statement.episode_number + 1
            self.is_closed |= statement.closes == "episode"

    def _check_messages(self, statement: Statement) -> None:
        found, signed = self._digests.take(), statement.topics
        withheld = self.export.withheld if self.export and not statement.event else ()
        for topic in sorted(found.keys() | signed.keys()) if found != signed else ():
            what = statement.event or f"{topic} before seal {statement.number}"
            if topic not in signed:
                self.problems.append(
                    f"{topic} has a message inserted before seal {statement.number}"
                )
            elif topic not in found:
                if topic not in withheld:
                    self.problems.append(f"{what} was removed")
            elif statement.event and self._unsealed_events > 1:
                self.problems.append(f"an event was inserted or moved beside {what}")
            elif found[topic] != signed[topic]:
                self.problems.append(f"{what} was changed or replaced")
        self.unsealed = self._unsealed_events = 0
