"""Learning the Confounded GridWorld from surveys: the whole command's time, the fit and the return.

The peer is the usual Pyro program, with a plate over the rows, at the thesis's 5,001 steps. A few
of its steps are timed, in processor time, and scaled.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyro
import pyro.distributions as dist
import torch
from pyro.infer import SVI, Trace_ELBO
from pyro.infer.autoguide import AutoDelta

from causal_robot_py.pomdp.confounded.exact import exact_return
from causal_robot_py.pomdp.confounded.grid_file import load_grid
from causal_robot_py.pomdp.confounded.problem import grid_problem
from causal_robot_py.pomdp.confounded.survey import simulate_survey, write_survey

PEER_STEPS, TIMED_STEPS = 5001, 5
# Rows, and the share of them in the field. One in nine is a survey of every cell alike.
SURVEYS = [(8_000, 1 / 2), (800_000, 1 / 9), (800_000, 1 / 2), (4_000_000, 1 / 2)]


def row_by_row(field, error, action, move):
    errors = pyro.sample("errors", dist.Dirichlet(torch.ones(2, 4)).to_event(1))
    moves = pyro.sample("moves", dist.Dirichlet(torch.ones(2, 4, 4, 9)).to_event(3))
    with pyro.plate("rows", len(move)):
        pyro.sample("error", dist.Categorical(errors[field]), obs=error)
        pyro.sample("move", dist.Categorical(moves[field, error, action]), obs=move)


def peer_seconds(survey):
    data = [torch.from_numpy(column) for column in (*survey[:3], (survey.move + 1) @ [3, 1])]
    pyro.clear_param_store()
    svi = SVI(row_by_row, AutoDelta(row_by_row), pyro.optim.Adam({"lr": 0.01}), Trace_ELBO())
    svi.step(*data)
    began = time.process_time()
    for _ in range(TIMED_STEPS):
        svi.step(*data)
    return (time.process_time() - began) / TIMED_STEPS * PEER_STEPS


def main(folder):
    csv, out = folder / "survey.csv", folder / "learned.yaml"
    command = [sys.executable, "-m", "causal_robot_py", "learn-transitions", csv, "--json"]
    print("     rows  in field  seconds  processor  row by row        KL  return: do()  by reflex")
    for seed, (rows, share) in enumerate(SURVEYS, 100):
        survey = simulate_survey(load_grid("gridworld"), rows, seed, share)
        csv.unlink(missing_ok=True)
        write_survey(survey, csv)
        began, spent = time.perf_counter(), sum(os.times()[2:4])
        kl = json.loads(subprocess.check_output([*command, "--out", out]))["kl"]
        seconds, processor = time.perf_counter() - began, sum(os.times()[2:4]) - spent
        problems = [grid_problem(str(out), each) for each in ("interventional", "counterfactual")]
        doing, imagining = (exact_return(each.model, each.world) for each in problems)
        print(
            f"{rows:9,} {share:9.0%} {seconds:8.1f} {processor:10.1f}"
            f" {peer_seconds(survey):11,.0f} {kl:9.5f} {doing:13.2f} {imagining:10.2f}"
        )


if __name__ == "__main__":
    torch.set_num_threads(1)
    pyro.enable_validation(False)
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
