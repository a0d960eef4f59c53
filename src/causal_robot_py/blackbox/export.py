"""One episode as a bag of its own, which can be verified without the rest of its log."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from causal_robot_py.blackbox.bag import Bag
from causal_robot_py.blackbox.envelopes import from_event, heading_of, stamp_of, to_event
from causal_robot_py.blackbox.keys import public_hex, read_private_key
from causal_robot_py.blackbox.own_events import SETUP_KINDS, EpisodeExported, Recording, decode_as
from causal_robot_py.blackbox.reader import SAME_FRAME, Log
from causal_robot_py.blackbox.records import EVENT_TYPE, IMAGE_TYPE, SEAL_TYPE, Record, Topic
from causal_robot_py.blackbox.seals import Seal
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.blackbox.writer import BagWriter
from causal_robot_py.core.events import Event, SceneLatched

_CALIBRATION = ("tf2_msgs/msg/TFMessage", "sensor_msgs/msg/CameraInfo")
_STATE = (*_CALIBRATION, "sensor_msgs/msg/JointState", "nav_msgs/msg/Odometry", "std_msgs/msg/Bool")
"""Other topics, such as /rosout, may speak of other episodes."""


def export(
    bag: Path | str,
    new_folder: Path,
    episode_id: str | None = None,
    *,
    images: bool = True,
    private_key: Path | None = None,
) -> str:
    """Copy an episode, by default the latest, with its seals and its setup. Returns its id.

    A log that is still open, or was cut, lacks the seal which says that an episode has no more
    events. If the episode has ended and `private_key` is the log's, that seal is made now.
    """
    log = Log(bag)
    episode = log.episode(episode_id)
    stamps = [each.scene.stamp for each in episode.every(SceneLatched)] if images else []
    selection = _Selection(episode.id, stamps, images)
    first = next(log.event_records(episode.id))
    if log.recording:
        kept = [record for stretch in _stretches(log.bag) for record in selection.signed(*stretch)]
        closing_seal = _closing_seal(kept, episode.id, private_key) if private_key else []
        if closing_seal and episode.end and not verify(bag).problems:
            kept += closing_seal
    else:
        kept = list(filter(selection.unsigned, log.bag.records()))
    notice = EpisodeExported(episode=episode.id, withheld=tuple(sorted(selection.withheld)))
    fields: dict[str, Any] = {"stamp": 0, "source": "export", "run": "", "sequence": 0}
    event = Event(**fields, episode="", kind=notice.kind, payload=notice.model_dump_json())
    with closing(BagWriter(new_folder)) as writer:
        writer.write(first.topic, from_event(event), (kept or [first])[0].nanoseconds)
        for topic, data, nanoseconds, _ in kept:
            writer.write(topic, data, nanoseconds)
    return episode.id


class _Selection:
    def __init__(self, episode: str, stamps: list[float], video: bool) -> None:
        self.withheld: set[str] = set()
        self._episode, self._stamps = episode, stamps
        self._types = (EVENT_TYPE, *_STATE, *[IMAGE_TYPE] * video)
        self._seen: set[tuple[Topic, bytes]] = set()

    def signed(self, records: list[Record], seal: Record) -> list[Record]:
        """What to copy of a seal and the messages that it covers."""
        if records and (notice := _as_notice(records[0])):  # The log is an export itself.
            self.withheld.update(notice.withheld)
            records = records[1:]
        sealed_as = Seal.from_bytes(seal.data).statement.episode
        if sealed_as == self._episode:
            self.withheld |= {r.topic.name for r in records if r.topic.type not in self._types}
            return [*(record for record in records if record.topic.type in self._types), seal]
        if not sealed_as and len(records) == 1 and self._is_background(records[0]):
            return [*records, seal]
        return []

    def unsigned(self, record: Record) -> bool:
        """Whether to copy a message of a bag that has no seals."""
        if record.topic.type == EVENT_TYPE and heading_of(record.data).episode == self._episode:
            return True
        return self._is_background(record)

    def _is_background(self, record: Record) -> bool:
        topic, data = record.topic, record.data
        if topic.type == EVENT_TYPE:
            event = to_event(data)
            belongs = event.kind in SETUP_KINDS and not event.episode
            data = b"" if event.kind == Recording.kind else data  # One file's opening is enough.
        elif topic.has_scene_images:
            belongs = any(abs(stamp - stamp_of(data)) < SAME_FRAME for stamp in self._stamps)
        else:
            belongs = topic.type in _CALIBRATION and topic.is_latched
        if not belongs or (topic, data) in self._seen:
            return False
        self._seen.add((topic, data))
        return True


def _as_notice(record: Record) -> EpisodeExported | None:
    if record.topic.type == EVENT_TYPE and heading_of(record.data).kind == EpisodeExported.kind:
        return decode_as(EpisodeExported, to_event(record.data))
    return None


def _stretches(bag: Bag) -> Iterator[tuple[list[Record], Record]]:
    """Each seal, after the messages that it covers."""
    records: list[Record] = []
    for record in bag.records():
        if record.topic.type == SEAL_TYPE:
            yield records, record
            records = []
        else:
            records.append(record)


def _closing_seal(kept: list[Record], episode: str, private_key: Path) -> list[Record]:
    seals = [(Seal.from_bytes(r.data), r) for r in kept if r.topic.type == SEAL_TYPE]
    own = [seal.statement for seal, _ in seals if seal.statement.episode == episode]
    if not own or own[-1].closes:
        return []
    key, (last, record) = read_private_key(private_key), seals[-1]
    if public_hex(key) != last.statement.key:
        return []
    closing_fields = {
        "number": last.statement.number + 1,
        "previous": "",
        "nanoseconds": record.nanoseconds,
        "episode_number": own[-1].episode_number + 1,
        "topics": {},
        "event": "",
        "missed": 0,
        "closes": "episode",
    }
    seal = Seal.sign(own[-1].model_copy(update=closing_fields), key)
    return [record._replace(data=seal.to_bytes())]
