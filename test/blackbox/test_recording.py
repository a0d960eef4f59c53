import resource
import stat

import pytest
from recorded_logs import (
    JOINTS,
    SCENE_IMAGES,
    TEXTS,
    event,
    joints,
    play,
    record,
    recorder_of,
    short_episode,
    text,
)

from causal_robot_py import __version__
from causal_robot_py.blackbox.export import export
from causal_robot_py.blackbox.keys import key_path
from causal_robot_py.blackbox.named_files import named_files
from causal_robot_py.blackbox.reader import Log, read_episodes, read_events, read_records
from causal_robot_py.blackbox.recorder import Recorder
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import NodeStarted, PlacementJudged, StageStarted
from causal_robot_py.files.blackbox_settings import BlackboxSettings
from causal_robot_py.files.settings import Settings

STAGE = StageStarted(block=1, stage="lift")


def die(recorder):
    """As a kill leaves it: nothing more written, and the lock on its bag lifted."""
    recorder._held.close()


def test_the_key_is_made_once_kept_private_and_stays_out_of_the_logs(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    settings = BlackboxSettings(folder=str(tmp_path / "logs"), robot_name="tiago-7", operator="Ada")
    for _ in range(2):
        Recorder(settings, {"policy": "greedy"}).close()
    key = key_path()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert sorted(path.name for path in key.parent.iterdir()) == ["signing.key", "signing.key.pub"]
    first, second = (tmp_path / "logs").iterdir()
    for bag in (first, second):
        assert verify(bag, key.with_name("signing.key.pub")).ok
        assert all(key.read_bytes().split()[3] not in path.read_bytes() for path in bag.iterdir())
    made = Log(first).recording
    assert (made.robot, made.operator, made.version) == ("tiago-7", "Ada", __version__)
    assert made.settings == {"policy": "greedy"}


def test_a_key_that_is_unreadable_is_refused_and_not_replaced(tmp_path):
    (tmp_path / "signing.key").write_text("not a key")
    with pytest.raises(InputError, match=r"signing\.key is not an Ed25519 private key"):
        recorder_of(tmp_path / "bag")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["not a key"]


def test_an_event_is_synced_with_its_seal_before_it_counts(tmp_path, monkeypatch):
    recorder, synced = recorder_of(tmp_path / "bag"), []
    monkeypatch.setattr(
        "os.fsync", lambda _: synced.append((recorder.events, verify(recorder.folder)))
    )
    recorder.event(event(0, "a", STAGE))
    ((counted, on_disk),) = synced
    assert (counted, recorder.events, on_disk.events, on_disk.seal) == (1, 2, 2, recorder.head)


def test_each_file_stands_alone_with_the_latched_messages(tmp_path):
    recorder = recorder_of(tmp_path / "bag", split_megabytes=0.02)
    for part, content in (("arm", "old arm"), ("head", "head"), ("arm", "new arm")):
        recorder.latch(TEXTS, text(content), part)
    play(recorder, short_episode("a"))
    for position in range(2000):
        recorder.stream(JOINTS, joints(float(position)))
    recorder.close()
    files = sorted(recorder.folder.glob("*.mcap"))
    assert len(files) > 5
    for path in files[1:]:
        records = list(read_records(path))
        assert {text("new arm"), text("head")} <= {each.data for each in records}
        assert text("old arm") not in {each.data for each in records}
        assert SCENE_IMAGES in {each.topic for each in records}
        assert Log(path).recording.bag == "bag"
        assert path.stat().st_size < 30_000
    assert verify(recorder.folder).ok


def test_a_restart_reports_the_time_down_and_only_the_events_that_no_log_holds(tmp_path):
    first = recorder_of(tmp_path / "bag", split_megabytes=0.01)
    for sequence in range(5):
        first.event(event(sequence, "a", STAGE, run="quiet"))
    for sequence in range(40):
        first.event(event(sequence, "a", STAGE))
    die(first)
    second = recorder_of(tmp_path / "bag")
    second.event(event(5, "a", STAGE, run="quiet"))
    for sequence in (38, 39, 40, 44):
        second.event(event(sequence, "a", STAGE))
    second.close()
    verdict = verify(second.folder)
    assert (verdict.ok, second.missed) == (True, 3)
    assert "when the log bag was cut" in verdict.gaps[0]
    assert verdict.gaps[1:] == ["gap: events missed before event 44 of task (stage_started): 3"]
    assert Log(second.folder).recording.previous.seal == verify(first.folder).seal
    export(second.folder, tmp_path / "export")
    assert verify(tmp_path / "export").gaps == verdict.gaps[1:]


def test_the_end_of_an_episode_that_a_restart_caught_does_not_spoil_the_rest(tmp_path):
    record(tmp_path / "bag")
    tail = Episode("a", (PlacementJudged(block=1, scene_id="lost", stood=True, height=2),))
    record(tmp_path / "next", tail, short_episode("b"))
    assert [each.id for each in read_episodes(tmp_path / "next")] == ["b"]


def test_an_episode_is_no_longer_under_way_once_its_node_has_restarted(tmp_path):
    recorder, started = recorder_of(tmp_path / "bag"), NodeStarted(version="1", settings={})
    recorder.event(event(0, "orphan", STAGE))
    recorder.event(event(0, "", started, source="perception", run="p"))
    assert recorder.episode == "orphan"
    recorder.event(event(0, "", started, run="again"))
    assert recorder.episode == ""
    recorder.close()


def test_a_disk_that_is_nearly_full_is_a_reason_to_refuse(tmp_path):
    assert recorder_of(tmp_path / "a", reserve_gigabytes=0).refusal == ""
    assert "GB free" in recorder_of(tmp_path / "b", reserve_gigabytes=1e9).refusal


def test_retention_deletes_whole_old_logs_of_its_own_and_says_so(tmp_path):
    export(record(tmp_path / "old", short_episode("a")), tmp_path / "export")
    record(tmp_path / "bag", short_episode("a")).rename(tmp_path / "incident")
    (tmp_path / "old" / "notes.txt").write_text("mine")
    other = recorder_of(tmp_path / "other")
    recorder = recorder_of(tmp_path / "run", keep_gigabytes=200e-6)
    recorder.event(event(0, "", NodeStarted(version="1", settings={}), run="i", source="inference"))
    for number in range(40):
        play(recorder, short_episode(f"e{number}"), sequence=4 * number).tick()
    recorder.close()
    kept = list(tmp_path.glob("run*"))
    assert 100e3 < sum(file.stat().st_size for bag in kept for file in bag.iterdir()) < 240e3
    for bag in kept:
        verdict, kinds = verify(bag), {each.kind for each in read_events(bag)}
        assert (verdict.ok, verdict.gaps) == (True, [])
        assert {"node_started", "log_deleted"} <= kinds
        assert all(each.outcome == "stood" for each in Log(bag).episodes)
    assert [path.name for path in (tmp_path / "old").iterdir()] == ["notes.txt"]
    assert all(
        Log(bag).messages for bag in (tmp_path / "export", tmp_path / "incident", other.folder)
    )


def test_nothing_is_deleted_without_a_limit(tmp_path):
    for name in "abc":
        play(recorder := recorder_of(tmp_path / name), short_episode("a")).tick()
        recorder.close()
    assert len(list(tmp_path.glob("*/*.mcap"))) == 3


def test_the_files_that_settings_name_are_read_whole(tmp_path):
    (model := tmp_path / "model.py").write_text("def model(): ...")
    files = list(named_files(Settings(model=f"{model}:model"), ("robot", "model")))
    assert [each.path.rpartition("/")[2] for each in files] == [
        "tiago.yaml",
        "tiago.urdf",
        "model.py",
    ]
    assert files[2].text == "def model(): ..."
    (module,) = named_files(Settings(model="json.decoder:model"), ("model",))
    assert "class JSONDecoder" in module.text
    assert list(named_files(Settings(model="no.such:model"), ("model",))) == []


def test_a_disk_that_takes_no_more_leaves_a_log_that_is_cut_and_not_damaged(tmp_path):
    recorder, limits = recorder_of(tmp_path / "bag"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            play(recorder, *map(short_episode, "abcdef"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    recorder.close()
    verdict = verify(recorder.folder)
    assert (verdict.status, verdict.events >= recorder.events) == ("cut", True)
