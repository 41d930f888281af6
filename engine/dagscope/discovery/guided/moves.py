"""Moves that greedy steps cannot make, and the annealing over them."""

import numpy as np
from numba import njit

from dagscope.arrays import Floats, Ints
from dagscope.discovery.guided.likelihood import OPTIONS, Nodes, inner
from dagscope.discovery.guided.model import (
    EDITED,
    Trial,
    dissolve,
    find,
    link,
    mark_descendants,
    touch,
    unlink,
)
from dagscope.discovery.guided.repair import repair

# REFIT chooses the effect's parents afresh, and DROP removes the edge. RAISE and SINK reverse it.
# SPLIT puts a hidden cause behind one end, and DISSOLVE takes one away. LIFT and ADOPT make one
# end a parent or a child of the other's hidden parent. CONFOUND is SPLIT where there is no edge.
REFIT, DROP, RAISE, SINK, SPLIT, DISSOLVE, LIFT, ADOPT, CONFOUND = range(9)
_NEAR, _ALL = 1, 2  # Which of its other edges a SPLIT takes from a node: none, if 0.


@inner
def _reverse(nodes: Nodes, trial: Trial, cause: int, effect: int, raising: bool) -> None:
    """Put `effect` just before `cause` in the causal order, or `cause` just after `effect`."""
    moved, count = effect if raising else cause, 0
    for column in range(trial.first[moved], trial.end[moved]):
        node = nodes[column]
        for k in range(node.fan_in if raising else node.fan_out):
            other = node.parents[k] if raising else node.children[k]
            mark_descendants(nodes, trial, cause if raising else other)
            between = trial.visited[other if raising else effect] == trial.visit
            if between and trial.first[other] != trial.first[moved]:
                trial.pairs[count, 0] = other if raising else column
                trial.pairs[count, 1] = column if raising else other
                count += 1
    for k in range(count):
        unlink(nodes, trial, trial.pairs[k, 0], trial.pairs[k, 1])
    for k in range(count):
        link(nodes, trial, trial.pairs[k, 1], trial.pairs[k, 0], 0.0)


@inner
def _split(nodes: Nodes, trial: Trial, proxy: int, effect: int, choice: int) -> None:
    """Put a new hidden cause behind `proxy`, which takes over `effect` and some more edges."""
    hidden = trial.columns
    while hidden < trial.places and nodes[hidden].fan_out:
        hidden += 1
    if hidden == trial.places:
        return
    children, parents = choice % 5 // 2, choice // 5 % 3  # To take all children seldom pays.
    link(nodes, trial, hidden, proxy, 1.0)
    node = nodes[proxy]
    node.noise /= 2
    nodes[hidden].noise = max(node.noise, 0.01)
    for k in range(node.fan_out - 1, -1, -1):
        child = np.int64(node.children[k])
        near = find(nodes, child, effect) >= 0 or find(nodes, effect, child) >= 0
        taken = child == effect or children == _ALL or (children == _NEAR and near)
        if taken and trial.first[child] != trial.first[proxy]:
            link(nodes, trial, hidden, child, 1.3 * unlink(nodes, trial, proxy, child))
    if find(nodes, hidden, effect) < 0:
        link(nodes, trial, hidden, effect, 0.1)
    for k in range(node.fan_in - 1, -1, -1):
        parent = node.parents[k]
        taken = parents == _ALL or (parents == _NEAR and find(nodes, parent, effect) >= 0)
        if taken and trial.first[parent] != trial.first[proxy]:
            link(nodes, trial, parent, hidden, unlink(nodes, trial, parent, proxy))
            unlink(nodes, trial, parent, effect)


@inner
def _hidden_parent(nodes: Nodes, child: int, choice: int) -> int:
    node = nodes[child]
    for k in range(node.fan_in):
        parent = node.parents[(k + choice) % node.fan_in]
        if nodes[parent].hidden:
            return int(parent)
    return -1


@inner
def _move(nodes: Nodes, trial: Trial, kind: int, cause: int, effect: int, choice: int) -> None:
    """Make a move at the edge from `cause` to `effect`, if it applies there."""
    if kind == DROP:
        unlink(nodes, trial, cause, effect)
    elif kind in (RAISE, SINK):
        _reverse(nodes, trial, cause, effect, kind == RAISE)
    elif kind in (SPLIT, CONFOUND):
        if kind == SPLIT and choice & 1024 and not nodes[cause].hidden:
            _reverse(nodes, trial, cause, effect, choice & 2048 > 0)
            cause, effect = effect, cause
        _split(nodes, trial, cause, effect, choice)
    elif kind == DISSOLVE:
        if nodes[cause].hidden:
            dissolve(nodes, trial, cause, effect)
    else:
        inside, outside = (effect, cause) if choice & 1024 else (cause, effect)
        hidden = _hidden_parent(nodes, inside, choice)
        if hidden < 0 or hidden == outside:
            return
        unlink(nodes, trial, cause, effect)
        for k in range(nodes[hidden].fan_out):
            child = np.int64(nodes[hidden].children[k])
            if kind == LIFT or choice & 2048:
                unlink(nodes, trial, outside, child)
                unlink(nodes, trial, child, outside)
        if kind == LIFT:
            unlink(nodes, trial, hidden, outside)
            link(nodes, trial, outside, hidden, 0.0)
        else:
            unlink(nodes, trial, outside, hidden)
            link(nodes, trial, hidden, outside, 0.0)


# The cache is renewed only when this file changes: touch it after editing a kernel that it calls.
@njit(cache=True, **OPTIONS)
def anneal(
    nodes: Nodes,
    trials: Nodes,
    districts: Nodes,
    covariance: Floats,
    prices: Floats,
    scratch: Floats,
    moves: Ints,
    allowances: Floats,
    work: float,
) -> None:
    """Try each move (kind, cause, effect, choice); keep those that cost under their allowance."""
    trial, d = trials[0], districts[0]
    for step in range(len(moves)):
        kind, cause, effect, choice = moves[step, 0], moves[step, 1], moves[step, 2], moves[step, 3]
        if find(nodes, effect, cause) >= 0:
            cause, effect = effect, cause
        if kind == REFIT:
            touch(nodes, trial, effect)
            nodes[effect].stale, trial.fingerprint = EDITED, 1
        elif kind == CONFOUND or find(nodes, cause, effect) >= 0:
            _move(nodes, trial, kind, cause, effect, choice)
        allowance = allowances[step]
        kept = repair(nodes, trial, d, covariance, prices, scratch, allowance) < allowance
        for k in range(trial.changes):
            changed = trial.changed[k]
            trial.touched[changed] = 0
            if not kept:
                nodes[changed] = nodes[trial.places + changed]
        trial.changes = trial.fingerprint = 0
        if d.work > work:
            break
