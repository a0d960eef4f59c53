"""An action's children in the tree: making them, and summing them."""

from typing import Any

from causal_robot_py.pomdp.tree import LEAF, NONE, Tree, part


@part
def sum_children(tree: Tree, branch: Any) -> None:
    """An action's bounds: its reward and its children's bounds, less the penalty for a node."""
    lower = upper = branch.reward - tree.search[0].regularisation
    utility = branch.reward
    for child in tree.nodes[branch.begin : branch.end]:
        lower, upper, utility = lower + child.lower, upper + child.upper, utility + child.utility
    branch.lower, branch.upper, branch.utility = lower, upper, utility


@part
def group_by_observation(tree: Tree, successors: int) -> int:
    """Link the successors that share an observation, and count the observations."""
    groups, mask = 0, len(tree.heads) - 1
    for index in range(successors):
        observation = tree.successors[index].observation
        slot = (observation * 0x2545F4914F6CDD1D >> 32) & mask
        while tree.heads[slot] != NONE:
            if tree.successors[tree.heads[slot]].observation == observation:
                break
            slot = (slot + 1) & mask
        if tree.heads[slot] == NONE:
            tree.used_heads[groups] = slot
            groups += 1
        tree.successors[index].next, tree.heads[slot] = tree.heads[slot], index
    return groups


@part
def add_leaf(tree: Tree, parent: int, action: int, head: int, lower: float, upper: float) -> None:
    """A child for the successors linked from `head`, with the model's bounds."""
    search = tree.search[0]
    leaf = tree.nodes[search.nodes]
    search.nodes += 1
    leaf.parent, leaf.action, leaf.observation = parent, action, tree.successors[head].observation
    leaf.depth, leaf.branches, leaf.scenarios = tree.nodes[parent].depth + 1, LEAF, 0
    leaf.lower = leaf.default = lower
    leaf.upper, leaf.utility = max(lower, upper - search.regularisation), max(lower, upper)
    while head != NONE:
        leaf.scenarios += tree.successors[head].count
        head = tree.successors[head].next
