import re
from pathlib import Path

import pytest

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings, describe_settings, read_parameters

CONFIG = resource_folder("config")


def read(tmp_path, content):
    path = tmp_path / "params.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Settings.from_parameters(read_parameters(path))


def test_the_shipped_file_holds_the_defaults():
    assert Settings.from_parameters(read_parameters(CONFIG / "params.yaml")) == Settings()


def test_every_setting_is_described_and_in_the_manual():
    descriptions = describe_settings()
    assert descriptions.keys() == Settings().parameters().keys()
    assert all(descriptions.values())
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert set(re.findall(r"^\| `([a-z_.]+)` \|", manual, re.MULTILINE)) == descriptions.keys()


@pytest.mark.parametrize(
    "content",
    [
        "table:\n  height: 0.6\n",
        "table.height: 6e-1",
        "/**:\n  ros__parameters:\n    table: {height: '0.6'}\n",
        b"\xef\xbb\xbftable:\r\n  height: 0.6\r\n",
        "table:\n  height: 0.6\n".encode("utf-16"),
    ],
)
def test_each_way_of_writing_a_setting_gives_the_same(tmp_path, content):
    assert read(tmp_path, content) == Settings.from_parameters({"table.height": 0.6})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("table: {hieght: 0.6}", "no setting table.hieght; did you mean table.height"),
        ("table: {height: 55}", "table.height: input should be less than or equal to 2"),
        ("table: {height: .nan}", "table.height"),
        ("table:\n  height: 0,6", "table.height.*0,6"),
        ("table:\n  height: yes", "table.height"),
        ("table:\n  height: true", "table.height"),
        ("policy: greedy\npolicy: centre", "line 2.*duplicate key"),
        ("table.height: 0.5\ntable: {height: 0.6}", "set twice"),
        ("table:\n\theight: 0.6", "line 2"),
        ("- tiago", "keys and values"),
        ("task:\n  ros__parameters:\n    policy: centre", r"under /\*\*"),
        ("blocks: {size: 0.05}", "marker does not fit"),
        ("table: &loop {table: *loop}", "no setting"),
        ("#" * 2_000_000, "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"params\.yaml.*{cause}"):
        read(tmp_path, content)


def test_a_robot_profile_loads_from_a_path_and_is_checked(tmp_path):
    text = (CONFIG / "robots" / "tiago.yaml").read_text()
    path = tmp_path / "mine.yaml"
    path.write_text(text.replace("tiago.urdf", str(CONFIG / "robots" / "tiago.urdf")))
    assert load_robot(str(path)) == load_robot("tiago")
    path.write_text(text)
    with pytest.raises(InputError, match=r"tiago\.urdf does not exist"):
        load_robot(str(path))
    path.write_text(text.replace("/head_controller: [head_1_joint, ", "/head_controller: ["))
    with pytest.raises(InputError, match="no controller moves head_1_joint"):
        load_robot(str(path))
