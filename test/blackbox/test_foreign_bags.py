"""Bags that `ros2 bag record` makes, here written by other libraries."""

import os
import shutil
import sqlite3

import pytest
import zstandard
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from recorded_logs import event, jpeg, record, short_episode
from rosbags import rosbag2

from causal_robot_py.blackbox.message_types import message_types
from causal_robot_py.blackbox.reader import Log, read_episode, read_records
from causal_robot_py.blackbox.records import SEAL_TYPE
from causal_robot_py.core.events import SceneLatched

EPISODES = [short_episode("a", 1), short_episode("b", 2)]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """All that a subscriber would have heard."""
    bag = record(tmp_path_factory.mktemp("logs") / "bag", *EPISODES)
    return [each for each in read_records(bag) if each.topic.type != SEAL_TYPE][1:]


def write_rosbag(folder, records, storage="SQLITE3", mode=None):
    writer = rosbag2.Writer(folder, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if mode:
        writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {
            topic: writer.add_connection(topic.name, topic.type, typestore=message_types())
            for topic in dict.fromkeys(each.topic for each in records)
        }
        for topic, data, nanoseconds, _ in records:
            writer.write(connections[topic], nanoseconds, data)
    return folder


def write_mcap(path, records, **options):
    with path.open("wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start("ros2")
        for topic, data, nanoseconds, _ in records:
            if topic not in channels:
                schema = writer.register_schema(topic.type, "ros2msg", topic.definition)
                channels[topic] = writer.register_channel(topic.name, "cdr", schema)
            writer.add_message(channels[topic], nanoseconds, data, nanoseconds)
        writer.finish()
    return path


def assert_holds_the_episodes(bag, records):
    log = Log(bag)
    assert log.messages == len(records)
    assert [log.episode(each.id) for each in log.episodes] == EPISODES
    assert log.image(EPISODES[1].every(SceneLatched)[0].scene) == jpeg(2)


@pytest.mark.parametrize("mode", [None, "FILE", "MESSAGE"])
@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_each_storage_and_compression_is_read(tmp_path, records, cli, storage, mode):
    bag = write_rosbag(tmp_path / "bag", records, storage, mode)
    assert_holds_the_episodes(bag, records)
    assert "unsigned" in cli("blackbox", "verify", bag).out
    assert cli("blackbox", "export", bag, "--episode", "a", "--out", tmp_path / "a").code == 0
    assert [each.id for each in Log(tmp_path / "a").episodes] == ["a"]
    assert read_episode(tmp_path / "a") == EPISODES[0]
    (bag / "metadata.yaml").unlink()
    assert cli("blackbox", "repair", bag, "--out", tmp_path / "new").code == 0
    assert_holds_the_episodes(tmp_path / "new", records)


@pytest.mark.parametrize("compression", CompressionType)
def test_chunks_give_their_messages_wherever_they_are_cut(tmp_path, records, compression):
    path = write_mcap(tmp_path / "a.mcap", records, compression=compression, chunk_size=2000)
    assert_holds_the_episodes(path, records)
    whole, sent, counts = path.read_bytes(), [each.data for each in records], set()
    for length in range(len(whole), 8, -11):
        os.truncate(path, length)
        read = [each.data for each in read_records(path)]
        assert read == sent[: len(read)]
        if compression == CompressionType.NONE:
            stored = (each.nanoseconds.to_bytes(8, "little") + each.data for each in records)
            assert len(read) == sum(each in whole[:length] for each in stored)
        counts.add(len(read))
    assert len(counts) > 2


def test_a_long_compressed_chunk_that_is_torn_gives_its_first_part(tmp_path, records):
    stage = EPISODES[0].payloads[2]
    many = [records[1]._replace(data=event(number, "a", stage)) for number in range(4000)]
    path = write_mcap(tmp_path / "a.mcap", many)
    os.truncate(path, (path.stat().st_size - 16 * len(many)) * 3 // 4)
    assert 1000 < Log(path).messages < 4000


def test_a_split_bag_with_an_expanded_copy_beside_a_file_counts_once(tmp_path, records):
    for number, each in enumerate(records):
        plain = write_mcap(tmp_path / f"bag_{number}.mcap", [each])
        plain.with_suffix(".mcap.zstd").write_bytes(zstandard.compress(plain.read_bytes()))
        if number != 3:
            plain.unlink()
    assert_holds_the_episodes(tmp_path, records)


def test_sqlite_that_a_crash_left_with_a_journal_is_read_and_left_alone(tmp_path, records):
    (path,) = write_rosbag(tmp_path / "bag", records).glob("*.db3")
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        database.execute(
            "INSERT INTO messages SELECT id + 99, topic_id, timestamp, data FROM messages"
        )
    crashed = shutil.copytree(path.parent, tmp_path / "crashed")
    database.close()
    before = {file: file.read_bytes() for file in crashed.iterdir()}
    assert Log(crashed).messages == 2 * len(records)
    assert read_episode(crashed) == EPISODES[1]
    assert {file: file.read_bytes() for file in crashed.iterdir()} == before


def test_sqlite_that_is_cut_is_repaired_up_to_the_cut(tmp_path, records, cli):
    (path,) = write_rosbag(tmp_path / "bag", records * 20).glob("*.db3")
    os.truncate(path, path.stat().st_size // 2 // 4096 * 4096)
    assert cli("blackbox", "verify", path.parent).code == 1
    repaired = cli("blackbox", "repair", path.parent, "--out", tmp_path / "new", "--json").json
    assert len(records) * 5 < repaired["messages"] < len(records) * 20


def test_sqlite_of_another_program_or_a_later_rosbag2_is_refused(tmp_path, records, cli):
    (later,) = write_rosbag(tmp_path / "bag", records).glob("*.db3")
    other = tmp_path / "shop.db3"
    for path, change in (
        (later, "UPDATE schema SET schema_version = 9"),
        (other, "CREATE TABLE t(x)"),
    ):
        with sqlite3.connect(path) as database:
            database.execute(change)
    for command in (["list"], ["verify"], ["repair", "--out", tmp_path / "new"]):
        assert "format version 9" in cli("blackbox", *command, later).refusal
        assert f"{other} is not a bag" in cli("blackbox", *command, other).refusal
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("no_metadata_split_mcap", None),
        ("v4_split_mcap", 6074),
        ("v4_talker_sqlite", 20),
        ("v5_mcap", 150),
        ("v7_mcap", 7),
        ("v8_services_sqlite", 10),
    ],
)
def test_recordings_of_ros2_bag_are_listed_and_repaired(reference, cli, tmp_path, name, count):
    bag = reference / "bags" / name
    count = count or sum(
        1 for path in bag.iterdir() for _ in make_reader(path.open("rb")).iter_messages()
    )
    assert cli("blackbox", "list", bag, "--json").json["messages"] == count
    assert cli("blackbox", "verify", bag, "--json").json["status"] == "unsigned"
    assert cli("blackbox", "repair", bag, "--out", tmp_path / "new").code == 0
    with rosbag2.Reader(tmp_path / "new") as reader:
        assert sum(1 for _ in reader.messages()) == count
