import pytest
from recorded_logs import (
    JOINTS,
    TEXTS,
    event,
    jpeg,
    play,
    recorder_of,
    rewrite,
    short_episode,
)

from causal_robot_py.blackbox.envelopes import heading_of
from causal_robot_py.blackbox.export import export
from causal_robot_py.blackbox.reader import Log, read_records
from causal_robot_py.blackbox.records import EVENT_TYPE, IMAGE_TYPE
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import ArmStopped, NodeStarted, OperatorNoted, SceneLatched

BEFORE, WANTED, AFTER = (
    short_episode(*each) for each in (("secret-1", 1), ("x", 2), ("secret-2", 3))
)
NOTE = OperatorNoted(operator="Ada", text="It wobbled.")


def busy_log(folder):
    """The episodes are interleaved with what else goes on, across many files."""
    recorder = recorder_of(folder, split_megabytes=0.01, operator="Ada")
    started = NodeStarted(version="1", settings={"policy": "greedy"})
    play(recorder, Episode(BEFORE.id, BEFORE.payloads[:3]))
    recorder.event(event(0, "", started, source="inference", run="i"))
    recorder.log("", ArmStopped(reason="secret reason"))
    play(recorder, Episode(BEFORE.id, BEFORE.payloads[3:]), sequence=3)
    play(recorder, Episode("x", WANTED.payloads[:3]), sequence=4)
    recorder.log(BEFORE.id, OperatorNoted(operator="Ada", text="secret note"))
    recorder.log("", ArmStopped(reason="the run-stop is pressed"))
    play(recorder, Episode("x", WANTED.payloads[3:]), AFTER, sequence=7)
    recorder.log("x", NOTE)
    return recorder


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    recorder = busy_log(tmp_path_factory.mktemp("logs") / "bag")
    recorder.close()
    return recorder.folder


@pytest.mark.parametrize("images", ["--images", "--no-images"])
def test_an_export_holds_its_episode_and_no_other(bag, tmp_path, cli, images):
    out = tmp_path / "export"
    assert cli("blackbox", "export", bag, "--episode", "x", "--out", out, images).code == 0
    verdict = cli("blackbox", "verify", out, "--key", bag.parent / "signing.key.pub", "--json").json
    assert (verdict["status"], verdict["episode"]) == ("sound", "x")
    log, scene = Log(out), WANTED.every(SceneLatched)[0].scene
    assert [each.id for each in log.episodes] == ["x"]
    assert log.episode().payloads == (*WANTED.payloads, NOTE)
    assert log.recording.operator == "Ada"
    assert {"node_started", "arm_stopped"} <= {each.kind for each in log.events("")}
    topics = {each.topic for each in read_records(out)}
    assert JOINTS in topics
    assert TEXTS not in topics
    assert log.image(scene) == (jpeg(2) if images == "--images" else None)
    assert sum(each.type == IMAGE_TYPE for each in topics) == (2 if images == "--images" else 0)
    everything = b"".join(path.read_bytes() for path in out.iterdir())
    for private in (b"secret", b"PRIVATE", jpeg(1), jpeg(3)):
        assert private not in everything


@pytest.mark.parametrize("command", ["export", "repair"])
def test_a_new_bag_needs_no_name(bag, tmp_path, monkeypatch, cli, command):
    monkeypatch.chdir(tmp_path)
    assert verify(tmp_path / cli("blackbox", command, bag, "--json").json["bag"]).ok


def test_no_event_of_the_episode_can_be_left_out_or_changed(bag, tmp_path):
    export(bag, tmp_path / "export", "x")
    records, tried = list(read_records(tmp_path / "export")), 0
    for i, each in enumerate(records):
        heading = heading_of(each.data) if each.topic.type == EVENT_TYPE else None
        if heading and (heading.episode or heading.kind == "arm_stopped"):
            changed = each._replace(data=each.data[:-3] + b"!" + each.data[-2:])
            for status, copy in (
                ("damaged", records[:i] + records[i + 1 :]),
                ("damaged", records[:i] + records[i + 2 :]),
                ("damaged", [*records[:i], changed, *records[i + 1 :]]),
                ("damaged", records[: i + 2] + records[i:]),
                ("cut", records[:i]),
            ):
                tried += 1
                assert verify(rewrite(tmp_path / str(tried), copy)).status == status
    assert tried == 5 * 6


def test_an_export_is_no_way_to_pass_off_a_log_with_holes(bag, tmp_path):
    export(bag, tmp_path / "export", "x")
    notice, *rest = read_records(tmp_path / "export")
    assert verify(rewrite(tmp_path / "a", rest)).status == "damaged"
    assert verify(rewrite(tmp_path / "b", [notice, *read_records(bag)])).status == "damaged"


def test_an_episode_of_an_open_log_is_whole_only_on_the_word_of_the_key(tmp_path):
    bag, key = busy_log(tmp_path / "bag").folder, tmp_path / "signing.key"
    export(bag, tmp_path / "plain", "x")
    export(bag, tmp_path / "signed", "x", private_key=key)
    assert verify(tmp_path / "plain").status == "cut"
    assert verify(tmp_path / "signed", tmp_path / "signing.key.pub").ok


def test_an_episode_that_never_ended_is_not_signed_as_whole(tmp_path):
    recorder = play(recorder_of(tmp_path / "bag"), Episode("x", WANTED.payloads[:3]))
    export(recorder.folder, tmp_path / "export", private_key=tmp_path / "signing.key")
    assert verify(tmp_path / "export").status == "cut"


def test_an_export_can_be_exported_again_without_its_images(bag, tmp_path):
    export(bag, tmp_path / "first", "x")
    export(tmp_path / "first", tmp_path / "second", images=False)
    assert verify(tmp_path / "second").ok
    assert Log(tmp_path / "second").recording.operator == "Ada"


def test_the_key_does_not_vouch_for_an_episode_of_a_damaged_log(bag, tmp_path):
    records = list(read_records(bag))
    note = next(i for i, each in enumerate(records) if NOTE.text.encode() in each.data)
    rewrite(tmp_path / "bag", records[:note] + records[-1:])
    export(tmp_path / "bag", tmp_path / "export", "x", private_key=bag.parent / "signing.key")
    assert not verify(tmp_path / "export").ok
