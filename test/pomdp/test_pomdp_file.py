import numpy as np
import pytest
from pomdp_models import dense, tiger

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.episodes import run_episodes
from causal_robot_py.pomdp.planner import Planner
from causal_robot_py.pomdp.pomdp_file import read_pomdp

HEAD = """\
discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: growl-left growl-right
"""
TIGER = f"""\
{HEAD}T: listen identity
T: open-left uniform
T: open-right uniform
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100
"""
BY_ENTRY_AND_ROW = """\
# Costs: caf\xe9
observations : 2  actions:3
states: start T   # Names that are also keywords.
values: cost discount: 9.5e-1
T:*:*:* .5
T: 0 : start : T 0
T: 0 : start : start : +1
T: 0 : T
  0 1
T: 2 : * reset
O: * : * uniform
O: 0 : * : * 0.15
O: 0 : 0 : 0 0.85 O: 0 : 1 : 1 0.85
R: 0 : * : * 1 1
R: 1 : start
100 100
100 100
R: 1 : T : * : * -10
R: 2 : 0 : * : 0 -30
R: 2 : 0 : * : 1 10
R: 2 : 1 : 0 : * 100
R: 2 : 1 : 1 100 100
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "model.pomdp").write_bytes(text.encode(encoding))
        return read_pomdp(tmp_path / "model.pomdp", **options)

    return read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TIGER, "utf-8"),
        (TIGER.replace("\n", "\r\n").replace(" ", "\t"), "utf-8-sig"),
        (BY_ENTRY_AND_ROW, "latin-1"),
    ],
)
def test_every_way_to_write_a_model_gives_the_same_tables(read, text, encoding):
    for found, wanted in zip(dense(read(text, encoding)), dense(tiger()), strict=True):
        assert found == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [0.5, 0.5]),
        ("start: uniform", [0.5, 0.5]),
        ("start:\n0.25 0.75", [0.25, 0.75]),
        ("start: 0 1", [0, 1]),
        ("start: right", [0, 1]),
        ("start: 0", [1, 0]),
        ("start include: left 1", [0.5, 0.5]),
        ("start  exclude : left", [0, 1]),
    ],
)
def test_every_form_of_start(read, line, start):
    assert read(TIGER.replace(HEAD, f"{HEAD}{line}\n")).start == pytest.approx(start)


def test_a_state_that_holds_and_earns_nothing_ends_the_episode(read):
    model = read(f"{TIGER}T: * : right 0 1\nR: * : right : * : * 0")
    assert model.terminal.tolist() == [False, True]


def test_only_an_undiscounted_model_gets_a_horizon(read):
    assert read(TIGER, horizon=7).horizon is None
    assert read(TIGER.replace("0.95", "1.0"), horizon=7).horizon == 7


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("discount: 0.95", "discount: 1.5", "line 1: the discount must be above 0"),
        ("discount: 0.95", "", "has no 'discount:' line"),
        ("discount", "Discount", "line 1: expected one of .* got 'Discount'"),
        ("values: reward", "values: joy", "line 2: values must be reward or cost"),
        ("left right", "left left", "line 3: 'left' is named twice"),
        ("left right", "99999999999", "line 3: .* too many; the limit"),
        ("left right", "20000", "line 7: .* past the limit of 5,000,000"),
        ("actions:", "action:", "line 4: expected one of .* got 'action'"),
        ("T: listen", "states: 3\nT: listen", "line 6: states is given twice"),
        ("T: listen", "start: 0.5 0.6\nT: listen", "line 6: the start .* sum to 1.1"),
        ("discount: 0.95", "T: * identity", "line 1: actions must be declared"),
        ("T: listen", "T: wait", "line 6: 'wait' is not among the actions: listen, open-left"),
        ("T: listen", "T: 3", "line 6: '3' is not among the actions"),
        ("T: open-left uniform", "", "no line gives the probabilities of 'T: open-left : left'"),
        ("0.15 0.85", "0.15", "line 10: expected 4 numbers; got 3"),
        ("0.15 0.85", "0.15 0,85", "line 12: expected a number; got '0,85'"),
        ("0.15 0.85", "-0.15 1.15", "line 12: -0.15 is not a probability"),
        ("0.15 0.85", "0.15 0.8", "line 12: .* 'O: listen : right' sum to 0.95"),
        ("* -1\n", "* nan\n", "line 14: expected a finite number"),
        ("* : * : * -1\n", "* : * : * : * -1\n", "line 14: R takes 2 to 4 indices"),
        ("right : * : * -100", "", "line 16: R takes 2 to 4 indices"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(TIGER.replace(old, new, 1))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("tiger.numeric", 19.371),
        ("1d", 1.261),
        ("parr95.95", 7.2),
        ("three_state", 20.826),
        ("term3", 10.587),
    ],
)
def test_classic_models_are_solved(reference, name, value):
    model = read_pomdp(reference / f"pomdp/{name}.pomdp")
    choice = Planner(model).plan(model.start_belief(), None, 100)
    assert choice.lower == pytest.approx(value, rel=2e-3)
    assert np.isfinite(choice.upper) and choice.upper > value - 1e-3


def test_a_shallow_search_does_not_wait_for_ever_on_a_default_policy(reference):
    model = read_pomdp(reference / "pomdp/TagAvoid.pomdp")
    episodes = run_episodes(Planner(model), model, 40, steps=60, budget=None, trials=1)
    caught = [any(step.reward > 0 for step in episode.steps) for episode in episodes]
    assert sum(caught) >= 38
