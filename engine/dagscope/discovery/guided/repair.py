"""After a move: refit the districts that changed, and add and drop edges into them greedily."""

import math

import numpy as np

from dagscope.arrays import Floats
from dagscope.discovery.guided.likelihood import (
    MAX_TERMS,
    NOISE,
    District,
    Nodes,
    covary,
    fit,
    gather,
    inner,
    linearise,
    position,
    store,
    sweep,
)
from dagscope.discovery.guided.model import (
    DUE,
    Trial,
    dissolve,
    find,
    link,
    mark_descendants,
    touch,
    unlink,
)

_OPTIMISM = 10  # A gradient alone understates what an edge gains once the other weights adapt.
_PAIR_REBATE = 0.8  # A hidden cause of two has two edges, but one free parameter.
_REBATE = 0.3  # The weights at any hidden node are less determined, so BIC overcharges for them.
# A hidden hub, and each parent of one, decides hundreds of marks, so it must explain more than an
# edge does. Else chance puts one behind a measured hub, or turns a hub's children into its parents.
HUB, _HUB_PRICE, _HUB_PARENT_PRICE = 8, 0.55, 0.3  # From so many children on; in edges.
_SLACK = 3  # What a rough fit may lose against a polished one, in deviance.
_ROUNDS = 4


@inner
def _shortlist(
    nodes: Nodes, trial: Trial, d: District, covariance: Floats, prices: Floats, scratch: Floats
) -> int:
    """List the absent edges with the steepest gradients in `trial.pairs`, and count them."""
    size, hidden, columns, count = d.size, d.hidden, trial.columns, 0
    for i in range(size):
        own = d.members[i] if i >= hidden else 0
        for column in range(columns):
            scratch[i, column] = covariance[own, column] * (i >= hidden)
    for t in range(d.terms):
        if d.feature[t] < 0:
            i, source, weight = d.target[t], d.source[t], d.value[t]
            for column in range(columns):
                scratch[i, column] -= weight * covariance[source, column]
    for i in range(size):
        if not d.near[i]:
            continue
        member, promise = d.members[i], scratch[size]
        for column in range(columns):
            promise[column] = 0.0
        for j in range(size):
            weight = d.transform[hidden + i, hidden + j]
            for column in range(columns):
                promise[column] += weight * scratch[j, column]
        scale = d.rows / d.transform[hidden + i, hidden + i] * _OPTIMISM
        for column in range(columns):
            promise[column] = scale * promise[column] * promise[column] - prices[member, column]
        for k in range(mark_descendants(nodes, trial, member)):
            if trial.found[k] < columns and not trial.first[member] <= trial.found[k] < member:
                promise[trial.found[k]] = 0.0
        for k in range(nodes[member].fan_in):
            promise[min(nodes[member].parents[k], columns)] = 0.0
        for _ in range(2 if hidden else 4):
            best, most = -1, 0.0
            for column in range(columns):
                if promise[column] > most:
                    best, most = column, promise[column]
            if best < 0:
                break
            trial.pairs[count, 0], trial.pairs[count, 1], promise[best] = best, i, 0.0
            count += 1
        for k in range(hidden):
            source = d.members[k]
            allowed = d.near[k] and trial.visited[source] != trial.visit
            if allowed and find(nodes, source, member) < 0:
                trial.pairs[count, 0], trial.pairs[count, 1] = source, i
                count += 1
    return min(count, MAX_TERMS - d.free)


@inner
def _select(
    nodes: Nodes, trial: Trial, d: District, covariance: Floats, prices: Floats, count: int
) -> float:
    """Run stepwise regression on the linearised fit, and return the gain that it foresees."""
    equations, terms, foreseen = d.equations, d.free + count, 0.0
    for k in range(count):
        if trial.pairs[k, 0] < trial.columns:
            covary(d, covariance, trial.pairs[k, 0], d.term_with_y, d.free + k)
    for k in range(count):  # The candidates take the places of the terms that are not free.
        t, source = d.free + k, trial.pairs[k, 0]
        d.source[t], d.target[t] = source, trial.pairs[k, 1]
        d.feature[t] = position(d, source) if nodes[source].hidden else -1
    for _ in range(2 * terms if linearise(d, covariance, terms) else 0):
        best, most = -1, 1e-3
        for t in range(terms):
            if d.source[t] == NOISE:
                continue
            price, pivot = prices[d.members[d.target[t]], d.source[t]], equations[t, t]
            worth = d.rows * equations[terms, t] ** 2 / abs(pivot)
            if pivot > 0:
                gain = worth - price if pivot > 1e-7 else 0.0
            else:
                # Hidden nodes with two children leave the size of each weight open.
                loose = d.feature[t] >= 0 and nodes[d.source[t]].fan_out <= 2
                gain = 0.0 if loose or price < 0 else price - worth
            if gain > most:
                best, most = t, gain
        if best < 0:
            break
        cause, effect = d.source[best], d.members[d.target[best]]
        if equations[best, best] < 0:
            unlink(nodes, trial, cause, effect)
        elif not link(nodes, trial, cause, effect, 0.0):
            d.source[best] = NOISE
            continue
        sweep(equations, terms + 1, best)
        foreseen += most
    for t in range(terms if foreseen else 0):
        member = d.members[d.target[t]]
        if equations[t, t] < 0 and d.source[t] == NOISE:
            step = min(max(equations[terms, t] - d.value[t], -1.0), 1.0)
            nodes[member].noise *= math.exp(step)
        elif equations[t, t] < 0:
            nodes[member].weights[find(nodes, d.source[t], member)] = equations[terms, t]
    return foreseen


