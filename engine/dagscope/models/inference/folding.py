"""Logistic and noisy-OR variables with too many parents for a table, such as a spam filter's class.

Parents that have no causes and no other effects only add independent terms to the score. They are
folded into a small table over the other parents, and their beliefs are unfolded afterwards.
"""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from math import prod

import numpy as np

from dagscope.arrays import Floats
from dagscope.models import laws
from dagscope.models.equations.evaluation import grid
from dagscope.models.equations.noises import logarithm
from dagscope.models.inference import scores
from dagscope.models.inference.factors import Scope
from dagscope.models.inference.question import Question
from dagscope.models.mechanisms import MAX_TABLE, Logistic, NoisyOr, Table, ranked
from dagscope.models.model import BayesianNetwork

MOST_ROWS = 64


@dataclass(frozen=True)
class Fold:
    scope: Scope
    table: Floats  # Logarithms: of a sum over the folded parents, or of a maximum.
    parents: tuple[str, ...]
    posteriors: Floats  # By cell of the table, folded parent and state.
    shortfall: float = 0.0  # How far a maximum may be below the true one.

    def unfolded(self, shares: Floats) -> Floats:
        """Return the folded parents' marginals, padded with 0, given those of the table's cells."""
        return np.tensordot(shares.ravel(), self.posteriors, 1)


def fold(question: Question, name: str, kept: Container[str], maximize: bool) -> Fold | None:
    """Return the fold of a variable's parents, bar those `kept`, or None if it cannot be made."""
    model, known = question.model, question.known
    assert isinstance(model, BayesianNetwork)
    mechanism, states = model.mechanisms[name], model.states
    if not isinstance(mechanism, Logistic | NoisyOr) or not all(map(states.get, mechanism.weights)):
        return None
    uses = Counter(p for child in question.names for p in model.mechanisms[child].parents)
    priors, shared = {}, []
    for parent in mechanism.weights:
        own = model.mechanisms[parent]
        if parent in known:
            continue
        if uses[parent] == 1 and parent not in kept and isinstance(own, Table) and not own.parents:
            priors[parent] = own.rows[0]
        else:
            shared.append(parent)
    shape = [len(states[each]) for each in (*shared, name)]
    too_many = priors and (shape[-1] != 2 or prod(shape[:-1]) > MOST_ROWS)
    if too_many or len(shape) > 32 or prod(shape) > MAX_TABLE:
        return None
    offsets = np.full(prod(shape[:-1]), laws.base_score(mechanism))
    seen = [parent for parent in mechanism.weights if parent in known]
    weights = np.array([mechanism.weights[parent] for parent in seen])
    values = np.array([model.values(parent)[int(known[parent])] for parent in seen])
    offsets += np.sum(laws.term(mechanism, weights, values))
    for parent, column in zip(shared, grid([model.values(p) for p in shared]), strict=True):
        offsets += laws.term(mechanism, mechanism.weights[parent], column)
    scope = (*shared, name)
    if not priors:
        table = laws.log_linked(mechanism, states[name], offsets)
        return Fold(scope, table.reshape(shape), (), np.zeros((table.size, 0, 1)))
    width = max(map(len, priors.values()))
    chances = np.array([row + (0.0,) * (width - len(row)) for row in priors.values()])
    values = np.array([(row := model.values(p)) + (0.0,) * (width - len(row)) for p in priors])
    weights = np.array([[mechanism.weights[parent]] for parent in priors])
    terms = scores.Terms(logarithm(chances), laws.term(mechanism, weights, values))
    solve = scores.likeliest if maximize else scores.summed
    sides = [solve(terms, offset, isinstance(mechanism, NoisyOr)) for offset in offsets]
    cells = [pair[side] for pair in sides if pair for side in ranked(states[name])]
    if len(cells) < prod(shape):
        return None
    logs, posteriors, shortfalls = zip(*cells, strict=True)
    return Fold(
        scope, np.reshape(logs, shape), tuple(priors), np.array(posteriors), max(shortfalls)
    )
