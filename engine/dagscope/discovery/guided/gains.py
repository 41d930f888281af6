"""What an edge gains where relations are not linear: the likelihood ratio, less its price."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from dagscope.arrays import Floats, Ints
from dagscope.data.encoding import Encoded, standardise
from dagscope.data.linear import Moments, indicators
from dagscope.data.tester import Outcomes

Gains = Callable[[Ints], Floats]
"""For each row (effect, cause, other parents...), by how much that edge improves the score."""

_PER_PARAMETER = 2  # As in AIC. BIC's log n for each cell of a table would hide most edges.


def by_test(outcomes: Callable[[Ints], Outcomes], price: float, penalty: float) -> Gains:
    """For a test whose statistic is a likelihood ratio."""

    def gains(questions: Ints) -> Floats:
        found = outcomes(questions)
        return found.statistic - penalty * (_PER_PARAMETER * found.freedom + price)

    return gains


def by_waves(data: Encoded, price: float, penalty: float) -> Gains:
    """Each number stands as a few waves over its ranks, so any smooth relation is a linear one."""
    ranked, paces = data.ranked, np.arange(2, 4 + (data.rows > 500) + (data.rows > 1500))
    blocks = [
        indicators(ranked, variable)
        if ranked.levels[variable]
        else np.vstack([scores, np.cos(np.pi * paces[:, None] * ndtr(scores))])
        for variable, scores in enumerate(ranked.values)
    ]
    widths = np.array([len(block) for block in blocks])
    moments = Moments(ranked, standardise(np.concatenate(blocks)), widths, widths)

    def gains(questions: Ints) -> Floats:
        found = moments.associations(questions)
        ratio = -np.maximum(found.rows - found.rank_given, 0) * found.log_lambda
        return ratio - penalty * (_PER_PARAMETER * found.rank_x * found.rank_y + price)

    return gains