@inner
def _price(nodes: Nodes, trial: Trial, d: District, prices: Floats) -> float:
    """Return what the district's edges cost: infinity if they go against the knowledge."""
    total = 0.0
    for i in range(d.size):
        member = d.members[i]
        node, missing = nodes[member], trial.required[member]
        for k in range(node.fan_in):
            parent = node.parents[k]
            total += prices[member, parent]
            missing -= prices[member, parent] < 0
            for j in range(nodes[parent].fan_in * nodes[parent].hidden):
                if prices[member, nodes[parent].parents[j]] == np.inf:
                    return np.inf
        if missing:
            return np.inf
        if node.hidden and node.fan_out:
            pair = node.fan_in + node.fan_out == 2
            hub = min(max((node.fan_out - 5) / (HUB - 4), 0.0), 1.0)
            surcharge = hub * (_HUB_PRICE + _HUB_PARENT_PRICE * node.fan_in)
            total += prices[member, member] * (surcharge - (_PAIR_REBATE if pair else _REBATE))
    return total


@inner
def _clear_away(nodes: Nodes, trial: Trial) -> bool:
    """Remove the hidden nodes with under two children. Return whether any node is left to fit."""
    done, due = 0, False
    while done < trial.changes:
        changed = trial.changed[done]
        node = nodes[changed]
        done += 1
        if node.stale and node.hidden and node.fan_out < 2:
            if node.fan_out:
                dissolve(nodes, trial, changed, np.int64(node.children[0]))
            while node.fan_in:
                unlink(nodes, trial, node.parents[0], changed)
            node.cost, node.stale, done = 0.0, 0, 0
        elif node.stale:
            node.stale, due = DUE, True
    return due


@inner
def repair(
    nodes: Nodes,
    trial: Trial,
    d: District,
    covariance: Floats,
    prices: Floats,
    scratch: Floats,
    allowance: float,
) -> float:
    """Return by how much the trial changes the score; infinity once it is seen to be in vain."""
    change, polished = np.inf, False
    for turn in range(_ROUNDS + 2):
        if not _clear_away(nodes, trial):
            if polished or not change < allowance + _SLACK:
                break
            polished = True
            for k in range(trial.changes):
                node = nodes[trial.changed[k]]
                node.stale = DUE if node.hidden and node.fan_out else 0
        if not trial.fingerprint:
            return np.inf
        foreseen = 0.0
        for k in range(trial.changes):
            start = trial.changed[k]
            if nodes[start].stale != DUE:
                continue
            if not gather(nodes, d, start):
                return np.inf
            for i in range(d.size):
                touch(nodes, trial, d.members[i])
                nodes[d.members[i]].cost = 0.0
            reached = fit(d, covariance, 0.03 if polished else 0.5, 0.0 if polished else 0.02)
            if not abs(reached) < np.inf:
                return np.inf
            nodes[start].cost = reached + _price(nodes, trial, d, prices)
            store(nodes, d)
            if turn < _ROUNDS and not polished:
                count = _shortlist(nodes, trial, d, covariance, prices, scratch)
                foreseen += _select(nodes, trial, d, covariance, prices, count)
        change = 0.0
        for k in range(trial.changes):
            change += nodes[trial.changed[k]].cost - nodes[trial.places + trial.changed[k]].cost
        # Give up when even more than the foreseen gain, and an edge or two, would not do.
        if change - 1.5 * foreseen > allowance + 2 * prices[-1, -1] / (1 + turn):
            return np.inf
    return change
