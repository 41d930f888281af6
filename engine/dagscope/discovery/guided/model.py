"""The graph that the score search changes, and edits that can be taken back.

Nodes are the observed columns, then the places for hidden nodes. The second half of the array
holds each changed node as it was when the trial began.
"""

from typing import Any

import numpy as np

from dagscope.discovery.guided.likelihood import MAX_CHILDREN, Nodes, inner

MAX_NODES = 30_000
TRIAL = np.dtype(
    [
        ("columns", "i8"),
        ("places", "i8"),
        ("most_parents", "i8"),
        ("first", "i8", MAX_NODES),  # The columns of one variable are `first` up to `end`.
        ("end", "i8", MAX_NODES),
        ("required", "i8", MAX_NODES),  # How many parents the knowledge gives each node.
        ("changes", "i8"),
        ("changed", "i8", MAX_NODES),
        ("touched", "i8", MAX_NODES),
        ("fingerprint", "i8"),  # Of the edges that came or went: 0 if the graph is as it was.
        ("visit", "i8"),
        ("visited", "i8", MAX_NODES),
        ("found", "i8", MAX_NODES),
        ("pairs", "i8", (MAX_NODES, 2)),
    ]
)
Trial = Any  # A record of TRIAL.
DUE, EDITED = 1, 3  # Values of `stale`: to fit in this round of a repair, and in the next.


@inner
def touch(nodes: Nodes, trial: Trial, node: int) -> None:
    """Keep a copy of `node`, which is about to change."""
    if not trial.touched[node]:
        trial.touched[node] = 1
        trial.changed[trial.changes] = node
        trial.changes += 1
        nodes[trial.places + node] = nodes[node]


@inner
def mark_descendants(nodes: Nodes, trial: Trial, start: int) -> int:
    """Find all columns of the variable of `start` and of its effects, and count them.

    They are listed in `found`, and their entry in `visited` is `visit`.
    """
    trial.visit += 1
    count = done = 0
    for column in range(trial.first[start], trial.end[start]):
        trial.visited[column], trial.found[count] = trial.visit, column
        count += 1
    while done < count:
        node = nodes[trial.found[done]]
        done += 1
        for k in range(node.fan_out):
            if trial.visited[node.children[k]] != trial.visit:
                for column in range(trial.first[node.children[k]], trial.end[node.children[k]]):
                    trial.visited[column], trial.found[count] = trial.visit, column
                    count += 1
    return count


@inner
def _hash(cause: int, effect: int) -> int:
    return ((cause * MAX_NODES + effect + 104_729) ** 2 % 2_147_483_647) ** 2 >> 20


@inner
def find(nodes: Nodes, cause: int, effect: int) -> int:
    """Return where `cause` stands among the parents of `effect`, or -1."""
    for k in range(nodes[effect].fan_in):
        if nodes[effect].parents[k] == cause:
            return k
    return -1


@inner
def link(nodes: Nodes, trial: Trial, cause: int, effect: int, weight: float) -> bool:
    """Add `weight` to an edge, unless it is new and would close a cycle or has no room."""
    tail, head, k = nodes[cause], nodes[effect], find(nodes, cause, effect)
    if k < 0:
        mark_descendants(nodes, trial, effect)
        within = trial.first[effect] <= cause < effect
        full = head.fan_in >= trial.most_parents or tail.fan_out == MAX_CHILDREN
        if full or (trial.visited[cause] == trial.visit and not within):
            return False
    touch(nodes, trial, cause)
    touch(nodes, trial, effect)
    if k < 0:
        k = head.fan_in
        head.parents[k], head.weights[k], tail.children[tail.fan_out] = cause, 0.0, effect
        head.fan_in += 1
        tail.fan_out += 1
        trial.fingerprint += _hash(cause, effect)
    head.weights[k] += weight
    head.stale = EDITED
    return True


@inner
def unlink(nodes: Nodes, trial: Trial, cause: int, effect: int) -> float:
    """Remove an edge, if it is there, and return its weight."""
    tail, head, k = nodes[cause], nodes[effect], find(nodes, cause, effect)
    if k < 0:
        return 0.0
    touch(nodes, trial, cause)
    touch(nodes, trial, effect)
    weight = head.weights[k]
    head.fan_in -= 1
    head.parents[k], head.weights[k] = head.parents[head.fan_in], head.weights[head.fan_in]
    tail.fan_out -= 1
    k = 0
    while tail.children[k] != effect:
        k += 1
    tail.children[k] = tail.children[tail.fan_out]
    trial.fingerprint -= _hash(cause, effect)
    head.stale = EDITED
    if tail.hidden:
        tail.stale = EDITED
    return float(weight)


@inner
def dissolve(nodes: Nodes, trial: Trial, hidden: int, heir: int) -> None:
    """Remove a hidden node. Its child `heir` takes over its parents and its other children."""
    node = nodes[hidden]
    loading = unlink(nodes, trial, hidden, heir)
    nodes[heir].noise += loading * loading * node.noise
    while node.fan_in:
        parent = node.parents[0]
        link(nodes, trial, parent, heir, loading * unlink(nodes, trial, parent, hidden))
    while node.fan_out:
        child = np.int64(node.children[0])
        weight = unlink(nodes, trial, hidden, child)
        nodes[child].noise += weight * weight * node.noise / 2
        link(nodes, trial, heir, child, weight * loading * node.noise / nodes[heir].noise)
