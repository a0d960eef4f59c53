import json
from itertools import pairwise

import pytest
from recorded_logs import JOINTS, event, joints, play, record, recorder_of, rewrite, short_episode

from causal_robot_py.blackbox import index, seals
from causal_robot_py.blackbox.envelopes import heading_of
from causal_robot_py.blackbox.keys import own_key
from causal_robot_py.blackbox.reader import read_records
from causal_robot_py.blackbox.records import EVENT_TYPE, SEAL_TYPE
from causal_robot_py.blackbox.seals import Digests, Seal
from causal_robot_py.blackbox.verify import verify
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import EpisodeEnded

FELL = EpisodeEnded(outcome="fell", height=1)


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return record(tmp_path_factory.mktemp("logs") / "bag", short_episode("a"), short_episode("b"))


@pytest.fixture(scope="module")
def records(bag):
    return list(read_records(bag))


@pytest.fixture
def verdict_on(tmp_path_factory):
    return lambda records, key=None: verify(
        rewrite(tmp_path_factory.mktemp("copy") / "bag", records), key
    )


def events_of(records):
    return [i for i, each in enumerate(records) if each.topic.type == EVENT_TYPE]


def test_a_closed_log_is_sound_also_when_another_tool_rewrites_it(bag, records, verdict_on, cli):
    key = bag.parent / "signing.key.pub"
    verdict = cli("blackbox", "verify", bag, "--key", key, "--json").json
    assert (verdict["status"], verdict["events"], verdict["gaps"]) == ("sound", 9, [])
    assert verdict_on(records, key).seal == verdict["seal"]
    assert verdict_on(records, key).ok


def test_any_changed_message_is_found(records, verdict_on):
    for i, each in enumerate(records):
        data = each.data[:-3] + bytes([each.data[-3] ^ 1]) + each.data[-2:]
        changes = [{"data": data}] + [{"nanoseconds": 5}] * (each.topic.type != SEAL_TYPE)
        for change in changes:
            changed = [*records[:i], each._replace(**change), *records[i + 1 :]]
            assert verdict_on(changed).status == "damaged"


def test_a_changed_event_is_named(records, verdict_on):
    changed = [r._replace(data=r.data.replace(b"stood", b"stoop")) for r in records]
    assert verdict_on(changed).problems == [
        f"event {sequence} of task (episode_ended) was changed or replaced" for sequence in (3, 7)
    ]


def test_any_removed_event_is_found_with_or_without_its_seal(records, verdict_on):
    for i in events_of(records):
        for count in (1, 2):
            assert verdict_on(records[:i] + records[i + count :]).status == "damaged"


def test_an_event_inserted_anywhere_is_found(records, verdict_on):
    last = events_of(records)[-1]
    forged = records[last]._replace(data=event(8, "b", FELL))
    for i in range(len(records) + 1):
        for inserted in ([forged], records[last : last + 2]):
            assert verdict_on(records[:i] + inserted + records[i:]).status == "damaged"


def test_reordered_events_are_found_with_or_without_their_seals(records, verdict_on):
    places = events_of(records)
    for i, j in [*pairwise(places), (places[1], places[-1])]:
        for n in (1, 2):
            swapped = list(records)
            swapped[i : i + n], swapped[j : j + n] = records[j : j + n], records[i : i + n]
            assert verdict_on(swapped).status == "damaged"


def relinked(records, key=None):
    """The chain made to fit the messages: with the old signatures, or signed with `key`."""
    digests, head = Digests(), ""
    for each in records:
        if each.topic.type != SEAL_TYPE:
            digests.add(each)
            yield each
            continue
        old = Seal.from_bytes(each.data)
        changes = {"topics": digests.take(), "previous": head}
        if key:
            new = Seal.sign(
                old.statement.model_copy(update=changes | {"key": seals.public_hex(key)}), key
            )
        else:
            statement = old.statement.model_copy(update=changes)
            new = Seal(statement, statement.model_dump_json(exclude_defaults=True), old.signature)
        head = new.hash
        yield each._replace(data=new.to_bytes())


