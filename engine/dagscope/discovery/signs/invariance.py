"""Invariant causal prediction (Peters, Bühlmann & Meinshausen 2016).

If the environments do not act on Y itself, Y's equation is the same in all of them. So its causes
are among the sets of predictors that pass a test of invariance, and what all such sets share are
causes.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, fdtrc

from dagscope.arrays import Floats
from dagscope.data.choices import require_alpha
from dagscope.data.dataset import Data, Dataset
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.signs.answer import Answer, Bar, Bars
from dagscope.discovery.signs.environments import split
from dagscope.discovery.signs.inputs import (
    as_levels,
    check_width,
    chosen,
    measurements,
    table_with,
)
from dagscope.graph.edge import Edge
from dagscope.progress import Progress, silent
from dagscope.prose import listed, p_value_text

MOST_COLUMNS = 200
_SEARCHED, _MOST_LEVELS, _FEWEST_ROWS = 10, 6, 20
_ASSUMPTIONS = {
    False: "The environments do not act on {y} itself, and its causes act on it in straight lines. "
    "If hidden variables act on {y}, what is found may be a cause of its causes.",
    True: "The environments do not act on {y} or on the hidden variables, and only add shifts to "
    "the other columns. The causes of {y} act on it in straight lines.",
}
Set = tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Invariance(Answer):
    """`causes` is empty if undecided. `invariant` has the smallest sets that passed, with their
    p-values. `hidden` says whether hidden common causes were allowed for."""

    causes: frozenset[str] = frozenset()
    invariant: Mapping[Set, float] = field(default_factory=dict)
    hidden: bool = False


def invariant_causes(
    data: Data,
    y: str,
    environment: str,
    columns: Iterable[str] | None = None,
    hidden: bool | None = None,
    alpha: float = 0.01,
    progress: Progress = silent,
) -> Invariance:
    """Return those of `columns` that cause `y`, with a chance of `alpha` of naming a false one.

    Without `hidden`, a set passes if its regression is the same everywhere. With it, a set passes
    if any coefficients leave residuals that are. By default the first is tried, and the second
    unless some set passes the first with ease.
    """
    require_alpha(alpha)
    dataset = table_with(data, y, environment)
    types = "continuous", "ordinal", "categorical"
    names = sorted(chosen(dataset, columns, types, but=(y, environment)))
    check_width(names, MOST_COLUMNS, "Invariant prediction")
    outcome, (inputs, notes) = measurements(dataset, [y]), _predictors(dataset, names)
    values = np.vstack([*inputs.values(), outcome])
    found = split(dataset, environment, values, max(_FEWEST_ROWS, min(len(values), 12) * 2))
    answer = Invariance(
        method="Invariant prediction",
        assumptions=_ASSUMPTIONS[bool(hidden)].format(y=y),
        sentence="",
        details=(*notes, *found.notes),
    )
    if lack := found.lack(2, "two") or ("" if inputs else "no other column could be a cause."):
        return replace(answer, sentence=f"Undecided: {lack}")
    with one_blas_thread():
        tests = _Tests(found.blocks, [name for name, rows in inputs.items() for _ in rows])
        candidates = tests.likeliest(_SEARCHED)
        sets = {} if hidden else _search(tests, candidates, False, alpha, progress)
        if hidden is None and max(sets.values(), default=0) < 5 * alpha:
            sets |= (freer := _search(tests, candidates, True, alpha, progress))
            hidden = bool(freer)
        elif hidden:
            sets = _search(tests, candidates, True, alpha, progress)
        sets = {a: p for a, p in sets.items() if not any(set(b) < set(a) for b in sets)}
        best = max(sets, key=lambda s: sets[s], default=tuple(candidates))
        plots = [
            _spread(f"What {listed(given)} leave{'s' * (len(given) == 1)} of {y}" if given else y,
                    found.names, tests.residuals(given, bool(hidden)))
            for given in dict.fromkeys([best, ()])
        ]  # fmt: skip
    causes = frozenset.intersection(*map(frozenset, sets)) if sets else frozenset()
    passed = [f"{listed(given, 'no predictor')} ({p_value_text(p)})" for given, p in sets.items()]
    details = [f"The smallest sets that pass: {'; '.join(passed[:6])}."] if sets else []
    details += [f"{len(passed) - 6} more pass."] if len(passed) > 6 else []
    if len(candidates) < len(inputs):
        details.append(f"Only the {_SEARCHED} best predictors were searched: {listed(candidates)}.")
    return replace(
        answer,
        assumptions=_ASSUMPTIONS[bool(hidden)].format(y=y),
        sentence=_sentence(y, causes, list(sets), bool(hidden)),
        decided=bool(causes),
        details=(*details, *answer.details),
        plots=tuple(plots),
        edges=tuple(Edge(cause, "-->", y) for cause in sorted(causes)),
        causes=causes,
        invariant=sets,
        hidden=bool(hidden),
    )


def _sentence(y: str, causes: frozenset[str], sets: list[Set], hidden: bool) -> str:
    if causes:
        verb, them = ("causes", "it") if len(causes) == 1 else ("cause", "them")
        allowing = ", allowing for hidden causes" if hidden else ""
        return (
            f"{listed(causes)} {verb} {y}: no prediction of {y} holds in every environment "
            f"without {them}{allowing}. There may be other causes."
        )
    if not sets:
        return (
            f"Undecided: no prediction of {y} holds in every environment. They may act on {y} "
            "itself, or its causes may be unmeasured or act in curves."
        )
    if () in sets:
        return f"Undecided: {y} looks the same in every environment, so they tell nothing of it."
    return "Undecided: several sets of columns predict equally well everywhere, and share none."


def _predictors(dataset: Dataset, names: Sequence[str]) -> tuple[dict[str, Floats], list[str]]:
    """Return the rows of numbers that stand for each column: indicators, for categories."""
    inputs, unfit = {}, []
    for name in names:
        if dataset.types[name] != "categorical":
            rows = measurements(dataset, [name])
        else:
            levels = as_levels(dataset, name, 0)
            marks = levels.codes == np.arange(1, len(levels.labels))[:, None]
            rows = np.where(levels.codes < 0, np.nan, marks)
        seen = rows[~np.isnan(rows)]
        if len(rows) < _MOST_LEVELS and seen.size and np.ptp(seen):
            inputs[name] = rows
        else:
            unfit.append(name)
    reason = f"Left out for being constant or having over {_MOST_LEVELS} categories"
    return inputs, [f"{reason}: {listed(unfit)}."] if unfit else []


def _spread(title: str, names: list[str], residuals: list[Floats]) -> Bars:
    bars = [
        Bar(name, mean, f"{mean:z.2f} ± {deviation:.2f}", mean - deviation, mean + deviation)
        for name, left in list(zip(names, residuals, strict=True))[:12]
        for mean, deviation in [(float(left.mean()), float(left.std()))]
    ]
    return Bars(f"{title}: standardised mean and spread", bars, 0)


class _Tests:
    """Each block has a constant, the predictors and then Y, standardised over all blocks."""

    def __init__(self, blocks: list[Floats], owners: list[str]) -> None:
        pooled, self._owners = np.hstack(blocks), np.array(owners)
        centre, scale = pooled.mean(axis=1)[:, None], pooled.std(axis=1)[:, None]
        scaled = [(block - centre) / np.where(scale > 0, scale, 1) for block in blocks]
        self._blocks = [np.vstack([np.ones(block.shape[1]), block]) for block in scaled]
        self._sizes = np.array([block.shape[1] for block in blocks])
        self._grams = np.array([block @ block.T for block in self._blocks])

    def _places(self, given: Iterable[str]) -> list[int]:
        return [0, *(np.flatnonzero(np.isin(self._owners, list(given))) + 1), -1]

    def _regression(self, given: Iterable[str], gram: Floats) -> tuple[Floats, Floats]:
        """Return the weights that give the residuals, and their sum of squares."""
        places = self._places(given)
        gram = gram[..., places, :][..., places]
        inner = gram[..., :-1, :-1] + 1e-8 * np.eye(len(places) - 1)
        slopes = np.linalg.solve(inner, gram[..., :-1, -1:])[..., 0]
        weights = np.concatenate([-slopes, np.ones_like(slopes[..., :1])], axis=-1)
        return weights, np.maximum((weights * gram[..., -1, :]).sum(axis=-1), 1e-9)

    def likeliest(self, count: int) -> list[str]:
        """Return `count` predictors, by forward selection."""
        left, pooled = list(dict.fromkeys(self._owners.tolist())), self._grams.sum(axis=0)
        taken: list[str] = []
        while len(left) + len(taken) > count > len(taken):
            taken.append(min(left, key=lambda name: self._regression([*taken, name], pooled)[1]))
            left.remove(taken[-1])
        return sorted(taken or left)

    def residuals(self, given: Set, hidden: bool) -> list[Floats]:
        weights = self._regression(given, self._grams.sum(axis=0))[0]
        if hidden:
            weights[1:] = self._with_hidden(given)[1]
        places = self._places(given)
        return [weights @ block[places] for block in self._blocks]

    def p_value(self, given: Set, hidden: bool, alpha: float) -> float:
        """Chow's test of equal coefficients and, if that passes, Levene's of equal spread."""
        if hidden:
            return self._with_hidden(given)[0]
        pooled = self._regression(given, self._grams.sum(axis=0))[1]
        apart = self._regression(given, self._grams)[1].sum()
        terms, count, rows = len(self._places(given)) - 1, len(self._sizes), self._sizes.sum()
        extra, spare = terms * (count - 1), max(rows - terms * count, 1)
        coefficients = fdtrc(extra, spare, max(pooled - apart, 0) / extra / (apart / spare))
        if 2 * coefficients < alpha:
            return float(2 * coefficients)
        sizes = [np.abs(left - np.median(left)) for left in self.residuals(given, False)]
        means = np.array([size.mean() for size in sizes])
        between = self._sizes @ np.square(means - self._sizes @ means / rows) / (count - 1)
        within = self._sizes @ [size.var() for size in sizes] / (rows - count) + 1e-12
        return float(min(1, 2 * coefficients, 2 * fdtrc(count - 1, rows - count, between / within)))

    def _with_hidden(self, given: Set) -> tuple[float, Floats]:
        """Test, by iterated GMM, whether some coefficients give residuals whose mean, and whose
        covariance with each predictor and with Y, are the same everywhere. Return them too.

        No degrees of freedom are taken off for the fit, since the shifts may not fix it.
        """
        places, sizes = self._places(given), self._sizes[:, None, None]
        moments = self._grams[:, places][:, :, places[1:]] / sizes
        means = moments[:, 0].copy()
        moments[:, 1:] -= means[:, :, None] * means[:, None]
        centred = [block[places] for block in self._blocks]
        for block, mean in zip(centred, means, strict=True):
            block[1:] -= mean[:, None]
        weights, count = self._regression(given, self._grams.sum(axis=0))[0][1:], len(places)
        for _ in range(3):
            terms = [block * (weights @ block[1:]) for block in centred]
            expected = moments @ weights * (np.arange(count) > 0)
            spread = np.array([t @ t.T for t in terms]) / sizes
            spread -= expected[:, :, None] * expected[:, None] - 1e-9 * np.eye(count)
            precision = np.linalg.inv(spread) * (sizes - count - 2)
            common = np.linalg.solve(precision.sum(axis=0), (precision @ moments).sum(axis=0))
            gaps = moments - common
            form = (gaps.transpose(0, 2, 1) @ precision @ gaps).sum(axis=0)
            # The pull towards the last coefficients holds those that the shifts leave free.
            pull = np.eye(count - 2)
            weights[:-1] = np.linalg.solve(form[:-1, :-1] + pull, weights[:-1] - form[:-1, -1])
        return float(chdtrc((len(sizes) - 1) * count, weights @ form @ weights)), weights


def _search(
    tests: _Tests, names: list[str], hidden: bool, alpha: float, progress: Progress
) -> dict[Set, float]:
    """Return the smallest sets that pass. Larger ones could not change what all of them share."""
    passed: dict[Set, float] = {}
    for size in range(len(names) + 1):
        for given in combinations(names, size):
            progress("Testing sets of predictors", size / (len(names) + 1))
            if not any(set(given).issuperset(smaller) for smaller in passed) and (
                (p_value := tests.p_value(given, hidden, alpha)) >= alpha
            ):
                passed[given] = p_value
        if passed and not set.intersection(*map(set, passed)):
            break
    return passed
