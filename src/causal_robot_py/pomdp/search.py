"""Anytime regularised DESPOT (Ye, Somani, Hsu and Lee, JAIR 58, 2017), step by step.

A model comes as `tables` or as `simulator`. The other is None, and Numba compiles it away.
Numba's cache watches only this file: touch it after changing code that it calls.
"""

from typing import Any

from numba import types

from causal_robot_py.pomdp import simulator_dynamics, table_dynamics
from causal_robot_py.pomdp.branches import add_leaf, group_by_observation, sum_children
from causal_robot_py.pomdp.clock import now
from causal_robot_py.pomdp.simulator_dynamics import copy_state
from causal_robot_py.pomdp.tree import LEAF, NONE, ROOT, Tree, kernel, part

XI = 0.95
"""A trial goes on while a node's gap exceeds this much of its share of the root's."""
TOLERANCE = 1e-5
"""Bounds are equal when they differ by this fraction. The tables hold single precision."""


@kernel
def run_trials(tree: Tree, tables: Any, simulator: Any) -> bool:
    """Grow the tree until it is time to pause. Returns whether the search is over."""
    search = tree.search[0]
    while True:
        leaf, cut_short = explore(tree, tables, simulator)
        back_up(tree, leaf)
        search.trials += 1
        moment = now(tree.timespec)
        if cut_short or moment >= search.deadline or search.trials == search.max_trials:
            return True
        if _settled(tree):
            return True
        if moment >= search.pause_at:
            return False


@part
def explore(tree: Tree, tables: Any, simulator: Any) -> tuple[int, bool]:
    """Follow the most promising action and the most uncertain observation, expanding leaves.

    Returns the last node, and whether time or memory ran out there.
    """
    index: Any = types.int64(ROOT)  # Numba would compile the callees again for a literal.
    while True:
        node = tree.nodes[index]
        if node.branches == LEAF and not expand(tree, tables, simulator, index):
            return index, True
        best = node.branches
        for branch in range(best, best + tree.search[0].actions):
            if tree.branches[branch].upper > tree.branches[best].upper:
                best = branch
        chosen, most = NONE, 0.0
        for child in range(tree.branches[best].begin, tree.branches[best].end):
            excess = excess_uncertainty(tree, child)
            if excess > most:
                chosen, most = child, excess
        if chosen == NONE or prune(tree, chosen):
            return index, False
        index = chosen


@part
def excess_uncertainty(tree: Tree, index: int) -> float:
    """How far a node's gap is above its share of the gap wanted at the root."""
    node, root = tree.nodes[index], tree.nodes[ROOT]
    wanted = XI * (root.upper - root.lower) * node.scenarios / root.scenarios
    return float(node.upper - node.lower - wanted)


@part
def expand(tree: Tree, tables: Any, simulator: Any, index: int) -> bool:
    """Give a leaf a child for each action and observation, unless time or memory runs out."""
    search, node, room = tree.search[0], tree.nodes[index], len(tree.successors)
    if index != ROOT:
        if search.particles + room > len(tree.particles) or _late(tree, tree.nodes[node.parent]):
            return False
        _recover_particles(tree, tables, simulator, node)
    if search.branches + search.actions > len(tree.branches):
        return False
    weight = search.discount**node.depth / tree.nodes[ROOT].scenarios
    for action in range(search.actions):
        if search.nodes + room > len(tree.nodes) or (index != ROOT and _late(tree, node)):
            return False
        successors, reward = _advance(tree, tables, simulator, node, action)
        branch = tree.branches[search.branches + action]
        branch.reward, branch.begin = weight * reward, search.nodes
        if node.depth + 1 < search.steps_left:
            for slot in tree.used_heads[: group_by_observation(tree, successors)]:
                head, tree.heads[slot] = tree.heads[slot], NONE
                lower, upper = _bound(tree, tables, simulator, head, node.depth + 1)
                scale = weight * search.discount
                add_leaf(tree, index, action, head, scale * lower, scale * upper)
        branch.end = search.nodes
        sum_children(tree, branch)
    node.branches = search.branches
    search.branches += search.actions
    if index == ROOT:  # It had no bounds yet, and the rest of the trial is judged by them.
        back_up(tree, index)
    return True


@part
def back_up(tree: Tree, index: int) -> None:
    """Bellman's equation, from a node up to the root."""
    while True:
        node = tree.nodes[index]
        if node.branches != LEAF:
            lower = upper = utility = node.default
            for branch in tree.branches[node.branches : node.branches + tree.search[0].actions]:
                lower, upper = max(lower, branch.lower), max(upper, branch.upper)
                utility = max(utility, branch.utility)
            node.lower, node.upper, node.utility = lower, upper, utility
        if index == ROOT:
            return
        index = node.parent
        sum_children(tree, tree.branches[tree.nodes[index].branches + node.action])


@part
def prune(tree: Tree, index: int) -> bool:
    """Leave a node to the default policy if an ancestor has too little to gain to pay for it."""
    penalty, node = tree.search[0].regularisation, tree.nodes[index]
    ancestor = index
    while penalty > 0 and ancestor != ROOT:
        above = tree.nodes[ancestor]
        if above.utility - above.default <= penalty * (node.depth - above.depth + 1):
            node.lower = node.upper = node.utility = node.default
            node.branches = LEAF
            back_up(tree, index)
            return True
        ancestor = above.parent
    return False


@part
def _settled(tree: Tree) -> bool:
    """Whether no action can turn out better than the one with the best lower bound."""
    lower = tree.nodes[ROOT].lower
    enough, leader_seen = lower + TOLERANCE * (abs(lower) + TOLERANCE), False
    for branch in tree.branches[: tree.search[0].actions]:
        if branch.lower == lower and not leader_seen:
            leader_seen = True
        elif branch.upper > enough:
            return False
    return True


@part
def _recover_particles(tree: Tree, tables: Any, simulator: Any, node: Any) -> None:
    """Few leaves are ever expanded, and scenarios repeat exactly: replaying beats storing."""
    successors, _ = _advance(tree, tables, simulator, tree.nodes[node.parent], node.action)
    node.begin = node.end = tree.search[0].particles
    node.outcomes = 0
    for index in range(successors):
        successor, particle = tree.successors[index], tree.particles[node.end]
        if successor.observation == node.observation:
            particle.scenario, particle.count = successor.scenario, successor.count
            copy_state(tree.next_states[index], tree.states[node.end])
            most = 1 if tables is None else tables.outcomes[int(tree.states[node.end, 0])]
            node.outcomes += min(particle.count, most)
            node.end += 1
    tree.search[0].particles = node.end


@part
def _advance(tree: Tree, tables: Any, simulator: Any, node: Any, action: int) -> Any:
    if tables is not None:
        return table_dynamics.advance(tree, tables, node, action)
    if simulator is not None:
        return simulator_dynamics.advance(tree, simulator, node, action)
    return 0, 0.0


@part
def _bound(tree: Tree, tables: Any, simulator: Any, head: int, depth: int) -> Any:
    if tables is not None:
        return table_dynamics.bound(tree, tables, head, depth)
    if simulator is not None:
        return simulator_dynamics.bound(tree, simulator, head, depth)
    return 0.0, 0.0


@part
def _late(tree: Tree, node: Any) -> Any:
    """Whether one more action from this node would pass the deadline."""
    search = tree.search[0]
    return now(tree.timespec) + node.outcomes * search.seconds_per_outcome >= search.deadline
