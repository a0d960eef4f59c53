import csv
import os
import subprocess
import sys

import pytest
from recorded_logs import (
    JOINTS,
    event,
    joints,
    jpeg,
    play,
    record,
    recorder_of,
    short_episode,
)
from rosbags.highlevel import AnyReader

from causal_robot_py.blackbox.mcap_file import McapFile
from causal_robot_py.blackbox.reader import Log, read_episode, read_events, read_records
from causal_robot_py.blackbox.records import EVENT_TYPE, Topic
from causal_robot_py.blackbox.repair import finish_if_cut
from causal_robot_py.blackbox.writer import BagWriter
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import EpisodeEnded, EpisodeStarted, OperatorNoted, SceneLatched

EVENTS = Topic.of("/causal_robot/events", EVENT_TYPE, latched=True)
STARTED, ENDED = EpisodeStarted(base=0, queue=(1,)), EpisodeEnded(outcome="stood", height=2)


def write_bag(folder, **changes):
    writer = BagWriter(folder)
    for sequence, each in enumerate([("a", STARTED), ("a", ENDED), ("b", STARTED)]):
        writer.write(EVENTS, event(sequence, *each, **changes), 10**9 * (sequence + 1))
    return writer


def read_with_rosbags(folder):
    with AnyReader([folder]) as reader:
        return [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]


def test_another_reader_decodes_every_message_from_the_embedded_schemas(tmp_path):
    bag = record(tmp_path / "bag", *map(short_episode, "abc"), split_megabytes=0.01)
    messages = read_with_rosbags(bag)
    assert len(messages) == Log(bag).messages
    kinds = [each.kind for each in messages if each.__msgtype__ == EVENT_TYPE]
    assert kinds == [each.kind for each in read_events(bag)]


@pytest.mark.parametrize("closed", [True, False])
def test_episodes_and_images_come_back_as_written(tmp_path, closed):
    episodes = [short_episode(f"e{number}", stamp=1.8e9 + number / 3) for number in range(24)]
    recorder = play(recorder_of(tmp_path / "bag", split_megabytes=0.01), *episodes)
    recorder.log("e3", note := OperatorNoted(operator="Ada", text="It wobbled."))
    recorder.log("of-another-log", note)
    if closed:
        recorder.close()
    log = Log(tmp_path / "bag")
    assert len(log.bag.files) > 10
    assert [(each.id, each.outcome) for each in log.episodes] == [(e.id, "stood") for e in episodes]
    assert log.episode() == episodes[-1]
    assert log.episode("e3").payloads == (*episodes[3].payloads, note)
    for episode in episodes:
        scene = episode.every(SceneLatched)[0].scene
        assert log.image(scene) == jpeg(scene.stamp)
    assert log.image(scene.model_copy(update={"stamp": 5.0})) is None
    with pytest.raises(InputError, match="no episode 'c'; the latest are e19, e20"):
        log.episode("c")


def test_a_finished_log_is_not_read_through_for_one_episode(tmp_path, monkeypatch):
    bag = record(tmp_path / "bag", *map(short_episode, "abc"), split_megabytes=0.01)
    monkeypatch.delattr(McapFile, "scan")
    assert read_episode(bag, "b") == short_episode("b")


def test_a_log_cut_at_any_byte_gives_each_whole_record_before_the_cut(tmp_path):
    recorder = recorder_of(tmp_path / "bag")
    recorder.stream(JOINTS, joints(0.0))  # It ends in zeros, as a power cut does.
    recorder.log("a", STARTED)
    recorder.close()
    path = tmp_path / "bag" / "bag_0.mcap"
    (tmp_path / "bag" / "metadata.yaml").unlink()
    whole, records = path.read_bytes(), list(read_records(path))
    ends = [whole.index(each.data, each.place) + len(each.data) for each in records]
    assert len(records) == 8
    for length in reversed(range(len(whole))):
        os.truncate(path, length)
        assert list(read_records(path.parent)) == records[: sum(end <= length for end in ends)]


def test_zeros_that_a_power_cut_left_are_not_read_as_events(tmp_path):
    write_bag(tmp_path / "bag")
    path = tmp_path / "bag" / "bag_0.mcap"
    written = path.read_bytes()
    for lost in range(130):
        for more in (0, 100_000):
            path.write_bytes(written[: len(written) - lost] + bytes(lost + more))
            assert len(list(read_events(path))) == Log(path).messages == (3 if lost < 2 else 2)


def test_a_bag_that_was_never_closed_can_be_finished(tmp_path, cli):
    bag = play(
        recorder_of(tmp_path / "bag", split_megabytes=0.01), *map(short_episode, "abc")
    ).folder
    listed = cli("blackbox", "list", bag, "--json").json
    assert "metadata.yaml is missing" in listed["faults"]
    repaired = cli("blackbox", "repair", bag, "--out", tmp_path / "new", "--json").json
    finish_if_cut(bag)
    counts = [len(read_with_rosbags(folder)) for folder in (bag, tmp_path / "new")]
    assert counts == [listed["messages"], repaired["messages"]] == [listed["messages"]] * 2


