import numba
import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from causal_models import coin, near, normal

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.core.errors import InputError


def test_parents_are_found_through_views_and_writes():
    def program():
        a, b, c = normal("a"), normal("b"), coin("c", 1e-9)
        normal("scaled", a, b.exp())
        pair = torch.zeros(len(a), 2)
        pair[:, 0] = a
        pair[:, 1].add_(c)
        pyro.deterministic("pair", pair, event_dim=1)
        a += 1
        pyro.deterministic("shifted", a)

    model = CausalModel(program)
    assert model["scaled"].parents == {"a", "b"}
    assert model["pair"].parents == {"a", "c"}
    assert model["shifted"].parents == {"a"}
    assert model["pair"].shape == (2,)
    assert abduct(model, {"a": 2.0}).expect("a").value == 2


@numba.njit
def add(first, second, out):
    for world in range(len(out)):
        out[world] = first[world] + second[world]


def test_an_equation_may_fill_a_buffer_in_numba():
    def program():
        a, b = coin("a", 0.25), coin("b")
        total = torch.zeros(len(a))
        add(a.numpy(), b.numpy(), total.numpy())
        pyro.deterministic("total", total)

    model = CausalModel(program)
    assert model["total"].parents == {"a", "b"}
    assert abduct(model, {"total": 1}).expect("a").value == pytest.approx(0.25)


def test_the_model_stays_an_ordinary_pyro_program():
    def program():
        return normal("y", coin("x", 0.3).float())

    assert near(abduct(CausalModel(program)).expect("y"), 0.3)
    assert program().shape == ()


def branches():
    if coin("a"):
        coin("b")


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (branches, "failed after 'a'.*RuntimeError"),
        (lambda: None, "no pyro.sample"),
        (lambda size: None, "failed at its start.*'size'"),
        (lambda: (coin("a"), coin("a")), "two sites named 'a'"),
        (lambda: pyro.sample("a", dist.Dirichlet(torch.ones(3))), "'a' is drawn from Dirichlet"),
        (lambda: pyro.sample("a", dist.Normal(0, 1), obs=torch.ones(())), "give it as evidence"),
        (lambda: pyro.deterministic("b", normal("a", torch.zeros(2)).sum()), "'b' changed"),
        (lambda: pyro.deterministic("b", torch.rand_like(normal("a"))), "'b' changed"),
        (lambda: pyro.deterministic("c", torch.stack([coin("a"), coin("b")])), "later axis"),
        (lambda: normal("a", torch.zeros(20_000)), "10,000 numbers"),
    ],
)
def test_a_faulty_model_is_refused(program, message):
    with pytest.raises(InputError, match=message) as refusal:
        CausalModel(program)
    assert "\n" not in str(refusal.value)
    assert not pyro.poutine.runtime.am_i_wrapped()


def test_a_mean_of_nan_is_refused():
    model = CausalModel(lambda: pyro.deterministic("root", normal("a").sqrt()))
    with pytest.raises(InputError, match="NaN"):
        abduct(model).expect("root")
    assert np.isfinite(abduct(model, {"a": 4}).expect("root").value)
