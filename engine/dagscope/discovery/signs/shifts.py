"""backShift (Rothenhäusler, Heinze, Peters & Meinshausen 2015).

With X = BX + Cₑ + N, uncorrelated shifts Cₑ, and noise N that is the same everywhere but may be
correlated, (I − B)(Sₑ − S_f)(I − B)ᵀ is diagonal. That gives B, cycles included.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import chdtrc, chdtri, ndtri

from dagscope.arrays import Flags, Floats
from dagscope.data.dataset import Data
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.signs.answer import Answer, Arrow, Grid, Network
from dagscope.discovery.signs.diagonalization import diagonalize, refine, transformed
from dagscope.discovery.signs.environments import split
from dagscope.discovery.signs.inputs import (
    check_width,
    chosen,
    degeneracy,
    measurements,
    table_with,
)
from dagscope.errors import QueryError
from dagscope.graph.edge import Edge
from dagscope.progress import Progress, silent
from dagscope.prose import counted, listed, p_value_text

MOST_COLUMNS = 60
_HALVES, _PARTS = 100, 40
_ASSUMPTIONS = (
    "Effects are straight lines, the same everywhere, and any feedback is damped. Each environment "
    "adds independent random shifts to the variables. Hidden causes are the same everywhere."
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BackShift(Answer):
    """In `coefficients` and `stability` a row is a cause and a column an effect. Both are NaN if
    nothing can be estimated, and `stability` also where the shifts leave a coefficient in doubt.

    `arrows` are the stable effects, and `edges` those of them that lie on no cycle. `shifts` has
    the variance that each environment adds to each variable, beyond the least. `diagonal_p` is the
    p-value of the check.
    """

    coefficients: pd.DataFrame
    stability: pd.DataFrame
    shifts: pd.DataFrame
    arrows: tuple[Arrow, ...] = ()
    diagonal_p: float | None = None


def backshift(
    data: Data,
    environment: str,
    columns: Iterable[str] | None = None,
    threshold: float = 0.75,
    progress: Progress = silent,
) -> BackShift:
    """Estimate all direct effects among `columns`, by default the continuous ones.

    An effect is stable if it stands clear of zero in a `threshold` share of half-samples.
    """
    if not 0.5 < threshold <= 1:
        raise QueryError(f"The threshold must be over 0.5 and at most 1, not {threshold}.")
    dataset = table_with(data, environment)
    given = chosen(dataset, columns, ("continuous",), but=(environment,))
    check_width(given, MOST_COLUMNS, "backShift")
    names = sorted(given)
    found = split(dataset, environment, measurements(dataset, names), max(40, 4 * len(names)))

    def table(values: Floats | float) -> pd.DataFrame:
        return pd.DataFrame(values, names, names).loc[given, given]

    answer = BackShift(
        method="backShift",
        assumptions=_ASSUMPTIONS,
        sentence="",
        details=found.notes,
        coefficients=table(np.nan),
        stability=table(np.nan),
        shifts=pd.DataFrame(np.nan, found.names, given),
    )
    lack = "it takes two or more continuous columns." if len(names) < 2 else found.lack(3, "three")
    if lack := lack or _degenerate(found.blocks, found.names, names):
        return replace(answer, sentence=f"Undecided: {lack}")
    with one_blas_thread():
        progress("Diagonalizing", 0)
        fit = _Fit(found.blocks)
        diagonal_p, loose = fit.diagonal_p(), fit.loose()
        check = f"Check that the differences are diagonal: {p_value_text(diagonal_p)}."
        if len(found.names) == 3:
            check += " With only three environments, a wrong model often passes it."
        answer = replace(answer, details=(check, *found.notes), diagonal_p=diagonal_p)
        if doubt := _doubt(diagonal_p, loose):
            return replace(answer, sentence=f"Undecided: {doubt}")
        stability = fit.stability(progress)
    stable, units = stability >= threshold, fit.scale / fit.scale[:, None]
    # Row j can take in row i unnoticed, and with it i and the causes of i.
    unsure = (stable | np.eye(len(names), dtype=bool)) @ loose.T
    coefficients = fit.effects * units
    arrows = [
        Arrow(names[a], names[b], float(coefficients[a, b]), float(stability[a, b]))
        for a, b in np.argwhere(stable & ~unsure)
    ]
    looped = _on_cycles(stable & ~unsure)
    edges = [Edge(names[a], "-->", names[b]) for a, b in np.argwhere(stable & ~unsure & ~looped)]
    added = fit.variances - fit.variances.min(axis=0)
    shifts = pd.DataFrame(added * fit.scale**2, found.names, names)
    shades = np.sqrt(added / fit.variances.max(axis=0))
    sizes = np.sqrt(shifts.to_numpy())
    grid = Grid("Size of the shifts", names, found.names, sizes.T.tolist(), shades.T.tolist())
    weak = [name for name, flags in zip(names, loose.T, strict=True) if flags.any()]
    caveat = (
        f"The shifts of {listed(weak)} vary too little, or too much like another's, to fix every "
        "effect. The effects in doubt are not shown."
    )
    sentence = f"Found {counted(len(arrows), 'direct effect')}: the same in every environment."
    if looped.any():
        sentence += f" There is feedback among {listed(compress(names, map(any, looped)))}."
        sentence += " A drawing takes only the effects that are on no cycle."
    return replace(
        answer,
        sentence=sentence if arrows else "Undecided: no effect is stable across half-samples.",
        decided=bool(arrows),
        details=(*[caveat] * bool(weak), *answer.details),
        plots=(Network("Stable effects", arrows), grid) if arrows else (grid,),
        edges=tuple(edges),
        coefficients=table(coefficients),
        stability=table(np.where(unsure, np.nan, stability)),
        shifts=shifts[given],
        arrows=tuple(arrows),
    )


def _degenerate(blocks: list[Floats], places: list[str], names: list[str]) -> str:
    for place, block in zip(places, blocks, strict=True):
        if fault := degeneracy(block, names):
            return f"{fault} in {place}, which shifts cannot bring about."
    return ""


def _doubt(diagonal_p: float, loose: Flags) -> str:
    if diagonal_p < 1e-4:
        return (
            "the environments differ by more than independent shifts: no effects make their "
            "differences diagonal. A hidden cause or an effect may change between them."
        )
    if loose.sum() == loose.size - len(loose):
        return "the spread of the variables differs too little between environments, or all alike."
    return ""


def _on_cycles(adjacent: Flags) -> Flags:
    reach = adjacent
    for _ in range(len(adjacent).bit_length()):
        reach = reach | reach @ reach
    return adjacent & reach.T


def _effects(unmixing: Floats) -> Floats:
    """Return B, by cause and effect. The order of rows with the largest product on the diagonal
    is the one in which no cycle has a product above 1."""
    rows = np.argsort(linear_sum_assignment(-np.log(np.abs(unmixing) + 1e-300))[1])
    effects: Floats = np.eye(len(rows)) - unmixing[rows].T / unmixing[rows].diagonal()
    return effects


class _Fit:
    """The estimate, in standardised variables."""

    def __init__(self, blocks: list[Floats]) -> None:
        centred = [block - block.mean(axis=1, keepdims=True) for block in blocks]
        self.scale = np.hstack(centred).std(axis=1)
        self._blocks = [block / self.scale[:, None] for block in centred]
        self._sizes = np.array([block.shape[1] for block in blocks], float)
        covariances = np.array([block @ block.T / block.shape[1] for block in self._blocks])
        self.effects = _effects(diagonalize(covariances, self._sizes))
        self._unmixing = np.eye(len(self.scale)) - self.effects.T
        self._noises = transformed(self._unmixing, covariances)
        self.variances = np.einsum("eii->ei", self._noises)
        squares = [np.square(self._unmixing @ block) for block in self._blocks]
        fourth = np.array([square @ square.T / square.shape[1] for square in squares])
        self._errors = (fourth - self._noises**2) / self._sizes[:, None, None] + 1e-15
        """The sampling variance of each entry of `_noises`."""

    def diagonal_p(self) -> float:
        """Test that what is off the diagonal is the same everywhere."""
        count, size = self.variances.shape
        weights = 1 / self._errors
        gaps = self._noises - (weights * self._noises).sum(axis=0) / weights.sum(axis=0)
        misfit = np.triu((weights * gaps**2).sum(axis=0), 1).sum()
        # Hidden causes correlate the entries, which widens the distribution of their sum.
        deviations = np.sqrt(self.variances)
        alike = np.square(self._noises / deviations[:, None] / deviations[:, :, None])
        widening = max(1.0, float(alike.sum(axis=1).mean())) ** 2 if size > 2 else 1.0
        # Three environments leave no freedom, but a real solution must exist.
        freedom = max((count - 3) * size * (size - 1) / 2, size / 2)
        return float(chdtrc(freedom / widening, misfit / widening))

    def loose(self) -> Flags:
        """Return, at [j, i], whether the shifts of i vary as a multiple of those of j, or not at
        all. The data then do not fix how much of row i belongs in row j."""
        count, size = self.variances.shape
        errors = np.einsum("eii->ei", self._errors)[:, None]
        own, other = self.variances[:, None], self.variances[:, :, None]
        slope = np.zeros((size, size))
        for _ in range(2):
            weights = 1 / (errors + np.minimum(slope**2 * errors.swapaxes(1, 2), 3 * errors))
            a, b = (v - (weights * v).sum(axis=0) / weights.sum(axis=0) for v in (own, other))
            slope = (weights * a * b).sum(axis=0) / ((weights * b * b).sum(axis=0) + 1e-300)
        misfit = (weights * np.square(a - slope * b)).sum(axis=0)
        # Among variables that are not shifted, the fit seeks out chance differences.
        still = (np.square(own - own.mean(axis=0)) / errors).sum(axis=0) < 6 * size + 5 * count
        loose: Flags = ((misfit < chdtri(count - 2, 1e-3)) | still) & ~np.eye(size, dtype=bool)
        return loose

    def stability(self, progress: Progress) -> Floats:
        """Return the share of half-samples in which each effect stands clear of zero."""
        random, size = np.random.default_rng(0), len(self.scale)
        halves = np.empty((_HALVES, len(self._blocks), size, size))
        for number, block in enumerate(self._blocks):
            parts = np.array_split(block[:, random.permutation(block.shape[1])], _PARTS, axis=1)
            taken = random.permuted(np.tile(np.arange(_PARTS) % 2, (_HALVES, 1)), axis=1)
            rows = taken @ [part.shape[1] for part in parts]
            halves[:, number] = np.tensordot(taken / rows[:, None], [p @ p.T for p in parts], 1)
        found: list[Floats] = []
        for batch in np.split(halves, 10):
            progress("Refitting on half-samples", 0.2 + 0.8 * len(found) / _HALVES)
            found += map(_effects, refine(self._unmixing, batch, self._sizes / 2, 15)[0])
        # Half-samples scatter around the estimate about as the estimate does around the truth.
        error = 1.48 * np.median(np.abs(found - np.median(found, axis=0)), axis=0)
        clear = -ndtri(0.025 / (size * (size - 1))) * error + 1e-12
        shares: Floats = (found * np.sign(self.effects) > clear).mean(axis=0)
        return shares