def test_repair_saves_what_lies_before_damage_and_in_later_files(tmp_path, cli):
    bag = record(tmp_path / "bag", *map(short_episode, "abcd"), split_megabytes=0.01)
    path = bag / "bag_1.mcap"
    lost = list(read_records(path))[2:]
    total, content = Log(bag).messages, path.read_bytes()
    path.write_bytes(content[: lost[0].place] + bytes(50) + content[lost[0].place + 50 : -9])
    assert "bag_1.mcap is damaged" in cli("blackbox", "list", bag).refusal
    repaired = cli("blackbox", "repair", bag, "--out", tmp_path / "new", "--json").json
    assert repaired["messages"] == total - len(lost)
    assert read_episode(tmp_path / "new", "d") == short_episode("d")


def test_nothing_is_overwritten(tmp_path, cli):
    bag = record(tmp_path / "bag", short_episode("a"))
    before = {path: path.read_bytes() for path in bag.iterdir()}
    for command in ("repair", "export"):
        assert "exists" in cli("blackbox", command, bag, "--out", bag).refusal
    assert "exists" in cli("blackbox", "list", bag, "--csv", bag / "metadata.yaml").refusal
    assert recorder_of(bag).folder == tmp_path / "bag-2"
    assert {path: path.read_bytes() for path in bag.iterdir()} == before


def test_list_counts_messages_and_names_outcomes(tmp_path, cli):
    write_bag(tmp_path / "bag").close()
    listed = cli("blackbox", "list", tmp_path / "bag", "--json").json
    assert (listed["messages"], listed["faults"]) == (3, [])
    outcomes = [(each["id"], each["outcome"]) for each in listed["episodes"]]
    assert outcomes == [("a", "stood"), ("b", "unfinished")]


def test_what_users_typed_stays_text_in_the_csv(tmp_path, cli):
    recorder = recorder_of(tmp_path / "bag", robot_name="=1+1", operator="\t@Zoë")
    play(recorder, short_episode("-a"))
    recorder.log("-a", OperatorNoted(operator="+x", text='a "b",\n=c'))
    assert cli("blackbox", "list", recorder.folder, "--csv", tmp_path / "table.csv").code == 0
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    cells = [row[name] for name in ("episode", "robot", "operator", "notes")]
    assert cells == ["'-a", "'=1+1", "'\t@Zoë", '\'+x: a "b",\n=c']


def test_an_unreadable_event_is_refused_as_such(tmp_path):
    write_bag(tmp_path / "bag", payload='{"base": "x"}').close()
    with pytest.raises(InputError, match="event 2 of task is damaged"):
        read_episode(tmp_path / "bag")


@pytest.mark.parametrize("command", ["list", "verify", "replay"])
def test_a_later_format_is_refused_as_such(tmp_path, cli, command):
    write_bag(tmp_path / "events", format_version=2).close()
    for name, file, old, new in (
        ("folder", "metadata.yaml", b"version: 8", b"version: 12"),
        ("mcap", "mcap_0.mcap", b"MCAP0", b"MCAP1"),
    ):
        write_bag(tmp_path / name).close()
        path = tmp_path / name / file
        path.write_bytes(path.read_bytes().replace(old, new))
    for name, version in (("events", 2), ("folder", 12), ("mcap", 1)):
        assert f"format version {version}," in cli("blackbox", command, tmp_path / name).refusal


@pytest.mark.parametrize("command", ["list", "verify", "replay", "repair", "export"])
def test_what_is_not_a_bag_is_refused_by_name(tmp_path, cli, command):
    (tmp_path / "folder").mkdir()
    for name in ("notes.txt", "folder/notes.mcap", "folder/notes.db3"):
        (tmp_path / name).write_text("The tower fell at noon.")
    (tmp_path / "empty.bin").touch()
    out = ["--out", tmp_path / "new"] * (command in ("repair", "export"))
    for name in ("notes.txt", "empty.bin", "missing", "folder", "folder/notes.mcap", "."):
        assert str(tmp_path / name) in cli("blackbox", command, tmp_path / name, *out).refusal
    assert not (tmp_path / "new").exists()


def test_the_commands_need_neither_ros_nor_torch(tmp_path):
    bag, out = str(record(tmp_path / "bag", short_episode("a"))), str(tmp_path)
    script = f"""
import sys
sys.modules.update(rclpy=None, causal_robot=None, torch=None)
from causal_robot_py.cli.main import main
for words in (["list"], ["verify"], ["repair", "--out={out}/a"], ["export", "--out={out}/b"]):
    assert main(["blackbox", *words, {bag!r}]) == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)
