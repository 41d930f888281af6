"""Drawing cases from a model, under interventions and selection."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dagscope.errors import LimitError, QueryError
from dagscope.models import laws
from dagscope.models.inference.question import Known, Question, asked
from dagscope.models.mechanisms import Randomized, Shift
from dagscope.models.model import BayesianNetwork, Model, Setting, require_directed
from dagscope.prose import listed

Intervention = Setting | Shift | Randomized
Cases = dict[str, Any]
_BATCH = 20_000_000  # Cells drawn at once, while looking for selected cases.
_RAREST = 1e-4  # The least share of the cases that selection may let in, unless a tree draws them.


def forward(
    model: BayesianNetwork, size: int, rng: np.random.Generator, do: Mapping[str, Any]
) -> Cases:
    """Draw from the whole population. `do` has places of states, values, or columns of either."""
    columns: Cases = {}
    for name, states in model.states.items():
        act = do.get(name, Shift())
        if not isinstance(act, Shift | Randomized):
            columns[name] = np.broadcast_to(act, size)
        elif isinstance(act, Randomized) and states:
            columns[name] = rng.integers(len(states), size=size)
        else:
            column = laws.draw(model, name, columns, size, rng)
            if isinstance(act, Randomized):
                column = rng.permutation(column)
            elif act.mean or act.sd:
                column = column + rng.normal(act.mean, act.sd, size)
            columns[name] = column
    return columns


def admitted(columns: Cases, selection: Known) -> Any:
    return np.all([columns[name] == state for name, state in selection.items()], axis=0)


def cases(
    model: Model,
    size: int,
    rng: np.random.Generator,
    do: Mapping[str, Intervention],
    population: bool = False,
) -> tuple[Cases, bool]:
    """Return `size` selected cases, and whether they are exact, independent draws."""
    soft = {name: act for name, act in do.items() if isinstance(act, Shift | Randomized)}
    hard = {name: act for name, act in do.items() if not isinstance(act, Shift | Randomized)}
    question = asked(model, None, hard, population)
    for name, act in soft.items():
        model.graph.require(name)
        require_directed(model, "An intervention")
        if isinstance(act, Shift) and (model.states[name] or not act.sd >= 0):
            raise QueryError(f"To be shifted, {name} must be continuous, and the sd 0 or more.")
    if isinstance(model, BayesianNetwork):
        if not question.selection:
            return forward(model, size, rng, {**question.do, **soft}), True
        if not soft and (drawn := _from_tree(question, size, rng)):
            return drawn, True
        return _sifted(model, size, rng, {**question.do, **soft}, question.selection), True
    if drawn := _from_tree(question, size, rng):
        return drawn, True
    return _from_chains(question, size, rng), False


def _from_tree(question: Question, size: int, rng: np.random.Generator) -> Cases | None:
    # These load Numba, which drawing from the whole population does not need.
    from dagscope.models.inference.exact import tabulated
    from dagscope.models.inference.tree import tree_for

    tabular = tabulated(question)
    if not tabular or tabular.folds or not (tree := tree_for(tabular.factors)):
        return None
    if (drawn := tree.draw(tabular.factors, question.known, size, rng)) is None:
        raise QueryError("There is nothing to draw: every case has probability 0, or is left out.")
    return drawn


def _from_chains(question: Question, size: int, rng: np.random.Generator) -> Cases:
    from dagscope.models.inference.chains import Chains
    from dagscope.models.inference.exact import tabulated

    tabular = tabulated(question)
    assert tabular
    chains = Chains(tabular.factors.given(question.known), rng)
    chains.cool()
    chains.settle()
    if not (possible := chains.scores(chains.advance()) > -np.inf).any():
        raise QueryError("No chain found a case with a probability above 0.")
    rounds = [chains.advance(learning=False)[possible] for _ in range(0, size, possible.sum())]
    known = {name: np.full(size, state) for name, state in question.known.items()}
    return dict(zip(chains.names, np.concatenate(rounds)[:size].T, strict=True)) | known


def _sifted(
    model: BayesianNetwork,
    size: int,
    rng: np.random.Generator,
    do: Mapping[str, Any],
    selection: Known,
) -> Cases:
    batches, found, tried = [], 0, 0
    while found < size:
        if tried * _RAREST > max(found, 10):
            raise LimitError(
                f"Selection on {listed(selection)} lets in fewer than 1 case in {1 / _RAREST:,.0f}."
            )
        needed = int(1.2 * (size - found) * (tried + 2) / (found + 1))
        count = max(1000, min(needed, _BATCH // len(model.states)))
        columns = forward(model, count, rng, do)
        kept = np.flatnonzero(admitted(columns, selection))
        batches.append({name: column[kept] for name, column in columns.items()})
        found, tried = found + len(kept), tried + count
    return {name: np.concatenate([each[name] for each in batches])[:size] for name in model.states}
