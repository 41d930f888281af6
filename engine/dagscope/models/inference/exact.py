"""A question about discrete variables as factors, and its answer by a junction tree."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from dagscope.models.equations.noises import logarithm
from dagscope.models.inference.factors import Factors, Scope, field_factors, log_table, slice_at
from dagscope.models.inference.folding import Fold, fold
from dagscope.models.inference.question import Question
from dagscope.models.inference.solution import Best, Solution, certain
from dagscope.models.inference.tree import Passed, tree_for
from dagscope.models.mechanisms import Table
from dagscope.models.model import BayesianNetwork, MarkovField
from dagscope.models.results import Accuracy, Belief, magnitude

EXACT = Accuracy("junction tree")


class Tabular(NamedTuple):
    factors: Factors
    folds: Sequence[Fold] = ()  # Their tables are the last of the factors.


def tabulated(question: Question, kept: Collection[str] = (), best: bool = False) -> Tabular | None:
    """Return None if a variable has no table. Folds leave `kept` alone, and may seek the best."""
    model = question.model
    if isinstance(model, MarkovField):
        return Tabular(field_factors(model))
    assert isinstance(model, BayesianNetwork)
    sizes = {name: len(model.states[name]) for name in question.names}
    if not all(sizes.values()):
        return None
    folds, wide = [], set()
    for name in question.names:
        mechanism = model.mechanisms[name]
        if name not in question.do and mechanism.parents and log_table(model, name) is None:
            if not (made := fold(question, name, kept, best)):
                return None
            folds.append(made)
            wide.add(name)
            for parent in made.parents:
                del sizes[parent]
    # Thousands of words that were seen need no tables: they only scale the total.
    scale = {
        name: root.rows[0][int(at)]
        for name, at in (question.seen.items() if folds else ())
        if isinstance(root := model.mechanisms[name], Table)
        and not (root.parents or name in question.do)
    }
    scopes: list[Scope] = [()] * bool(scale)
    tables = [np.asarray(logarithm([*scale.values()]).sum())] * bool(scale)
    for name in [name for name in sizes if name not in scale]:
        scope, table = (*model.mechanisms[name].parents, name), log_table(model, name)
        if name in question.do:
            # A table of ones in its place leaves the structure, and so the tree, as it was.
            if table is not None and sizes.keys() >= set(scope):
                scopes.append(scope)
                tables.append(np.zeros(table.shape))
        elif table is not None:
            scopes.append(scope)
            tables.append(table)
        elif name not in wide:
            return None
    scopes += [each.scope for each in folds]
    return Tabular(Factors(sizes, scopes, tables + [each.table for each in folds]), folds)


def _passed(
    question: Question, tabular: Tabular, targets: Sequence[str], maximized: Collection[str]
) -> Passed | None:
    """The counts are those of the folds' tables, and last of the targets."""
    (factors, folds), known = tabular, question.known
    whole = factors = factors.asking(targets) if targets else factors
    tree = None if folds else tree_for(factors, maximized, question.most_cells)
    if tree is None and (known or folds):  # Without what is known, it may fit after all.
        factors = factors.given(known)
        tree = tree_for(factors, maximized, question.most_cells)
    if tree is None:
        return None
    passed = tree.run(factors, tree.case(known), None, len(folds) + bool(targets))
    if factors is not whole:
        for place, scope in enumerate(whole.scopes[len(whole.scopes) - len(passed.counts) :]):
            shares, found = np.zeros([whole.sizes[name] for name in scope]), passed.counts[place]
            shares[slice_at(scope, known)] = found if found.ndim else 1.0
            passed.counts[place] = shares
    return passed


def total(question: Question, tabular: Tabular) -> float | None:
    passed = _passed(question, tabular, (), ())
    return float(passed.totals[0]) if passed else None


def solve(question: Question, tabular: Tabular, targets: Sequence[str]) -> Solution | None:
    if not (passed := _passed(question, tabular, targets, ())):
        return None
    if targets:
        return Solution(EXACT, float(passed.totals[0]), joint=passed.counts[-1])
    states = question.model.states
    beliefs = {name: Belief(states[name], tuple(p)) for name, p in passed.marginals.items()}
    for each, shares in zip(tabular.folds, passed.counts, strict=True):
        for name, row in zip(
            each.parents, zip(*each.unfolded(shares).T.tolist(), strict=True), strict=True
        ):
            beliefs[name] = Belief(states[name], row[: len(states[name])])
    beliefs |= {name: certain(states[name], at) for name, at in question.known.items()}
    return Solution(EXACT, float(passed.totals[0]), beliefs)


def best(question: Question, tabular: Tabular, over: Collection[str]) -> Best | None:
    # Over a known variable, a maximum is the same as a sum.
    whole = tabular.factors.sizes.keys() <= {*over, *question.known}
    if not (passed := _passed(question, tabular, (), tabular.factors.sizes if whole else over)):
        return None
    states = {name: p.index(max(p)) for name, p in passed.marginals.items()}
    for each, shares in zip(tabular.folds, passed.counts, strict=True):
        states |= zip(each.parents, each.unfolded(shares).argmax(axis=1).tolist(), strict=True)
    accuracy = EXACT
    if (shortfall := float(sum(each.shortfall for each in tabular.folds))) > 1e-8:
        accuracy = Accuracy("relaxation", False, shortfall, within(shortfall))
    return Best(accuracy, float(passed.totals[0]), {name: states[name] for name in over})


def within(shortfall: float) -> str:
    """Say what a bound on the log probability means."""
    if shortfall < 0.5:
        return f"no configuration is over {100 * np.expm1(shortfall):.2g}% likelier"
    if shortfall < 7:
        return f"no configuration is over {magnitude(shortfall)} times as likely"
    return "there is no close bound on how much likelier the best one is"