def test_a_chain_that_was_made_to_fit_needs_the_key(bag, records, verdict_on, tmp_path):
    assert verdict_on(relinked(records)).ok
    changed = [r._replace(data=r.data.replace(b"stood", b"stoop")) for r in records]
    assert "false signature" in verdict_on(relinked(changed)).text
    resigned = list(relinked(changed, own_key(tmp_path / "other.key")))
    assert "give --key" in verdict_on(resigned).text
    assert "another key" in verdict_on(resigned, bag.parent / "signing.key.pub").problems[0]


def test_a_log_stripped_of_its_seals_does_not_pass(records, verdict_on):
    bare = [each for each in records if each.topic.type != SEAL_TYPE]
    assert verdict_on(bare).status == "damaged"
    verdict = verdict_on(bare[1:])
    assert (verdict.status, verdict.ok) == ("unsigned", False)


def test_a_cut_is_told_from_a_clean_end_and_from_damage(bag, records, verdict_on, tmp_path, cli):
    for count in range(2, len(records)):
        assert verdict_on(records[:count]).status == "cut"
    whole, cut = (bag / "bag_0.mcap").read_bytes(), tmp_path / "cut.mcap"
    for length in (*range(1, len(whole), 211), len(whole) - 1):
        cut.write_bytes(whole[:length])
        assert verify(cut).status == "cut"
    run = cli("blackbox", "verify", cut, "--json")
    assert (run.code, json.loads(run.out)["status"]) == (1, "cut")


def test_a_flipped_bit_anywhere_in_the_file_is_found(tmp_path):
    path = record(tmp_path / "bag") / "bag_0.mcap"
    whole = path.read_bytes()
    for at in (*range(0, len(whole), 13), *range(len(whole) - 40, len(whole))):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :])
        assert not verify(path.parent).ok, at


def test_a_missing_file_is_found_even_if_the_metadata_is_gone(tmp_path):
    bag = record(tmp_path / "bag", *map(short_episode, "abc"), split_megabytes=0.01)
    assert verify(bag).ok
    (bag / "bag_1.mcap").unlink()
    assert "bag_1.mcap is missing" in verify(bag).problems
    (bag / "metadata.yaml").unlink()
    assert verify(bag).status == "damaged"


def test_an_index_that_hides_an_event_is_found(records, verdict_on, monkeypatch, tmp_path):
    add = index.Index.add

    def hide(self, record):
        if record.topic.type != EVENT_TYPE or heading_of(record.data).sequence != 2:
            add(self, record)

    with monkeypatch.context() as patch:
        patch.setattr(index.Index, "add", hide)
        bag = rewrite(tmp_path / "bag", records)
    assert verify(bag).problems == ["the index of bag_0.mcap does not match its messages"]


def test_what_follows_the_last_seal_of_an_open_log_is_counted(tmp_path):
    recorder = play(recorder_of(tmp_path / "bag"), short_episode("a"))
    recorder.stream(JOINTS, joints(1.0))
    assert "not signed: 1" in verify(recorder.folder).text
    recorder.tick()
    verdict = verify(recorder.folder)
    assert (verdict.status, verdict.seal) == ("cut", recorder.head)
    assert "not signed" not in verdict.text


def test_a_chain_of_a_later_format_is_refused_as_such(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(seals, "FORMAT_VERSION", 2)
        bag = record(tmp_path / "bag")
    with pytest.raises(InputError, match="format version 2"):
        verify(bag)


def test_a_key_file_that_is_not_a_public_key_is_refused(bag, cli):
    refusal = cli("blackbox", "verify", bag, "--key", bag.parent / "signing.key").refusal
    assert "signing.key is not an Ed25519 public key" in refusal
