"""Deciding from separating sets whether the middle of a triple is a collider."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from dagscope.arrays import Ints
from dagscope.discovery.skeleton import Given, Pair, Skeleton, ordered
from dagscope.graph.rules import IsCollider, Walk

_BATCH = 100_000  # Tests.


@dataclass(slots=True)
class _Poll:
    """The sets that separate one pair: how many, how many hold each node, and the best one."""

    best: Given
    p_value: float
    sets: int = 0
    holding: dict[int, int] = field(default_factory=dict)


def collider_test(skeleton: Skeleton, rule: str) -> IsCollider:
    """Return the verdict of a collider rule: a collider is in no set that separates the ends.

    All rules but the standard one try every subset of the neighbours of either end (Ramsey et al.
    2006; Colombo & Maathuis 2014; Ramsey 2016). If none separates, the one that removed the edge
    decides.
    """
    if rule == "standard":
        return lambda path: path[-2] not in skeleton.separator(path[0], path[-1])
    polls = _poll(skeleton, {(c, a) for a, _, c in skeleton.unshielded_triples()})

    @cache
    def verdict(x: int, middle: int, y: int) -> bool | None:
        if (pair := ordered(x, y)) not in polls:
            polls.update(_poll(skeleton, [pair]))
        poll = polls[pair]
        if rule == "max-p" or not poll.sets:
            return middle not in poll.best
        share = poll.holding.get(middle, 0) / poll.sets
        undecided = share == 0.5 if rule == "majority" else 0 < share < 1
        return None if undecided else share < 0.5

    def is_collider(path: Walk) -> bool | None:
        return verdict(path[0], path[-2], path[-1])

    return is_collider


def _poll(skeleton: Skeleton, pairs: Collection[Pair]) -> dict[Pair, _Poll]:
    polls = {pair: _Poll(*skeleton.separating.get(pair, ((), skeleton.alpha))) for pair in pairs}
    table = np.array(sorted(pairs), np.int64).reshape(-1, 2)
    ends = np.concatenate([table, table[:, ::-1]])
    degrees = skeleton.adjacent.sum(axis=1)[ends[:, 0]]
    for degree in np.unique(degrees).tolist():
        alike, subsets = ends[degrees == degree], skeleton.subsets(degree)
        stride = max(1, _BATCH // len(subsets))
        for start in range(0, len(alike), stride):
            _count_votes(skeleton, alike[start : start + stride], subsets, polls)
    return polls


def _count_votes(skeleton: Skeleton, ends: Ints, subsets: Ints, polls: dict[Pair, _Poll]) -> None:
    """For each row (x, y), test the subsets of the neighbours of x. All x have as many."""
    xs, ys = ends.T
    around = skeleton.adjacent[xs].nonzero()[1].reshape(len(ends), -1)
    questions = np.empty((len(ends), len(subsets), 2 + subsets.shape[1]), np.int64)
    questions[:, :, :2] = np.sort(ends)[:, None]
    questions[:, :, 2:] = np.column_stack([around, np.full(len(ends), -1)])[:, subsets]
    p_values = skeleton.tester.p_values(questions.reshape(-1, questions.shape[2]))
    p_values = p_values.reshape(len(ends), -1)
    holds = (subsets[:, :, None] == np.arange(around.shape[1])).any(axis=1).astype(float)
    # A set of neighbours of both ends comes up twice, and votes once.
    own = ~skeleton.adjacent[ys[:, None], around] @ holds.T > 0
    votes = (p_values > skeleton.alpha) & (own | (xs < ys)[:, None])
    counts, best = (votes @ holds).astype(int), p_values.argmax(axis=1)
    rows = np.flatnonzero(votes.any(axis=1))
    columns = votes.sum(axis=1), around, counts, p_values.max(axis=1)
    for (x, y, *given), sets, nodes, holding, p_value in zip(
        questions[rows, best[rows]].tolist(),
        *(each[rows].tolist() for each in columns),
        strict=True,
    ):
        poll = polls[x, y]
        poll.sets += sets
        for node, count in zip(nodes, holding, strict=True):
            poll.holding[node] = poll.holding.get(node, 0) + count
        if p_value > poll.p_value:
            poll.best, poll.p_value = tuple(given), p_value
