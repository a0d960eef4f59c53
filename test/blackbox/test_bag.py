import json

import pytest
from rosbags.highlevel import AnyReader

from causal_robot_py.blackbox.message_types import EVENT_TYPE, message_types
from causal_robot_py.blackbox.reader import read_episode, read_events
from causal_robot_py.blackbox.repair import finish_if_cut
from causal_robot_py.blackbox.writer import BagWriter, Topic
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import EpisodeEnded, EpisodeStarted

EVENTS = Topic.of("/causal_robot/events", EVENT_TYPE, latched=True)
STARTED, ENDED = EpisodeStarted(base=0, queue=(1,)), EpisodeEnded(outcome="stood", height=2)


def serialised(sequence, episode, payload, /, **changes):
    store = message_types()
    fields = {
        "stamp": store.types["builtin_interfaces/msg/Time"](sec=sequence, nanosec=0),
        "source": "task",
        "run": "r",
        "sequence": sequence,
        "episode": episode,
        "kind": payload.kind,
        "format_version": 1,
        "payload": payload.model_dump_json(),
    }
    return bytes(store.serialize_cdr(store.types[EVENT_TYPE](**fields | changes), EVENT_TYPE))


def write_bag(folder, **changes):
    writer = BagWriter(folder)
    for sequence, event in enumerate([("a", STARTED), ("a", ENDED), ("b", STARTED)]):
        writer.write(EVENTS, serialised(sequence, *event, **changes), 10**9 * (sequence + 1))
    return writer


def read_with_rosbags(folder):
    with AnyReader([folder]) as reader:
        return [reader.deserialize(data, c.msgtype).sequence for c, _, data in reader.messages()]


def test_another_reader_opens_it_from_the_embedded_schema(tmp_path):
    write_bag(tmp_path / "bag").close()
    assert read_with_rosbags(tmp_path / "bag") == [0, 1, 2]


def test_episodes_come_back_as_written(tmp_path):
    write_bag(tmp_path / "bag").close()
    assert read_episode(tmp_path / "bag", "a").payloads == (STARTED, ENDED)
    assert read_episode(tmp_path / "bag").id == "b"
    with pytest.raises(InputError, match="no episode 'c'; the latest are a, b"):
        read_episode(tmp_path / "bag", "c")


def test_a_log_cut_at_any_byte_gives_each_whole_event_before_the_cut(tmp_path):
    write_bag(tmp_path / "bag").close()
    whole = (tmp_path / "bag" / "bag_0.mcap").read_bytes()
    events = list(read_events(tmp_path / "bag"))
    stored = [serialised(e.sequence, e.episode, e.decode()) for e in events]
    ends = [whole.index(data) + len(data) for data in stored]
    cut = tmp_path / "cut.mcap"
    for length in range(8, len(whole)):
        cut.write_bytes(whole[:length])
        assert list(read_events(cut)) == events[: sum(end <= length for end in ends)]


def test_zeros_that_a_power_cut_left_are_not_read_as_events(tmp_path):
    write_bag(tmp_path / "bag")
    path = tmp_path / "bag" / "bag_0.mcap"
    written = path.read_bytes()
    for lost, whole in ((0, 3), (10, 2), (60, 2)):
        path.write_bytes(written[: len(written) - lost] + bytes(100_000))
        assert len(list(read_events(path))) == whole


def test_a_bag_that_was_never_closed_can_be_finished(tmp_path, cli):
    write_bag(tmp_path / "bag")
    assert cli("blackbox", "repair", tmp_path / "bag", "--out", tmp_path / "new").code == 0
    finish_if_cut(tmp_path / "bag")
    assert read_with_rosbags(tmp_path / "bag") == read_with_rosbags(tmp_path / "new") == [0, 1, 2]


def test_nothing_is_overwritten(tmp_path, cli):
    write_bag(tmp_path / "bag").close()
    assert (
        "exists" in cli("blackbox", "repair", tmp_path / "bag", "--out", tmp_path / "bag").refusal
    )
    assert read_with_rosbags(tmp_path / "bag") == [0, 1, 2]


def test_list_counts_messages_and_names_outcomes(tmp_path, cli):
    write_bag(tmp_path / "bag").close()
    listed = cli("blackbox", "list", tmp_path / "bag", "--json").json
    assert listed["messages"] == 3
    assert [(e["id"], e["outcome"]) for e in listed["episodes"]] == [
        ("a", "stood"),
        ("b", "unfinished"),
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"payload": json.dumps({"base": "x"})}, "event 2 of task is damaged"),
    ],
)
def test_an_unreadable_event_is_refused_as_such(tmp_path, changes, cause):
    write_bag(tmp_path / "bag", **changes).close()
    with pytest.raises(InputError, match=cause):
        read_episode(tmp_path / "bag")


def test_what_is_not_a_bag_is_refused_by_name(tmp_path, cli):
    (tmp_path / "notes.txt").write_text("The tower fell at noon.")
    (tmp_path / "empty.bin").touch()
    for name in ("notes.txt", "empty.bin", "missing", "."):
        assert str(tmp_path / name) in cli("blackbox", "list", tmp_path / name).refusal


@pytest.mark.parametrize(
    ("name", "count"), [("v4_split_mcap", 6074), ("v5_mcap", 150), ("v7_mcap", 7)]
)
def test_reads_the_mcap_bags_of_ros2_bag(reference, cli, name, count):
    assert cli("blackbox", "list", reference / "bags" / name, "--json").json["messages"] == count
