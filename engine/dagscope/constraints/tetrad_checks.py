"""Testing tetrads against data: one by one, and all together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr

from dagscope.arrays import Floats, Ints
from dagscope.constraints.constraint import Constraint, Gap, Measurement, Scope
from dagscope.constraints.effects import Z95, association
from dagscope.constraints.maths import Maths, words
from dagscope.constraints.moments import Moments
from dagscope.constraints.sample import FEWEST_ROWS, Sample, sample_for
from dagscope.constraints.tetrads import Tetrad, listed_tetrads, nonredundant, tetrads_to_test
from dagscope.data.dataset import Data
from dagscope.data.threads import one_blas_thread
from dagscope.errors import DataError, QueryError
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed

METHODS = {"bollen": "Bollen's test", "wishart": "Wishart's test"}
MAX_TESTED = 10_000
MAX_VARIABLES = 60
MAX_JOINT = 1_500  # Tetrads among which to seek those that the rest follow from.
_ROWS_PER_JOINT_TETRAD = 10


@dataclass(frozen=True)
class AllTetrads(Constraint):
    """A set of tetrads from which the others follow."""

    tetrads: tuple[Tetrad, ...]
    assumes = "linear"

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for tetrad in self.tetrads for name in tetrad))

    @property
    def formula(self) -> Maths:
        said = words("All tetrads together")
        return Maths(said.text.strip(), said.latex, said.markup)

    @property
    def sentence(self) -> str:
        return f"All the tetrads vanish at once; they follow from {len(self.tetrads)} of them."

    @property
    def witness(self) -> Witness:
        return Witness.of(self.variables)

    @property
    def suspects(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(pair for tetrad in self.tetrads for pair in tetrad.suspects))

    def implied_by(self, graph: Graph) -> bool:
        return all(tetrad.implied_by(graph) for tetrad in self.tetrads)


def tetrad_tests(graph: Graph, data: Data, method: str = "bollen") -> list[Measurement]:
    """Return the uncorrected test of each tetrad that goes beyond the independences.

    The joint test (Bollen & Ting 1993) comes last, where there are rows enough for it. `method`
    is "bollen" (1990), for any distribution, or "wishart" (1928), for Gaussian data.
    """
    if method not in METHODS:
        raise QueryError(f"There is no tetrad test called {method!r}. There are {listed(METHODS)}.")
    with one_blas_thread():
        found = list(measure(*sample_for(graph, data)[:2], method))
    tests = [each for each in found if isinstance(each, Measurement)]
    if not tests and (gaps := [each.sentence for each in found if isinstance(each, Gap)]):
        raise DataError(" ".join(gaps))
    return tests


def measure(graph: Graph, sample: Sample, method: str = "bollen") -> Iterator[Measurement | Gap]:
    coded = [name for name in graph.observed if not sample.numeric([name])]
    if coded and not any(isinstance(each, Tetrad) for each in listed_tetrads(graph, Scope())):
        return
    if coded:
        yield Gap(
            f"Tetrads need numbers, and there are categories in {listed(coded, most=4)}. "
            "If they are scales, set their type to ordinal.",
            Witness.of(coded),
        )
    tetrads, gaps = tetrads_to_test(graph, coded, MAX_TESTED)
    yield from gaps
    if not tetrads:
        return
    moments = Moments(sample, list(dict.fromkeys(name for each in tetrads for name in each)))
    if not moments.has_rows or len(moments.index) > MAX_VARIABLES:
        method = "wishart"
    yield from _singly(tetrads, moments, method)
    if 1 < len(tetrads) <= MAX_JOINT and len(moments.index) <= MAX_VARIABLES:
        yield from _jointly(AllTetrads(nonredundant(tetrads)), moments, len(tetrads))


def _singly(
    tetrads: Sequence[Tetrad], moments: Moments, method: str
) -> Iterator[Measurement | Gap]:
    quads = np.array([[moments.index[name] for name in each] for each in tetrads])
    left, right, slopes, values = _linearised(quads, moments.matrix)
    rows = moments.counts[left, right].min(axis=1)
    if method == "wishart":
        variances = _wishart(quads, moments.matrix, np.maximum(rows, 3))
    else:
        spread, places = _spread(moments, left, right)
        blocks = spread[places[:, :, None], places[:, None, :]]
        variances = np.einsum("ti,tij,tj->t", slopes, blocks, slopes)
    errors = np.sqrt(np.maximum(variances, 1e-18))
    p_values = 2 * ndtr(-np.abs(values) / errors)
    columns = p_values.tolist(), values.tolist(), (Z95 * errors).tolist(), rows.tolist()
    for tetrad, p_value, value, reach, count in zip(tetrads, *columns, strict=True):
        if count >= FEWEST_ROWS:
            interval, name = (value - reach, value + reach), "difference of products"
            yield Measurement(tetrad, p_value, value, interval, name, METHODS[method], int(count))
    if lacking := int((rows < FEWEST_ROWS).sum()):
        yield Gap(f"There are too few rows to test {counted(lacking, 'tetrad')}.")


def _jointly(claim: AllTetrads, moments: Moments, weight: int) -> Iterator[Measurement]:
    quads = np.array([[moments.index[name] for name in each] for each in claim.tetrads])
    left, right, slopes, values = _linearised(quads, moments.matrix)
    size, rows = len(quads), float(moments.counts[left, right].min())
    if size < 2 or rows < _ROWS_PER_JOINT_TETRAD * size:
        return
    spread, places = _spread(moments, left, right)
    gradients = np.zeros((size, len(spread)))
    np.put_along_axis(gradients, places, slopes, axis=1)
    statistic = float(values @ np.linalg.lstsq(gradients @ spread @ gradients.T, values)[0])
    if moments.has_rows:  # Estimated fourth moments widen the tail (Yuan & Bentler 1999).
        p_value = fdtrc(size, rows - size, statistic * (rows - size) / size / (rows - 1))
    else:
        p_value = chdtrc(size, statistic)
    sizes = association(statistic, size, rows * size)
    method = f"joint χ²({size}) = {statistic:.1f}"
    yield Measurement(claim, float(p_value), *sizes, "mean misfit", method, int(rows), weight)


def _linearised(quads: Ints, matrix: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """Return each tetrad's four entries of the matrix, its slope in each, and its value."""
    left, right = quads[:, [0, 1, 0, 1]], quads[:, [2, 3, 3, 2]]
    ac, bd, ad, bc = matrix[left, right].T
    return left, right, np.stack([bd, ac, -bc, -ad], axis=1), ac * bd - ad * bc


def _spread(moments: Moments, left: Ints, right: Ints) -> tuple[Floats, Ints]:
    """Return the sampling covariance of the entries in use, and where each stands in it."""
    size = len(moments.matrix)
    codes = np.minimum(left, right) * size + np.maximum(left, right)
    used, places = np.unique(codes, return_inverse=True)
    return moments.spread(used // size, used % size), places.reshape(left.shape)


def _wishart(quads: Ints, matrix: Floats, rows: Floats) -> Floats:
    blocks = matrix[quads[:, :, None], quads[:, None, :]]
    pairs = np.linalg.det(blocks[:, :2, :2]) * np.linalg.det(blocks[:, 2:, 2:])
    variances: Floats = (pairs * (rows + 1) / (rows - 1) - np.linalg.det(blocks)) / (rows - 2)
    return variances
