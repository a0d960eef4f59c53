"""`blackbox report`, and its page in a browser."""

from dataclasses import replace

import pytest
from browsing import HOSTILE, browser_page
from recorded_logs import event, play, record, recorder_of, rewrite, short_episode
from tower_episodes import Builder

from causal_robot_py.audit.report import IN_FULL
from causal_robot_py.audit.report_episode import in_hindsight
from causal_robot_py.blackbox.reader import read_records
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import EpisodeEnded, OperatorNoted
from causal_robot_py.core.explanation import Question
from causal_robot_py.explanation.answers import answer

NOTE = OperatorNoted(operator=f"Ré {HOSTILE}", text=f"first line\n{HOSTILE}")


@pytest.fixture(scope="module")
def fall():
    return Builder(spares=2).place(slip=(0.005, 0)).place(slip=(0, 0.05)).end()


@pytest.fixture
def report(cli, tmp_path):
    """The command's JSON, and the page's source."""

    def run(bag, *options):
        out = tmp_path / "report.html"
        result = cli("blackbox", "report", bag, "--out", out, "--json", *options).json
        return result, out.read_text(encoding="utf-8")

    return run


def test_a_fall_is_shown_in_full_and_what_users_typed_stays_text(report, fall, tmp_path):
    recorder = recorder_of(tmp_path / "bag", operator=HOSTILE)
    play(recorder, Episode(HOSTILE, (*fall.payloads, NOTE)))
    count = len(fall.payloads) + 1
    recorder.event(event(count, HOSTILE, NOTE, kind="<b>gust_felt", payload='{"speed": 1.5}'))
    recorder.close()
    result, _ = report(tmp_path / "bag")
    assert (result["verdict"], result["in_full"]) == ("sound", [HOSTILE])

    address = (tmp_path / "report.html").as_uri()
    with browser_page(address) as page:
        page.goto(address)
        assert page.locator("script, b b, [onerror]").count() == 0
        assert HOSTILE in page.inner_text("header")
        assert page.inner_text("blockquote b") == f"Note by {NOTE.operator}"
        assert page.inner_text("blockquote p") == NOTE.text
        assert "<b>gust felt: speed 1.5" in page.inner_text(".episode table")
        assert answer(fall, Question()).text in page.inner_text(".why")
        captions = page.locator("figcaption").all_inner_texts()
        assert captions[:2] == ["Responsibility, from 0 to 1", "What happened: it fell"]
        assert "right of its target" in captions[2]
        assert captions.count("Before, from the camera") == 2
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        page.click("#episodes a")
        assert page.locator(".episode:target").count() == 1


def test_the_map_in_hindsight_agrees_with_what_if(fall):
    step = fall.steps[-1]
    x, y = step.before.block(step.decision.tower[-1]).pose.xy
    candidates = in_hindsight(fall.steps, seed=0).candidates[::37]
    assert min(c.p_stable for c in candidates) < 0.1 < 0.7 < max(c.p_stable for c in candidates)
    for each in candidates:
        question = Question(
            kind="what-if", alternative=(each.position[0] - x, each.position[1] - y)
        )
        assert answer(fall, question).figures["p_stable"] == pytest.approx(each.p_stable, abs=0.01)


def test_a_long_log_lists_every_episode_and_shows_those_that_went_wrong(report, tmp_path):
    episodes = [short_episode(f"e{number}") for number in range(25)]
    aborted = EpisodeEnded(outcome="aborted", height=1, reason="the run-stop is pressed")
    episodes[3] = replace(episodes[3], payloads=(*episodes[3].payloads[:-1], aborted))
    bag = record(tmp_path / "bag", *episodes)
    result, page = report(bag)
    assert result["in_full"] == ["e3", *(each.id for each in episodes[1 - IN_FULL :])]
    assert page.count('<span class="outcome"') == 25 + IN_FULL
    assert "24 stood, 1 aborted" in page
    assert "the run-stop is pressed" in page
    assert report(bag, "--episode", "e7", "--episode", "e5")[0]["in_full"] == ["e5", "e7"]


def test_a_log_that_lost_a_scene_says_so_and_shows_the_rest(report, fall, tmp_path):
    bag = record(tmp_path / "bag", fall, short_episode("later"))
    kept = [each for each in read_records(bag) if b'"id":"scene-1"' not in each.data]
    result, page = report(rewrite(tmp_path / "meddled", kept))
    assert (result["verdict"], result["in_full"]) == ("damaged", [fall.id, "later"])
    assert "lacks the scene scene-1" in page
    assert "Ended: fell" in page


@pytest.mark.parametrize("verdict", ["cut", "damaged"])
def test_a_broken_file_gets_its_verdict(report, tmp_path, verdict):
    bag = record(tmp_path / "bag", *(short_episode(f"e{number}") for number in range(9)))
    (file,) = bag.glob("*.mcap")
    data = file.read_bytes()
    half = len(data) // 2
    (broken := tmp_path / "broken.mcap").write_bytes(
        data[:half] + (b"\xfe" * 400 + data[half + 400 :]) * (verdict == "damaged")
    )
    result, page = report(broken)
    assert result["verdict"] == verdict
    assert f"{verdict}: the log" in page


def test_bad_input_is_refused_and_nothing_is_written(cli, tmp_path):
    bag, out = record(tmp_path / "bag", short_episode("only")), tmp_path / "report.html"
    (file,) = bag.glob("*.mcap")
    for arguments, cause in (
        ((bag, "--out", file), "ends in .html"),
        ((bag, "--out", tmp_path / "absent" / "r.html"), "no folder"),
        ((bag, "--out", out, "--episode", "other"), "the latest are only"),
        ((tmp_path / "absent", "--out", out), "does not exist"),
    ):
        assert cause in cli("blackbox", "report", *arguments).refusal
    assert not out.exists()
