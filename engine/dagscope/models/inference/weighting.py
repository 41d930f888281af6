"""Likelihood weighting: draw what is open, and weigh each case by the chance of what was seen."""

from collections.abc import Mapping
from math import log
from typing import Any

import numpy as np

from dagscope.arrays import Floats
from dagscope.errors import ModelError
from dagscope.models import laws
from dagscope.models.equations.noises import logarithm, normal_log_density
from dagscope.models.inference.question import Question
from dagscope.models.inference.samples import GROUPS, Sample
from dagscope.models.model import BayesianNetwork
from dagscope.prose import listed

SEED = 0
_CASES, _FEWEST = 40_000, 1_000
_WORK = 20_000_000  # Cases times variables, in a first try.
_ENOUGH = 1_000  # Effective cases. With fewer, ten times as many are drawn.
_WINDOW = 0.03  # Standard deviations.


def weighted_sample(question: Question, insist: bool) -> tuple[Sample | None, int]:
    """Return None if no case agrees with the evidence, and how many were drawn. It is seeded.

    Unless told to `insist`, it draws no more where ten times as many would still be too few.
    """
    size = max(_FEWEST, min(_CASES, _WORK // len(question.names)))
    sample = _attempt(question, size)
    worth = sample.worth if sample else 0
    if question.seen and worth < min(_ENOUGH, size / 4) and (insist or 10 * worth > _ENOUGH):
        size *= 10
        sample = _attempt(question, size)
    return sample, size


def _attempt(question: Question, size: int) -> Sample | None:
    model, rng = question.model, np.random.default_rng(SEED)
    assert isinstance(model, BayesianNetwork)
    columns: dict[str, Any] = dict(question.known)
    logs, blurred, seen = np.zeros(size), [], question.seen
    for name in question.names:
        if name not in columns:
            columns[name] = laws.draw(model, name, columns, size, rng)
        elif name in seen and name not in question.do:
            fit = laws.log_likelihood(model, name, columns, size, rng)
            if fit is None:
                fit, exactly = _closeness(laws.draw(model, name, columns, size, rng), seen[name])
                blurred += [name] * (not exactly)
            logs += fit
    if (top := logs.max()) == -np.inf:
        return None
    weights = np.exp(logs - top)
    kept, total = np.flatnonzero(weights > 1e-30), weights.sum()
    return Sample(
        f"{size:,} weighted samples" if seen else f"{size:,} samples",
        _rows(columns, question, kept if len(kept) < size else slice(None)),
        weights[kept] / total,
        kept % GROUPS,
        top + log(total / size),
        f"values close to that of {listed(blurred)} count as equal to it" * bool(blurred),
    )


def _rows(columns: Mapping[str, Any], question: Question, kept: Any) -> dict[str, Any]:
    known = question.known
    rows = {name: column[kept] for name, column in columns.items() if name not in known}
    for name, column in rows.items():
        if column.dtype == float and not np.abs(column).max() < 1e150:
            raise ModelError(f"The values of {name} are too large to work with.")
    return rows


def _closeness(drawn: Floats, value: float) -> tuple[Floats, bool]:
    """For a variable with no density: a count is matched exactly, and others within a window."""
    equal = np.isclose(drawn, value, rtol=1e-12, atol=1e-12)
    if equal.any() or len(np.unique(drawn[:1000])) < 500:
        return logarithm(equal.astype(float)), True
    off = normal_log_density(drawn, value, _WINDOW * drawn.std())
    return np.where(np.abs(drawn - value) < 4 * _WINDOW * drawn.std(), off, -np.inf), False
