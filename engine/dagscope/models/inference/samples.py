"""From weighted cases to beliefs with their margins of error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod, sqrt
from typing import Any

import numpy as np

from dagscope.arrays import Floats
from dagscope.models.inference.gaussian import bell
from dagscope.models.inference.question import Question
from dagscope.models.inference.solution import BINS, Best, Solution, certain
from dagscope.models.laws import row_numbers
from dagscope.models.results import Accuracy, Belief

GROUPS = 16
_MARGIN = 2.13 * sqrt(GROUPS / (GROUPS - 1))  # Student's t at 95%, for so many groups.
_TOO_FEW = 30


@dataclass(frozen=True)
class Sample:
    """The cases come in `GROUPS` independent runs, whose disagreement gives the margins."""

    method: str
    columns: Mapping[str, Any]  # Of what is not known.
    weights: Floats  # They sum to 1.
    groups: np.ndarray
    log_total: float | None = None
    remark: str = ""

    @cached_property
    def worth(self) -> float:
        """The effective number of cases."""
        return float(1 / np.sum(self.weights**2))

    def shares(self, codes: Any, count: int) -> tuple[Floats, float]:
        """Return how often each code occurs, and the widest margin."""
        cells = np.bincount(self.groups * count + codes, self.weights, GROUPS * count)
        each = cells.reshape(GROUPS, count)
        shares = each.sum(axis=0)
        spread = np.linalg.norm(each - np.outer(each.sum(axis=1), shares), axis=0)
        # What never turned up may still have a share of up to 3 / n.
        return shares, min(1.0, max(_MARGIN * float(spread.max()), 3 / self.worth))

    def continuous(self, values: Floats) -> Belief:
        mean = float(self.weights @ values)
        off = values - mean
        sd = sqrt(self.weights @ off**2)
        if values.min() == values.max() or not sd:
            return bell(mean, 0.0)
        low, high = max(values.min(), mean - 3 * sd), min(values.max(), mean + 3 * sd)
        bars = np.histogram(values, BINS, (low, high), weights=self.weights)[0]
        error = _MARGIN * float(np.linalg.norm(np.bincount(self.groups, self.weights * off)))
        return Belief((), tuple(bars.tolist()), error, mean, sd, (float(low), float(high)))

    def accuracy(self, error: float, margin_of_means: float = 0.0) -> Accuracy:
        margins = [f"probabilities within ±{error:.2g}"] * bool(error)
        margins += [f"means within ±{margin_of_means:.2g}"] * bool(margin_of_means)
        parts = [f"{' and '.join(margins)}, at 95%"] * bool(margins) + [self.remark]
        if self.worth < _TOO_FEW:
            parts.append(f"only about {self.worth:.0f} of the cases count, too few to rely on")
        return Accuracy(self.method, False, error, "; ".join(filter(None, parts)))


def solve(question: Question, sample: Sample, targets: Sequence[str]) -> Solution:
    states, known = question.model.states, question.known
    if targets:
        shape = [len(states[name]) for name in targets]
        codes = row_numbers(tuple(targets), states, {**sample.columns, **known})
        shares, error = sample.shares(codes, prod(shape))
        return Solution(sample.accuracy(error), sample.log_total, joint=shares.reshape(shape))
    beliefs = {}
    for name in question.names:
        own = states[name]
        if name in known:
            beliefs[name] = certain(own, known[name]) if own else bell(known[name], 0.0)
        elif own:
            shares, error = sample.shares(sample.columns[name], len(own))
            beliefs[name] = Belief(own, tuple(shares.tolist()), error)
        else:
            beliefs[name] = sample.continuous(sample.columns[name])
    errors = (
        max([each.error for each in beliefs.values() if bool(each.states) == discrete], default=0)
        for discrete in (True, False)
    )
    return Solution(sample.accuracy(*errors), sample.log_total, beliefs)


def commonest(sample: Sample, over: Sequence[str]) -> Best:
    """Return the configuration of these unknown, discrete variables with the most weight."""
    cases = np.column_stack([sample.columns[name] for name in over])
    distinct, codes = np.unique(cases, axis=0, return_inverse=True)
    winner = np.bincount(codes, sample.weights).argmax()
    (_, share), error = sample.shares(codes == winner, 2)
    detail = f"the commonest configuration, with a share of {share:.2g} ± {error:.2g}"
    # The best has at most this one's share plus both margins.
    shortfall = float(np.log((share + error) / (share - error))) if share > error else np.inf
    total = None if sample.log_total is None else sample.log_total + float(np.log(share))
    states = dict(zip(over, distinct[winner].tolist(), strict=True))
    return Best(Accuracy(sample.method, False, shortfall, detail), total, states)
