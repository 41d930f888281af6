"""Kernels for the tests that read a matrix of second moments. Plain loops compile fastest."""

import math

import numpy as np
from numba import njit

from dagscope.arrays import Flags, Floats, Ints

_NOTHING = 1e-11  # A variance below it is rounding error: the feature is determined by others.
_BLOCK = 256  # Rows.


@njit(cache=True, nogil=True, error_model="numpy")
def weakest_correlations(
    correlation: Floats, pairs: Ints, pools: Flags, best: Floats, sets: Ints
) -> None:
    """For each pair, lower `best` to the least squared partial correlation over the `sets`.

    A depth-first walk adds one Cholesky row per level, and scores all last members in one pass.
    """
    count, size = len(correlation), sets.shape[1]
    pool, picks, shape = np.empty(count, np.int64), np.empty(size, np.int64), (size, count)
    factor, own, with_x, with_y = np.empty(shape), np.empty(shape), np.empty(shape), np.empty(shape)
    var_x, var_y, shared = np.empty(size), np.empty(size), np.empty(size)
    for job in range(len(pairs)):
        x, y, width = pairs[job, 0], pairs[job, 1], 0
        for node in range(count):
            if pools[x, node] and node != y:
                pool[width], own[0, width] = node, 1.0
                with_x[0, width], with_y[0, width] = correlation[x, node], correlation[y, node]
                width += 1
        var_x[0], var_y[0], shared[0] = 1.0, 1.0, correlation[x, y]
        level, picks[0], least = 0, -1, best[job]
        while level >= 0:
            picks[level] += 1
            pick, vx, vy, xy = picks[level], var_x[level], var_y[level], shared[level]
            if level == size - 1:
                for last in range(np.uint64(pick), np.uint64(width)):
                    v, cx, cy = own[level, last], with_x[level, last], with_y[level, last]
                    left, left_x, left_y = xy * v - cx * cy, vx * v - cx * cx, vy * v - cy * cy
                    weaker = left * left < least * left_x * left_y
                    if weaker and left_x > _NOTHING * v and left_y > _NOTHING * v and v > _NOTHING:
                        least, picks[level] = left * left / (left_x * left_y), last
                        for member in range(size):
                            sets[job, member] = pool[picks[member]]
                level -= 1
            elif pick > width - size + level:
                level -= 1
            elif own[level, pick] > _NOTHING:
                scale, below = 1 / math.sqrt(own[level, pick]), level + 1
                cx, cy = with_x[level, pick] * scale, with_y[level, pick] * scale
                var_x[below], var_y[below], shared[below] = vx - cx * cx, vy - cy * cy, xy - cx * cy
                for later in range(np.uint64(pick + 1), np.uint64(width)):
                    entry = correlation[pool[pick], pool[later]]
                    for above in range(level):
                        entry -= factor[above, pick] * factor[above, later]
                    factor[level, later] = entry = entry * scale
                    own[below, later] = own[level, later] - entry * entry
                    with_x[below, later] = with_x[level, later] - entry * cx
                    with_y[below, later] = with_y[level, later] - entry * cy
                level, picks[below] = below, pick
        best[job] = least


@njit(cache=True, nogil=True, error_model="numpy")
def _eliminate(matrix: Floats, start: int, stop: int, end: int) -> tuple[int, float]:
    """Regress features `start:stop` out of those up to `end`, in the lower triangle.

    Return their rank and the log of their determinant.
    """
    rank, determinant, logarithm = 0, 1.0, 0.0
    for pivot in range(start, stop):
        variance = matrix[pivot, pivot]
        if variance > _NOTHING:
            rank, determinant = rank + 1, determinant * variance
            if determinant < 1e-100:
                determinant, logarithm = 1.0, logarithm + math.log(determinant)
            for row in range(pivot + 1, end):
                slope = matrix[row, pivot] / variance
                for column in range(pivot + 1, row + 1):
                    matrix[row, column] -= slope * matrix[column, pivot]
    return rank, logarithm + math.log(determinant)


@njit(cache=True, nogil=True, fastmath=True)
def _take_out(matrix: Floats, features: Floats, used: Ints, cases: Ints, block: Floats) -> None:
    """Subtract the `used` features' products in the rows `cases`, gathered so as to vectorise."""
    for start in range(0, len(cases), _BLOCK):
        part = cases[start : start + _BLOCK]
        for row in range(len(used)):
            values = features[used[row]]
            for place in range(len(part)):
                block[row, place] = values[np.uint64(part[place])]
            for column in range(row + 1):
                total = 0.0
                for place in range(len(part)):
                    total += block[row, place] * block[column, place]
                matrix[row, column] -= total


@njit(cache=True, nogil=True, error_model="numpy")
def associations(
    moments: Floats,
    spans: Ints,
    gaps: tuple[Floats, Ints, Ints] | None,
    questions: Ints,
    scratch: Floats,
    found: Floats,
) -> None:
    """Regress the given variables' features out of those of x and y, and compare what is left.

    Feature 0 is the constant. `spans[v]` holds a variable's first feature, and the ends of those
    that are tested and of those that are given. `gaps` holds the features, and as slices
    of one array the rows that each variable misses; these are taken out of the moments.

    A row of `found` gets: the partial correlation of the first features, the log of Wilks' lambda,
    the ranks of x, of y and of the given with the constant, and the number of rows left out.
    """
    matrix, y_alone = scratch[0], scratch[1]
    used = np.zeros(len(matrix), np.int64)
    if gaps is not None:
        features, starts, absent = gaps[0], gaps[1], gaps[2]
        taken_for = np.zeros(features.shape[1], np.int64)
        cases, block = np.zeros(len(taken_for) + 1, np.int64), np.empty((len(matrix), _BLOCK))
    for job in range(len(questions)):
        end, at_x, at_y = np.int64(1), np.int64(0), np.int64(0)  # Literals would compile anew.
        for place in range(questions.shape[1] - 1, -1, -1):
            variable = questions[job, place]
            if variable >= 0:
                at_x, at_y = at_y, end
                for feature in range(spans[variable, 0], spans[variable, 1 if place < 2 else 2]):
                    used[end] = feature
                    end += 1
        for row in range(end):
            for column in range(row + 1):
                matrix[row, column] = moments[used[row], used[column]]
        dropped = 0
        if gaps is not None:
            for variable in questions[job]:
                for gap in range(starts[variable], starts[variable + 1] if variable >= 0 else 0):
                    case = cases[dropped] = absent[gap]
                    dropped += taken_for[case] <= job
                    taken_for[case] = job + 1
            _take_out(matrix, features, used[:end], cases[:dropped], block)
        rank_given, _ = _eliminate(matrix, np.int64(0), at_x, end)
        found[job, 0] = matrix[at_y, at_x] / math.sqrt(matrix[at_x, at_x] * matrix[at_y, at_y])
        for row in range(at_y, end):
            for column in range(at_y, row + 1):
                y_alone[row, column] = matrix[row, column]
        rank_y, before = _eliminate(y_alone, at_y, end, end)
        rank_x, _ = _eliminate(matrix, at_x, at_y, end)
        rank_left, after = _eliminate(matrix, at_y, end, end)
        found[job, 1] = after - before + (rank_y - rank_left) * math.log(_NOTHING)
        found[job, 2], found[job, 3] = rank_x, rank_y
        found[job, 4], found[job, 5] = rank_given, dropped
