"""A whole table under the linear non-Gaussian model with hidden causes.

This is RCD (Maeda & Shimizu 2020). In a small set of variables, cleared of their known common
ancestors, the one whose residual on the rest is independent of them has them as its ancestors.
Repeating that finds the ancestors; parents, and pairs that share a hidden cause, follow.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from dagscope.arrays import Floats
from dagscope.data.choices import require_alpha
from dagscope.data.dataset import Data
from dagscope.data.encoding import standardise
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.signs.answer import Answer, Arrow, Network, Scatter
from dagscope.discovery.signs.dependence import Features, after_line, normality
from dagscope.discovery.signs.direct import Direct
from dagscope.discovery.signs.inputs import (
    check_width,
    chosen,
    complete,
    degeneracy,
    measurements,
    points,
    rows_used,
    some,
    table_with,
)
from dagscope.discovery.signs.overcomplete import fit_sources
from dagscope.graph.edge import Edge
from dagscope.progress import Progress, silent
from dagscope.prose import counted, listed

MOST_COLUMNS = 40
_FEWEST_ROWS, _TESTED_ROWS, _LARGEST_SET = 100, 10_000, 3
_ASSUMPTIONS = (
    "All effects are straight lines, the noises and hidden causes are not Gaussian, and there is "
    "no feedback. A pair with a hidden cause may have a direct effect too, which is not found."
)
Known = frozenset[int]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LinearGraph(Answer):
    """`edges` are → and ↔. `open_pairs` are related, in a way that stays undecided."""

    open_pairs: tuple[tuple[str, str], ...] = ()


def linear_graph(
    data: Data,
    columns: Iterable[str] | None = None,
    alpha: float = 0.01,
    progress: Progress = silent,
) -> LinearGraph:
    """Find direct effects and hidden causes among `columns`, by default the continuous ones."""
    require_alpha(alpha)
    dataset = table_with(data)
    names = sorted(chosen(dataset, columns, ("continuous",)))
    check_width(names, MOST_COLUMNS, "The linear non-Gaussian search")
    values = complete(measurements(dataset, names))
    values = values[:, some(values.shape[1], _TESTED_ROWS)]
    answer = LinearGraph(
        method="Linear non-Gaussian table",
        assumptions=_ASSUMPTIONS,
        sentence="",
        details=(rows_used(values.shape[1], dataset),),
    )
    if lack := _lack(values, names):
        return replace(answer, sentence=f"Undecided: {lack}")
    with one_blas_thread():
        search = _Search(standardise(values), alpha)
        search.find_ancestors(progress)
        parents = [search.parents(node) for node in range(len(names))]
        shared, unsure = search.leftovers(parents, progress)
    scale = values.std(axis=1)
    arrows = [
        Arrow(names[a], names[b], float(slope * scale[b] / scale[a]))
        for b, known in enumerate(parents)
        for a, slope in zip(sorted(known), search.slopes(b, known), strict=True)
    ]
    edges = [Edge(arrow.cause, "-->", arrow.effect) for arrow in arrows]
    edges += [Edge(names[a], "<->", names[b]) for a, b in shared]
    open_pairs = tuple((names[a], names[b]) for a, b in unsure)
    sentence = (
        f"Found {counted(len(arrows), 'direct effect')}, and {counted(len(shared), 'pair')} that "
        "may share a hidden cause: an arrow stands where the noise is independent one way only."
    )
    if unsure:
        sentence += f" That leaves {counted(len(unsure), 'related pair')} undecided."
    if not edges:
        sentence = "Undecided: the columns show no clear dependence to explain."
        if unsure:
            sentence = "Undecided: the related columns are too near Gaussian, or not linear."
    plots = [
        Scatter(
            f"What their parents leave of {names[a]} and {names[b]}",
            names[a],
            names[b],
            points(*left),
        )
        for a, b in shared[:2]
        for left in [[search.residual(n, parents[n]).values for n in (a, b)]]
    ]
    hidden = [(names[a], names[b]) for a, b in shared]
    undecided = [f"Undecided: {listed(' – '.join(p) for p in open_pairs)}."] if unsure else []
    return replace(
        answer,
        sentence=sentence,
        decided=bool(edges),
        details=(*undecided, *answer.details),
        plots=(Network("Effects and hidden causes", arrows, hidden), *plots) if edges else (),
        edges=tuple(edges),
        open_pairs=open_pairs,
    )


def _lack(values: Floats, names: list[str]) -> str:
    if len(names) < 2:
        return "it takes two or more continuous columns."
    if values.shape[1] < (needed := max(_FEWEST_ROWS, 5 * len(names))):
        return f"too few rows. It takes {needed} complete ones, and there are {values.shape[1]}."
    if fault := degeneracy(values, names):
        return f"{fault}. Leave a column out."
    if min(map(normality, values)) * len(names) > 0.01:
        return "the data look Gaussian, and then every direction fits."
    return ""


class _Search:
    def __init__(self, values: Floats, alpha: float) -> None:
        self._values, self._alpha, (self._size, self._rows) = values, alpha, values.shape
        self._correlation = values @ values.T / self._rows
        self._strict = alpha / self._size
        self.ancestors: list[Known] = [frozenset()] * self._size
        self.residual = lru_cache(3_000_000 // self._rows)(self._residual)
        self._related = lru_cache(None)(self._correlated)

    def slopes(self, node: int, given: Known) -> Floats:
        known = sorted(given)
        return np.linalg.solve(self._correlation[known][:, known], self._correlation[known, node])

    def _residual(self, node: int, given: Known) -> Features:
        return Features(self._values[node] - self.slopes(node, given) @ self._values[sorted(given)])

    def _correlated(self, a: int, b: int, given: Known) -> bool:
        order = [a, b, *given]
        inverse = np.linalg.inv(self._correlation[order][:, order])
        return self._clear(inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]), self._strict)

    def _clear(self, correlation: float, level: float) -> bool:
        return bool(2 * ndtr(-abs(np.arctanh(correlation)) * np.sqrt(self._rows - 3)) < level)

    def find_ancestors(self, progress: Progress) -> None:
        size, tried, rounds = 2, set(), 0
        while size <= _LARGEST_SET:
            found, rounds = [], rounds + 1
            for group in map(frozenset, combinations(range(self._size), size)):
                common = frozenset.intersection(*(self.ancestors[node] for node in group))
                state = group, *(self.ancestors[node] for node in sorted(group))
                if state not in tried:
                    progress("Finding ancestors", 0.9 * (1 - 0.85**rounds))
                    tried.add(state)
                    found += self._sink(group, common)
            for _, sink, rest in sorted(found, key=lambda each: -each[0]):
                self._learn(sink, rest)
            size = 2 if found else size + 1

    def _learn(self, sink: int, new: Known) -> None:
        new = new.union(*(self.ancestors[node] for node in new))
        if sink not in new:
            for node, known in enumerate(self.ancestors):
                if node == sink or sink in known:
                    self.ancestors[node] = known | new

    def _sink(self, group: Known, common: Known) -> list[tuple[float, int, Known]]:
        """Return the member that the others cause, if exactly one passes and the rest fail."""
        free = [n for n in sorted(group) if not any(n in self.ancestors[m] for m in group)]
        if any(group - {n} <= self.ancestors[n] for n in free):
            return []

        def needs_all(n: int) -> bool:
            """The others must each matter to the sink, or they could be bystanders."""
            return all(self._related(n, m, common | group - {n, m}) for m in group - {n})

        if not any(map(needs_all, free)):
            return []
        tested = sorted((self._fits(n, group - {n}, common), n) for n in free)
        best, sink = tested[-1]
        rival = tested[-2][0] if len(tested) > 1 else 0
        if best >= self._alpha and rival < min(self._strict, best / 100) and needs_all(sink):
            return [(best, sink, group - {sink})]
        return []

    def _fits(self, node: int, others: Known, common: Known) -> float:
        left, least = self.residual(node, others | common), 1.0
        for other in sorted(others):
            least = min(least, after_line(self.residual(other, common), left) * len(others))
            if least < self._strict / 100:
                break
        return least

    def parents(self, node: int) -> Known:
        known = self.ancestors[node]
        return frozenset(other for other in known if self._related(node, other, known - {other}))

    def leftovers(
        self, parents: list[Known], progress: Progress
    ) -> tuple[list[tuple[int, int]], ...]:
        """Return the pairs with a hidden cause, and those that are related but undecided."""
        shared: list[tuple[int, int]] = []
        unsure: list[tuple[int, int]] = []
        for a, b in combinations(range(self._size), 2):
            if a in self.ancestors[b] or b in self.ancestors[a]:
                continue
            left = standardise(np.array([self.residual(n, parents[n]).values for n in (a, b)]))
            if not self._clear(left[0] @ left[1] / self._rows, self._strict / self._size):
                continue
            progress("Looking for hidden causes", 0.9 + 0.1 * a / self._size)
            (shared if self._confounded(left) else unsure).append((a, b))
        return shared, unsure

    def _confounded(self, pair: Floats) -> bool:
        """That both directions fail is not enough, since they do so wherever the model is wrong."""
        ways = [Direct(Features(x), y) for x, y in (pair, pair[::-1])]
        return (
            all(way.line_p_value < self._strict / 10 for way in ways)
            and not any(way.p_value > self._alpha and way.bend > 0.1 for way in ways)
            and fit_sources(pair).p_value >= self._alpha
        )
