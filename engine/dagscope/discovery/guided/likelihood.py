"""Maximum likelihood for a linear Gaussian DAG with hidden nodes, one district at a time.

A district is a group of hidden nodes with their children, or one observed node without a hidden
parent. The likelihood is a product over districts, so a change to the graph refits only its own.
The fit is Fisher scoring with Levenberg's damping. Unlike RICF, it keeps the rank constraints
that a hidden node implies, and its information matrix prices all nearby edges at once. It is
rough, and takes microseconds; `constraints.fitting.gaussian` is the exact fit of a drawn graph.

Within a district, y is each member less the effects of its observed parents (a hidden member
counts as 0). Then y = A h + noise for the hidden values h, and P is the precision of y once h is
integrated out. The *features* are the posterior mean of h, followed by the scores P y.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dagscope.arrays import Floats

MAX_PARENTS = 40
MAX_CHILDREN = 1000
MAX_MEMBERS = 56
MAX_HIDDEN = 16  # In one district.
MAX_TERMS = 263
LEAST_LOG_NOISE = -12.0  # Past these two bounds, rounding errors would pass for a good fit.
LARGEST_WEIGHT = 100.0
NOISE = -1  # The source of the term that is the logarithm of a member's noise variance.

NODE = np.dtype(
    [
        ("hidden", "i8"),
        ("noise", "f8"),
        ("cost", "f8"),  # Its share of the model's score, for a search to keep.
        ("stale", "i8"),  # Only the parameters near a stale node are fitted.
        ("fan_in", "i8"),
        ("fan_out", "i8"),
        ("parents", "i8", MAX_PARENTS),
        ("weights", "f8", MAX_PARENTS),
        ("children", "i2", MAX_CHILDREN),
    ]
)
_FEATURES = MAX_HIDDEN + MAX_MEMBERS
DISTRICT = np.dtype(
    [
        ("rows", "f8"),
        ("damping", "f8"),
        ("work", "f8"),  # A count of arithmetic, by which a search can bound its time.
        ("size", "i8"),
        ("hidden", "i8"),  # So many of the members, the first ones, are hidden.
        ("members", "i8", MAX_MEMBERS),
        ("near", "i8", MAX_MEMBERS),
        ("terms", "i8"),  # The parameters: the weight of each edge, and each observed noise.
        ("free", "i8"),  # So many of the terms, the first ones, belong to near members.
        ("target", "i8", MAX_TERMS),  # A member's position.
        ("source", "i8", MAX_TERMS),  # A node, or NOISE.
        ("feature", "i8", MAX_TERMS),  # What stands in for the source; -1 if it is observed.
        ("value", "f8", MAX_TERMS),
        ("previous", "f8", MAX_TERMS),
        ("noise", "f8", MAX_MEMBERS),
        ("transform", "f8", (_FEATURES + 1, _FEATURES)),  # From y, in later columns, to features.
        ("y_with_y", "f8", (MAX_MEMBERS, MAX_MEMBERS)),
        ("term_with_y", "f8", (MAX_TERMS, MAX_MEMBERS)),
        ("term_with_feature", "f8", (MAX_TERMS, _FEATURES)),
        ("equations", "f8", (MAX_TERMS + 2, MAX_TERMS + 1)),  # The right-hand side is a last row.
    ]
)
Nodes = NDArray[np.void]
District = Any  # A record of DISTRICT.

# These kernels allocate nothing and only kernels call them. Leaving out reference counts and
# Python wrappers halves the time to compile.
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
inner = njit(no_cpython_wrapper=True, **OPTIONS)
_unsigned: Any = np.uint64


@inner
def sweep(matrix: Floats, size: int, pivot: int) -> None:
    """Exchange one unknown of symmetric equations with its equation; twice undoes it.

    Only the lower triangle counts, and the last row is scratch. Unsigned indices, and rows run on
    to a multiple of eight, let the compiler use vector instructions throughout.
    """
    line, p, one = matrix[len(matrix) - 1], _unsigned(pivot), _unsigned(1)
    inverse = 1 / matrix[p, p]
    for j in range(_unsigned(size)):
        line[j] = matrix[max(j, p), min(j, p)]
    for i in range(_unsigned(size)):
        row, factor = matrix[i], line[i] * inverse
        for j in range((_unsigned(i) | _unsigned(7)) + one):
            row[j] -= factor * line[j]
    for j in range(_unsigned(size)):
        matrix[max(j, p), min(j, p)] = line[j] * abs(inverse)
    matrix[p, p] = -inverse


@inner
def _dot(longer: Floats, skipped: int, other: Floats, size: int) -> float:
    total = 0.0
    for j in range(_unsigned(size)):
        total += longer[_unsigned(skipped) + j] * other[j]
    return total


@inner
def position(d: District, node: int) -> int:
    """Return where `node` stands among the members, or -1."""
    for i in range(d.size):
        if d.members[i] == node:
            return i
    return -1


@inner
def gather(nodes: Nodes, d: District, start: int) -> bool:
    """Read the district of `start` into `d`. Return whether there is room for it."""
    d.members[0], d.size, d.hidden, d.terms = start, 1, 0, 0
    done = 0
    while done < d.size:
        node = nodes[d.members[done]]
        for k in range(node.fan_in + node.fan_out * node.hidden):
            other = node.parents[k] if k < node.fan_in else node.children[k - node.fan_in]
            if (k >= node.fan_in or nodes[other].hidden) and position(d, other) < 0:
                if d.size == MAX_MEMBERS:
                    return False
                d.members[d.size] = other
                d.size += 1
        if node.hidden:
            d.members[done], d.members[d.hidden] = d.members[d.hidden], d.members[done]
            d.hidden += 1
        done += 1
    for i in range(d.size):
        d.near[i], d.noise[i] = nodes[d.members[i]].stale, nodes[d.members[i]].noise
    for k in range(d.hidden):  # A stale member brings in its hidden parents and their children.
        node, near = nodes[d.members[k]], nodes[d.members[k]].stale
        for j in range(node.fan_out):
            near |= nodes[node.children[j]].stale
        d.near[k] |= near
        for j in range(node.fan_out if near else 0):
            d.near[position(d, np.int64(node.children[j]))] = near
    for turn in range(2):
        d.free = d.terms
        for i in range(d.size):
            node = nodes[d.members[i]]
            if (d.near[i] == 0) != turn:
                continue
            if d.terms + node.fan_in >= MAX_TERMS:
                return False
            # A hidden node's noise fixes its scale, and that of a node alone has a closed form.
            for k in range(node.fan_in + (0 < d.hidden <= i)):
                t = d.terms
                d.terms += 1
                d.target[t] = i
                if k < node.fan_in:
                    d.source[t], d.value[t] = node.parents[k], node.weights[k]
                    d.feature[t] = position(d, d.source[t]) if nodes[d.source[t]].hidden else -1
                else:
                    d.source[t], d.feature[t] = NOISE, d.hidden + i
                    d.value[t] = math.log(node.noise)
    return bool(d.hidden <= MAX_HIDDEN)


@inner
def store(nodes: Nodes, d: District) -> None:
    """Write the parameters back to the nodes, whose edges must be those that were gathered."""
    t = 0
    for i in range(d.size):
        node = nodes[d.members[i]]
        node.noise, node.stale = d.noise[i], 0
        if d.near[i]:
            for k in range(node.fan_in):
                node.weights[k] = d.value[t + k]
            t += node.fan_in + (0 < d.hidden <= i)


@inner
def covary(d: District, covariance: Floats, column: int, out: Floats, row: int) -> None:
    """Put the covariance of an observed column with each y into `out[row]`."""
    for i in range(d.size):
        out[row, i] = covariance[column, d.members[i]] if i >= d.hidden else 0.0
    for t in range(d.terms):
        if d.feature[t] < 0:
            out[row, d.target[t]] -= d.value[t] * covariance[column, d.source[t]]


@inner
def deviance(d: District, covariance: Floats) -> float:
    """Return -2 log likelihood, less a constant, and leave `transform` ready."""
    size, hidden, transform = d.size, d.hidden, d.transform
    for i in range(size):
        for j in range(size):
            d.y_with_y[i, j] = 0.0
        if i >= hidden:
            covary(d, covariance, d.members[i], d.y_with_y, i)
    for i in range(hidden + size):
        for j in range(hidden + size):
            transform[i, j] = 0.0
    for t in range(d.terms):
        i = d.target[t]
        if d.source[t] == NOISE:
            d.value[t] = min(max(d.value[t], LEAST_LOG_NOISE), 1.0)
            d.noise[i] = math.exp(d.value[t])
        elif hidden and not abs(d.value[t]) < LARGEST_WEIGHT:
            return math.inf
        elif d.feature[t] >= 0:
            transform[hidden + i, d.feature[t]] = d.value[t]
        else:
            covary(d, covariance, d.source[t], d.term_with_y, t)
            for j in range(size):
                d.y_with_y[i, j] -= d.value[t] * d.term_with_y[t, j]
    if not hidden:
        d.noise[0] = d.y_with_y[0, 0]
    total = 0.0
    for i in range(size):  # Build [A I]' diag(1 / noise) [A I], whose sweep integrates h out.
        precision = 1 / d.noise[i]
        total -= math.log(precision)
        if i < hidden:
            transform[hidden + i, i] = -1.0
        transform[hidden + i, hidden + i] = precision
        for k in range(hidden):
            transform[k, hidden + i] = transform[hidden + i, k] * precision
            for j in range(hidden):
                transform[k, j] += transform[k, hidden + i] * transform[hidden + i, j]
        for k in range(hidden):
            transform[hidden + i, k] *= precision
    for k in range(hidden):
        total += math.log(transform[k, k])
        sweep(transform, hidden + size, k)
    for i in range(hidden + size):
        for j in range(i):
            transform[j, i] = transform[i, j]
    for i in range(size):
        for j in range(size):
            total += transform[hidden + i, hidden + j] * d.y_with_y[i, j]
    return float(d.rows * total)


@inner
def linearise(d: District, covariance: Floats, terms: int) -> bool:
    """Set up the scoring step as a regression on the first `terms` terms, and solve for the free.

    Terms past those are candidates of weight 0. Return whether the equations had a minimum.
    """
    size, hidden, transform, equations = d.size, d.hidden, d.transform, d.equations
    moment = d.term_with_feature
    d.work += terms * (terms * d.free + 3 * size * size)
    for t in range(terms):
        feature = d.feature[t]
        scale = d.noise[d.target[t]] / 2 if d.source[t] == NOISE else 1.0
        if feature >= 0:
            for i in range(size):
                d.term_with_y[t, i] = scale * _dot(transform[feature], hidden, d.y_with_y[i], size)
        for k in range(hidden + size):
            if d.near[k - hidden if k >= hidden else k] or k < hidden:
                moment[t, k] = _dot(transform[k], hidden, d.term_with_y[t], size)
        score = hidden + d.target[t]
        gradient = moment[t, score] - (scale * transform[feature, score] if feature >= 0 else 0.0)
        for s in range(t + 1):
            other = hidden + d.target[s]
            crossed = moment[t, other] * moment[s, score]
            if feature >= 0:
                shared = moment[s, feature] * scale
            elif d.feature[s] < 0:
                shared, crossed = covariance[d.source[t], d.source[s]], 0.0
            else:
                shared = moment[t, d.feature[s]]
                shared *= d.noise[d.target[s]] / 2 if d.source[s] == NOISE else 1.0
            equations[t, s] = equations[s, t] = transform[score, other] * shared + crossed
        equations[t, t] += d.damping
        equations[terms, t] = gradient
    for t in range(terms):
        total = equations[terms, t]
        for s in range(d.free):
            total += equations[t, s] * d.value[s]
        equations[terms, t] = total
    for t in range(d.free):
        if not equations[t, t] > 0:
            return False
        sweep(equations, terms + 1, t)
    return True


@inner
def fit(d: District, covariance: Floats, tolerance: float, share: float) -> float:
    """Return the least deviance, with the parameters that give it left in `d`.

    It stops when a step gains less than `tolerance` plus `share` of the gain so far.
    """
    least_damping = 1 / d.rows if d.hidden else 1e-12
    d.damping = 3e-3 if d.hidden else least_damping
    best = deviance(d, covariance)
    for _ in range(30 if best < math.inf else 0):
        solved = linearise(d, covariance, d.free)
        for t in range(d.free):
            d.previous[t] = d.value[t]
            if solved:
                d.value[t] = d.equations[d.free, t]
        reached = deviance(d, covariance)
        if solved and reached < best + tolerance:
            gain, best = best - reached, reached
            d.damping = max(d.damping / 8, least_damping)
            if gain < tolerance or not d.hidden:
                break
            tolerance += share * gain
        else:
            for t in range(d.free):
                d.value[t] = d.previous[t]
            deviance(d, covariance)
            d.damping = max(d.damping * 10, 1e-2)
    return float(best)
