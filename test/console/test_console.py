"""`demo --console`, from a browser and from RViz's menu. The tests share it, and go in order."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from unittest import mock
from urllib.parse import SplitResult, urlsplit

import pytest
from browsing import HOSTILE, browser_page
from rviz_client import Rviz
from simulated import COMMAND
from stopping import wait_for
from visualization_msgs.msg import InteractiveMarkerFeedback

from causal_robot_py.blackbox.reader import read_episodes, read_events
from causal_robot_py.bringup.isolation import local_environment
from causal_robot_py.console.guard import listen
from causal_robot_py.core.events import ArmStopped, OperatorNoted
from causal_robot_py.ros.client import connect

expect = pytest.importorskip("playwright.sync_api").expect

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
WEBSOCKET = "_nicegui_ws/socket.io/?EIO=4&transport=websocket"


@dataclass
class Demo:
    process: subprocess.Popen
    domain: int
    address: SplitResult


@contextmanager
def running(*arguments, shell=os.environ):
    # NiceGUI changes its ways when it finds itself under pytest.
    shell = {name: value for name, value in shell.items() if "PYTEST" not in name}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *arguments], env=shell, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    (settings := folder / "fast.yaml").write_text("/**: {ros__parameters: {sim.max_speed: 8.0}}")
    options = ["--console", "--json", "--params-file", settings, "--out", folder]
    with running("demo", *options) as process:
        said = ""
        for line in process.stderr:
            said += line
            if "http://" in line:
                break
        found = re.search(r"domain (\d+).*(http://\S+)", said, re.DOTALL)
        assert found, said
        yield Demo(process, int(found[1]), urlsplit(found[2]))


@pytest.fixture(scope="module")
def page(demo):
    with browser_page("http://127.0.0.1:") as page:
        page.goto(demo.address.geturl())
        yield page


@pytest.fixture(scope="module")
def rviz(demo):
    environment = local_environment(os.environ, demo.domain)
    with mock.patch.dict(os.environ, environment, clear=True), connect() as client:
        yield Rviz(client.node)


def control(page, name):
    return page.get_by_role("button", name=name, exact=True)


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def expect_answer(page, asked_by, text):
    control(page, asked_by).click()
    expect(page.locator("article").first).to_contain_text(text)


def expect_picture(page, name):
    expect(panel(page, name).locator("img").first).not_to_have_js_property("naturalWidth", 0)


def expect_note(page):
    expect(panel(page, "Timeline")).to_contain_text(f"Note by <i>Ré</i>: {HOSTILE}")
    assert page.evaluate("window.hacked") is None


def status(demo, method, path, headers):
    with closing(http.client.HTTPConnection(demo.address.netloc, timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


def test_it_waits_with_the_camera_live_and_nothing_to_execute(page):
    expect(page.get_by_role("status")).to_have_text("Idle")
    expect_picture(page, "Camera")
    expect(control(page, "Execute")).to_be_disabled()
    expect(control(page, "Abort")).to_be_enabled()


@pytest.mark.parametrize(
    ("method", "route", "headers", "success"),
    [
        ("GET", "", {}, 200),
        ("GET", "camera/Outside", {}, 200),
        ("GET", "favicon.ico", {}, 200),
        ("POST", "abort", {}, 200),
        ("GET", WEBSOCKET, UPGRADE, 101),
    ],
)
def test_each_route_needs_the_token_our_host_and_our_origin(demo, method, route, headers, success):
    root, host = demo.address.path, demo.address.netloc
    assert status(demo, method, root + route, headers | {"Origin": f"http://{host}"}) == success
    for wrong in ("/", root[:-2] + "/", root[:-1] + "x/", "/%C3%A9/"):
        assert status(demo, method, wrong + route, headers) == 403
    for foreign in (
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": f"example.org:{demo.address.port}"},
    ):
        assert status(demo, method, root + route, headers | foreign) == 403


def test_it_listens_on_loopback_only_and_names_a_port_in_use(demo):
    with listen() as listener:
        assert (listener.family, listener.getsockname()[0]) == (socket.AF_INET, "127.0.0.1")
    with pytest.raises(ValueError, match=f"cannot listen on {demo.address.port}"):
        listen(demo.address.port)


def test_a_placement_from_decision_to_explanation(page):
    control(page, "Decide").click()
    expect(panel(page, "Decision")).to_contain_text("Chose a place for block 1")
    expect_picture(page, "Decision")
    expect_picture(page, "Scene")
    expect_answer(page, "Explain decision", "candidates")

    control(page, "Execute").click()
    expect(panel(page, "Episodes")).to_contain_text("stood")
    expect(control(page, "Execute")).to_be_disabled()
    expect_answer(page, "Describe", "The robot set out to put block 1 on block 0.")
    expect_answer(page, "Explain outcome", "The tower stood, 2 blocks high.")
    expect_picture(page, "Explanations")


def test_a_what_if_for_a_point_on_the_map_or_a_typed_one(page):
    picture = panel(page, "Decision").locator("img")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] * 0.3, "y": box["height"] * 0.2})
    expect(page.get_by_label("Left (mm)")).to_have_value(re.compile(r"^[123]\d$"))
    expect_answer(page, "Why not there?", re.compile(r"\d mm beyond and \d+ mm left of the middle"))
    page.get_by_label("Beyond (mm)").fill("-70")
    page.get_by_label("Left (mm)").fill("0")
    expect_answer(page, "Would it have stood?", re.compile("70 mm short.*under 1% likely"))


def test_a_note_stays_text(page):
    control(page, "Add note").click()
    expect(page.get_by_text("A note needs a text")).to_be_visible()
    page.get_by_label("Your name").fill("<i>Ré</i>")
    page.get_by_label("What you saw").fill(HOSTILE)
    control(page, "Add note").click()
    expect_note(page)
    page.reload()  # It now comes within the page's source.
    expect_note(page)


def test_the_menu_gets_an_explanation(rviz):
    rviz.choose("Explain the outcome")
    wait_for(lambda: rviz.words.startswith("The tower stood, 2 blocks high."))
    blocks, shells = rviz.drawn("blocks"), rviz.drawn("uncertainty")
    assert len(blocks) == 3
    assert all(0.015 < s.scale.x - b.scale.x < 0.04 for b, s in zip(blocks, shells, strict=True))


def test_no_single_click_in_the_menu_moves_the_robot(rviz, page):
    assert not rviz.entry("Execute")
    assert not rviz.entry("Confirm")
    rviz.choose("Decide")
    wait_for(lambda: rviz.entry("Confirm") and "the arm moves" in rviz.words)
    stale = rviz.entry("Confirm")
    rviz.click(stale, InteractiveMarkerFeedback.MOUSE_DOWN)
    rviz.choose("Abort")
    wait_for(lambda: not rviz.entry("Confirm"))
    rviz.choose("Decide")
    wait_for(lambda: rviz.entry("Confirm"))
    rviz.click(stale)
    rviz.choose("Describe")
    expect(page.locator("article").first).to_contain_text("What happened?")
    assert rviz.entry("Confirm") not in (None, stale)
    expect(panel(page, "Episodes").get_by_role("button")).to_have_count(1)


def test_the_console_aborts_a_motion_that_the_menu_began(rviz, page):
    rviz.choose("Decide")
    rviz.choose("Confirm")
    wait_for(lambda: rviz.entry("Execute") and rviz.drawn("planned"))
    (tiles,), (planned,) = rviz.drawn("stability"), rviz.drawn("planned")
    assert len(tiles.points) == len(tiles.colors) == 21 * 21
    assert planned.pose.position.z - tiles.pose.position.z == pytest.approx(0.0375, abs=0.003)
    rviz.choose("Execute")
    expect(page.get_by_role("status")).to_contain_text("Under way: Block 2")
    page.evaluate("window.socket.disconnect()")  # Abort must not depend on it.
    control(page, "Abort").click()
    expect(page.get_by_text("The executor has heard the abort.")).to_be_visible()
    wait_for(lambda: "aborted" in rviz.words)
    assert not rviz.entry("Execute")


def test_a_console_that_starts_later_can_ask_about_past_episodes(demo, page):
    with running("console", shell=local_environment(os.environ, demo.domain)) as console:
        address = re.search(r"http://\S+", console.stdout.readline())[0]
        assert urlsplit(address).path != demo.address.path
        page.goto(address)
        expect_answer(page, "Explain outcome", "The episode was aborted")
        panel(page, "Episodes").get_by_role("button", name="stood").click()
        expect(panel(page, "Decision")).to_contain_text("block 1")
        expect_answer(page, "Explain decision", "Block 1 was aimed")
    assert console.returncode == 0
    control(page, "Abort").click()
    expect(page.get_by_text("Press the robot's run-stop")).to_be_visible()


def test_ctrl_c_ends_it_with_everything_in_the_black_box(demo):
    demo.process.send_signal(signal.SIGINT)
    out, err = demo.process.communicate(timeout=120)
    assert (demo.process.returncode, err) == (0, "")
    result = json.loads(out)
    assert (result["outcome"], result["height"]) == ("aborted", 2)
    stood, aborted = read_episodes(result["bag"])
    assert stood.every(OperatorNoted) == [OperatorNoted(operator="<i>Ré</i>", text=HOSTILE)]
    assert aborted.steps[0].judgement is None
    assert ArmStopped.kind in {event.kind for event in read_events(result["bag"])}
