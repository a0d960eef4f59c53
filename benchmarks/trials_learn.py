"""`trials learn` beside pyAgrum's own load, PC and fit, each as a whole process.

python benchmarks/trials_learn.py ROWS SOURCE...

A source is a BIF file, which is sampled and whose graph is the right answer, or `cubes`: the
two-cube task's draws, judged by geometry. pyAgrum gets the numbers already binned.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyagrum as gum
import pyarrow as pa
import pyarrow.csv

from causal_robot_py.trials.structure import causes_first
from causal_robot_py.trials.trial_table import TrialTable

sys.path.append(str(Path(__file__).parents[1] / "test"))
from trial_tables import stacks

PYAGRUM = """
import json, sys, pyagrum as gum
learner = gum.BNLearner(sys.argv[1])
learner.usePC()
learner.useSmoothingPrior(1e-9)
net = learner.learnBN()
print(json.dumps({"edges": [[net.variable(end).name() for end in arc] for arc in net.arcs()]}))
"""


def sampled(network, rows):
    random, states = np.random.default_rng(0), {}
    for name in causes_first(sorted(network.names()), sorted(named_edges(network))):
        table = network.cpt(name)
        chances = table.toarray()[tuple(states[parent] for parent in table.names[:0:-1])]
        states[name] = (random.random((rows, 1)) > chances.cumsum(axis=-1)[..., :-1]).sum(axis=1)
    return {
        name: np.array(network.variable(name).labels())[states[name]] for name in sorted(states)
    }


def named_edges(network):
    return {tuple(network.variable(end).name() for end in arc) for arc in network.arcs()}


def written(path, columns):
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def timed(*arguments):
    before = sum(os.times()[2:4])
    out = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, check=True
    ).stdout
    return sum(os.times()[2:4]) - before, {tuple(edge) for edge in json.loads(out)["edges"]}


def errors(found, right):
    pairs, right_pairs = set(map(frozenset, found)), set(map(frozenset, right))
    turned = sum((b, a) in right for a, b in found)
    return (
        f"{len(right_pairs - pairs)} missing, {len(pairs - right_pairs)} extra, {turned} reversed"
    )


def compare(source, rows, folder):
    right = None
    if source.suffix == ".bif":
        network = gum.loadBN(str(source))
        right = named_edges(network)
        ours = theirs = written(folder / "ours.csv", sampled(network, rows))
    else:
        ours = written(folder / "ours.csv", stacks(rows))
        columns = TrialTable(ours).columns([], [])
        binned = {c.name: c.variable(7).states(c.values) for c in columns}
        theirs = written(folder / "theirs.csv", binned)
    learn = ("trials", "learn", ours, "--out", folder / "model.bif", "--bins", 7, "--json")
    runs = {"ours": timed("-m", "causal_robot_py", *learn), "pyAgrum": timed("-c", PYAGRUM, theirs)}
    for name, (seconds, edges) in runs.items():
        quality = errors(edges, right) if right else ""
        print(f"{source.name}, {rows:,} rows, {name}: {seconds:.2f} s {quality}", flush=True)


if __name__ == "__main__":
    for each in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(each), int(sys.argv[1]), Path(scratch))
