import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.confounded.exact import exact_return
from causal_robot_py.pomdp.confounded.grid_file import load_grid
from causal_robot_py.pomdp.confounded.problem import grid_problem
from causal_robot_py.pomdp.planner import Planner

MAGNET = "magnet:\n  - {heading_error: 90, chance: 1, reflex: {UP: 1}}\n"


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "site.yaml").write_text(text)
        return str(tmp_path / "site.yaml")

    return write


def chance(model, state, action, reached):
    names = list(model.state_names)
    row = model.actions.index(action) * model.size + names.index(state)
    return model.transitions[row, names.index(reached)]


@pytest.mark.parametrize(
    ("transitions", "state", "p_up", "value"),
    [
        ("interventional", "0,2", 0.72, 34.98),
        ("observational", "0,2", 6 / 35, 17.20),
        ("counterfactual", "0,2 UP", 6 / 35, 45.43),
    ],
)
def test_the_gridworld_has_its_exact_values(transitions, state, p_up, value):
    problem = grid_problem("gridworld", transitions)
    assert chance(problem.model, state, "UP", "0,3") == pytest.approx(p_up, abs=1e-12)
    assert exact_return(problem.model, problem.world) == pytest.approx(value, abs=0.005)


def test_a_heading_error_turns_anticlockwise_and_a_slip_is_diagonal(written):
    site = written(f"map: |\n  ..G\n  .m.\n  S..\nslip: 0.1\n{MAGNET}")
    for transitions in ("interventional", "observational"):  # The reflex never goes RIGHT.
        model = grid_problem(site, transitions).model
        landings = [chance(model, "1,1", "RIGHT", cell) for cell in ("0,2", "1,2", "2,2")]
        assert landings == pytest.approx([0.1, 0.8, 0.1])


def test_a_far_goal_is_worth_reaching_by_default(written):
    rows = ["." * 50] * 50
    rows[2], rows[-3] = "." * 47 + "G..", "..S" + "." * 47
    problem = grid_problem(written("map: |\n" + "".join(f"  {row}\n" for row in rows)))
    model, rng = problem.model, np.random.default_rng(0)
    assert (model.size, model.horizon) == (2501, 450)
    assert exact_return(model, model) > 75
    planner, state = Planner(model), model.begin(rng)[0]
    for _ in range(model.horizon):
        state = model.simulate(state, planner.plan(model.start_belief(state)).action, rng).state
    assert model.state_names[state] == "47,47"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slip: 0.1\nmap: |\n  G..\n  S.\n", "line 4: map: this row has 2 cells"),
        ("map: |\n\n  G.\n\n  S.\n", "line 4: map: this row has 0 cells"),
        ("map: |\n  G.\n  Sx\n", "line 3: map: 'x' is not a cell"),
        ("map:\n  G.\n  S.\n", "line 1: map: .* under 'map: |'"),
        ("map: |\n  GS\n  S.\n", "line 3: .* second start"),
        ("map: S..", "no goal"),
        ("map: ''", "no start"),
        ("map: S#G", "cut the start S off"),
        (f"map: S{'.' * 100}G", "limit is 100 x 100"),
        ("map: SmG", "needs the key 'magnet'"),
        ("slip: 0.1", "map: field required"),
        ("map: SG\nslop: 1", "line 2: slop: extra"),
        ("map: SG\nslip: 5", "line 2: slip: .* 0.5"),
        ("map: SG\n" + MAGNET.replace("90", "45"), "line 3: magnet.0.heading_error"),
        ("map: SG\n" + MAGNET.replace("UP: 1", "UP: 0.9"), "line 3: .* sum to 0.9"),
        ("map: SG\n" + MAGNET.replace("chance: 1", "chance: 0.5"), "line 2: .* sum to 0.5"),
        ("map: SG\nslips: {UP: {none: 1}}", "RIGHT has none"),
        ("slip: []\nformat_version: 2", "line 2: .* reads format version 1"),
    ],
)
def test_a_malformed_map_is_refused_with_its_line(written, text, message):
    with pytest.raises(InputError, match=message.replace("|", r"\|")):
        load_grid(written(text))


def test_cached_moves_load_without_torch_and_survive_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    grid_problem("gridworld")
    (cached,) = tmp_path.rglob("*.npy")
    cached.write_bytes(cached.read_bytes()[:200])
    assert chance(grid_problem("gridworld").model, "0,2", "UP", "0,3") == pytest.approx(0.72)
    script = (
        "import sys; from causal_robot_py.pomdp.confounded.problem import grid_problem\n"
        "grid_problem('gridworld'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("transitions", "first", "arrows"),
    [("observational", (0.5, 0), 9), ("counterfactual", (0, 0.5), 12)],
)
def test_the_picture_has_an_arrow_for_each_state(transitions, first, arrows):
    problem, axes = grid_problem("gridworld", transitions), Figure().subplots()
    problem.draw_policy(axes, Planner(problem.model))
    (drawn,) = axes.collections
    assert (drawn.N, (drawn.U[0], drawn.V[0])) == (arrows, first)
