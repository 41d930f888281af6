"""Maximum likelihood for categories, in the ordinary or the nested Markov model of an ADMG.

The ordinary model obeys the independences (Evans & Richardson 2014), and the nested one the Verma
constraints too (Shpitser, Richardson, Robins & Evans 2012). The likelihood is a product over
districts. A district's factor is an alternating sum of products of parameters, each the chance
that a *head* takes certain values, none of them its last, given the values of its *tail*. The two
models differ only in how a set of nodes falls into heads.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import log, prod
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, xlogy

from dagscope.arrays import Floats, Ints
from dagscope.constraints.fitting.results import Fit
from dagscope.constraints.sample import Sample
from dagscope.errors import DataError, LimitError
from dagscope.graph.bits import BitGraph, closure, components, members, step
from dagscope.graph.graph import Graph
from dagscope.graph.member import member_edges
from dagscope.graph.projections import to_admg
from dagscope.prose import listed

MAX_DISTRICT_CELLS = 2_048
MAX_DISTRICT_TERMS = 200_000
_ROWS_PER_CELL = 5
_PRIORS = (0.5, 1e-2, 1e-4, 1e-6)  # Added to each count in turn, which keeps every chance above 0.


class Score(NamedTuple):
    log_likelihood: float
    parameters: int
    settled: bool = True


class Discrete:
    """Fits graphs over the columns of one sample, on its complete rows."""

    def __init__(self, sample: Sample, names: Sequence[str], model: str) -> None:
        self.model, self.names = model, tuple(names)
        self._codes = dict(zip(names, sample.values(names).astype(np.int64), strict=True))
        self._levels = {name: sample.levels(name) for name in names}
        self.rows = len(self._codes[names[0]])
        if self.rows < 2:
            raise DataError("Fitting takes rows with no empty cell, and the data have too few.")
        self._scores: dict[object, Score] = {}

    def fit(self, graph: Graph) -> Fit:
        score, cells = self.score(graph), prod(self._levels.values())
        deviance = max(2 * (self._entropy(self.names) - score.log_likelihood), 0)
        freedom = cells - 1 - score.parameters
        telling = freedom and self.rows >= _ROWS_PER_CELL * cells
        p_value = float(chdtrc(freedom, deviance)) if telling else None
        notes = ("The fit did not settle, so the true deviance may be lower.",) * (
            not score.settled
        )
        return Fit(self.model, self.rows, *score[:2], deviance, freedom, p_value, notes)

    def score(self, graph: Graph) -> Score:
        admg = to_admg(graph.replace(edges=member_edges(graph), kind="admg"))
        bits, scores = admg.bits, []
        for district in components(bits.siblings):
            inside = set(bits.names(district))
            edges = frozenset(e for e in admg.edges if e.b in inside or self.model == "ordinary")
            if (key := (frozenset(inside), edges)) not in self._scores:
                self._scores[key] = self._district_score(bits, district)
            scores.append(self._scores[key])
        likelihoods, sizes, settled = zip(*scores, strict=True)
        return Score(sum(likelihoods), sum(sizes), all(settled))

    def _district_score(self, bits: BitGraph, district: int) -> Score:
        inside, parents = bits.names(district), bits.names(step(bits.parents, district) & ~district)
        if len(inside) == 1:
            size = (self._levels[inside[0]] - 1) * prod(self._levels[name] for name in parents)
            return Score(self._entropy(inside + parents) - self._entropy(parents), size)
        shape = [self._levels[name] for name in inside + parents]
        terms = prod(shape) * prod(2 - 1 / self._levels[name] for name in inside)
        if prod(shape) > MAX_DISTRICT_CELLS or terms > MAX_DISTRICT_TERMS:
            raise LimitError(
                f"Hidden causes tie {listed(inside)} together, and with their parents they have "
                f"{prod(shape):,} combinations of values: too many to fit. "
                f"The limit is {MAX_DISTRICT_CELLS:,}."
            )
        cells = np.ravel_multi_index([self._codes[name] for name in inside + parents], shape)
        levels = {bits.index[name]: self._levels[name] for name in inside + parents}
        factor = _Factor(bits, district, levels, self.model == "nested")
        return factor.maximise(np.bincount(cells, minlength=prod(shape)).astype(float))

    def _entropy(self, names: Sequence[str]) -> float:
        """Return the log-likelihood of these columns under their own table of shares."""
        cells = np.zeros(self.rows, np.int64)
        for name in names:
            if cells.max() > 1 << 40:
                cells = np.unique(cells, return_inverse=True)[1]
            cells = cells * self._levels[name] + self._codes[name]
        counts = np.unique(cells, return_counts=True)[1]
        return float(xlogy(counts, counts).sum()) - self.rows * log(self.rows)


def heads(bits: BitGraph, nodes: int, scope: int, nested: bool) -> Iterator[tuple[int, int]]:
    """Yield the heads into which `nodes` fall, each with its tail. They lie within `scope`."""
    above = closure(bits.parents, nodes, scope) if nested else bits.ancestors(nodes)
    for district in components(bits.siblings, nodes, above):
        if (part := district & nodes) != nodes or (nested and district != scope):
            yield from heads(bits, part, district, nested)
        else:
            head = district & ~step(bits.parents, above)
            yield head, (district | step(bits.parents, district)) & ~head
            yield from heads(bits, nodes & ~head, district, nested)


class _Factor:
    """One district's factor at each cell, as a polynomial in the parameters."""

    def __init__(self, bits: BitGraph, district: int, levels: dict[int, int], nested: bool) -> None:
        self._levels, starts, blocks = levels, dict[tuple[int, int], int](), []
        self.start: list[float] = [1]  # Parameter 0 is the constant that pads short products.
        inside = list(members(district))
        # A term has each member at a value but its last, or left out; a parent at any value.
        for present in product((False, True), repeat=len(inside)):
            nodes = sum(1 << node for node, flag in zip(inside, present, strict=True) if flag)
            cells, signs, chosen, actual = self._terms(district, nodes)
            columns = np.zeros((len(cells), len(inside)), np.int64)
            for column, (head, tail) in enumerate(heads(bits, nodes, district, nested)):
                shape = [levels[n] - 1 for n in members(head)] + [levels[n] for n in members(tail)]
                if (head, tail) not in starts:
                    starts[head, tail] = len(self.start)
                    self.start += [1 / prod(levels[node] for node in members(head))] * prod(shape)
                values = [chosen[n] for n in members(head)] + [actual[n] for n in members(tail)]
                columns[:, column] = starts[head, tail] + np.ravel_multi_index(values, shape)
            blocks.append((cells, signs, columns))
        self._cells, self._signs, self._columns = map(np.concatenate, zip(*blocks, strict=True))

    def _terms(
        self, district: int, nodes: int
    ) -> tuple[Ints, Floats, dict[int, Ints], dict[int, Ints]]:
        """Return the cell and sign of each term on `nodes`, its values, and those of its cell.

        A member's last value has the chance of "any value" less that of each other value.
        """
        options = {}
        for node, size in self._levels.items():
            last = size - 1
            if not district >> node & 1:
                options[node] = [(value, value) for value in range(size)]
            elif nodes >> node & 1:
                options[node] = [(value, at) for value in range(last) for at in (value, last)]
            else:
                options[node] = [(last, last)]
        grid = np.indices([len(each) for each in options.values()]).reshape(len(options), -1)
        picked = {n: np.array(options[n])[row] for n, row in zip(options, grid, strict=True)}
        chosen, actual = ({n: pairs[:, side] for n, pairs in picked.items()} for side in (0, 1))
        cells = np.ravel_multi_index(list(actual.values()), list(self._levels.values()))
        signs = (-1.0) ** np.sum([chosen[node] != actual[node] for node in picked], axis=0)
        return cells, signs, chosen, actual

    def maximise(self, counts: Floats) -> Score:
        """Gauss-Newton steps from the uniform distribution, halved until they gain."""
        values, settled = np.array(self.start), False
        for prior in _PRIORS if not counts.all() else (0,):
            weights, chances = counts + prior, self._chances(values)
            best = float(weights @ np.log(chances))
            for _ in range(200):
                slopes = self._slopes(values, len(counts))
                scaled = slopes * (np.sqrt(weights) / chances)[:, None]
                curvature = (scaled.T @ scaled).toarray()
                curvature[np.diag_indices_from(curvature)] *= 1 + 1e-11
                move = np.append(0, np.linalg.solve(curvature, slopes.T @ (weights / chances)))
                gain = 0.0
                for share in 0.5 ** np.arange(40):
                    trial = self._chances(values + share * move)
                    if trial.min() > 0 and (reached := float(weights @ np.log(trial))) > best:
                        gain, best = reached - best, reached
                        values, chances = values + share * move, trial
                        break
                if settled := gain < 1e-6:
                    break
        return Score(float(counts @ np.log(chances)), len(values) - 1, settled)

    def _chances(self, values: Floats) -> Floats:
        return np.bincount(self._cells, self._signs * values[self._columns].prod(axis=1)).astype(
            float
        )

    def _slopes(self, values: Floats, cells: int) -> csr_array:
        factors = values[self._columns]
        parts = self._signs[:, None] * factors.prod(axis=1, keepdims=True) / factors
        places = np.repeat(self._cells, factors.shape[1]), self._columns.ravel()
        return csr_array((parts.ravel(), places), shape=(cells, len(values)))[:, 1:]
