"""How far a linear model is from the data, judged on the edges of a first linear DAG.

Each edge is valued twice, given the other parents of its effect: by linear regression, and by a
flexible model that has full tables for categories and curves for the numbers that are given.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Flags, Floats, Ints
from dagscope.data.counts import CountTester
from dagscope.data.encoding import Encoded, standardise
from dagscope.data.linear import Moments, indicators
from dagscope.data.mixed import MixedTester
from dagscope.data.tester import Question, padded

_MOST_EDGES = 100
_MOST_CATEGORIES = 60  # Variables among which to look for interactions.
_BY_CHANCE = 3  # The gap in deviance that linear data show.
_NOISE = 5  # Below it, a ratio of two deviances means nothing.
_PLAIN = 30


class Misfit(NamedTuple):
    """The mean gap between the two values of an edge."""

    deviance: float = 0.0
    log_ratio: float = 0.0


def misfit(data: Encoded, edges: Sequence[tuple[int, int]]) -> Misfit:
    """`edges` are (cause, effect). A covariance matrix shows no misfit."""
    if data.matrix is not None or not edges:
        return Misfit()
    parents: dict[int, list[int]] = {}
    around: list[set[int]] = [set() for _ in data.names]
    for cause, effect in edges:
        around[cause].add(effect)
        around[effect].add(cause)
        parents.setdefault(effect, []).append(cause)
    categorical = np.array([kind == "categorical" for kind in data.types])

    def given(cause: int, effect: int) -> list[int]:
        """A curved effect of one number on two others makes a triangle, which may point any way."""
        shared = {other for other in around[cause] & around[effect] if not categorical[other]}
        return sorted(shared.union(parents[effect]) - {cause})

    questions = [
        (effect, cause, *given(cause, effect))
        for cause, effect in edges[:: 1 + len(edges) // _MOST_EDGES]
    ]
    asked = padded([*questions, *_unseen(data, parents, categorical)])
    part, renumbered = _narrowed(data, asked)
    found = MixedTester(part).outcomes(renumbered)
    linear = np.maximum(_linear(part, renumbered), _NOISE)
    flexible = np.maximum(found.statistic - found.freedom, _NOISE)
    # Between categories, most of the gap is only that between two statistics for one relation.
    gaps = np.abs(linear - flexible) * np.where(categorical[asked[:, :2]].all(axis=1), 0.3, 1)
    ratios = np.abs(np.log(linear / flexible))
    return Misfit(max(float(gaps.mean()) - _BY_CHANCE, 0), float(ratios.mean()))


def _unseen(data: Encoded, parents: dict[int, list[int]], categorical: Flags) -> list[Question]:
    """Return absent edges between categories that only an interaction reveals, one an effect."""
    others = np.flatnonzero(categorical)[:_MOST_CATEGORIES].tolist()
    questions = [
        (effect, other, *parents[effect])
        for effect in others
        if effect in parents and categorical[parents[effect]].all()
        for other in others
        if other != effect and other not in parents[effect]
    ]
    if not questions:
        return []
    part, asked = _narrowed(data, padded(questions))
    found = CountTester(part).outcomes(asked)
    unseen = found.statistic - 2 * found.freedom - 4 * np.maximum(_linear(part, asked), 0)
    plain = np.flatnonzero(unseen > _PLAIN)
    return list({questions[n][0]: questions[n] for n in plain[np.argsort(unseen[plain])]}.values())


def _linear(data: Encoded, questions: Ints) -> Floats:
    blocks = [
        indicators(data, variable) if kind == "categorical" else data.values[variable, None]
        for variable, kind in enumerate(data.types)
    ]
    widths = np.array([len(block) for block in blocks])
    moments = Moments(data, standardise(np.concatenate(blocks)), widths, widths)
    found = moments.associations(questions)
    return -found.rows * found.log_lambda - found.rank_x * found.rank_y


def _narrowed(data: Encoded, questions: Ints) -> tuple[Encoded, Ints]:
    """Return only the variables that are asked about, and the questions in their numbers."""
    used = np.unique(questions[questions >= 0])
    return data.select(used), np.where(questions < 0, -1, np.searchsorted(used, questions))
