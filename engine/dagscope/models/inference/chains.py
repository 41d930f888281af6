"""Products of tables too tangled for a tree: Gibbs sampling, annealing and minimum cuts.

A chain that changes one variable at a time is slow to turn a whole region over. So the chains are
often frozen into their nearest best configurations, or forms. Where two forms differ in a connected
region, every chain may swap the one's states there for the other's. That move is its own inverse,
so the chains weigh the modes as the model does, whichever forms they happen to have found.
"""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dagscope.arrays import Floats, Ints
from dagscope.models.inference import chain_kernels
from dagscope.models.inference.cuts import spins_of
from dagscope.models.inference.exact import within
from dagscope.models.inference.factors import Factors
from dagscope.models.inference.recombining import recombined
from dagscope.models.inference.samples import Sample
from dagscope.models.inference.solution import Best
from dagscope.models.inference.tree import strides_of
from dagscope.models.results import Accuracy

_CHAINS, _FEWER_CHAINS = 128, 48  # Fewer if there are many tables, and they are not those of spins.
_MANY_TABLES = 1_000
_FORBIDDEN = -1e6  # Stands for log 0, so that a chain can find its way out of the impossible.
_WORK = 50_000  # Look-ups in tables, for each chain in one round.
_SWEEPS = 4, 16  # In one round.
_COUPLES = 10  # Of forms, after each sweep.
_COOLING = np.geomspace(10, 1, 8)
_BONDING = np.geomspace(1.5, 8, _CHAINS // 4)  # The temperatures of the first clusters.
_FREEZING = np.array([0.6, 0.4, 0.2, 1e-9, 1e-9])
_SETTLING, _KEPT = 8, 24  # Rounds.
_TRIES, _GOOD_ENOUGH = 3, 0.1  # With a wider margin than this, the chains go on.

Rows = NDArray[np.int16]
"""A configuration in each row."""


class Chains:
    def __init__(self, factors: Factors, rng: np.random.Generator | None = None) -> None:
        self.names, self._sizes = list(factors.sizes), np.array([*factors.sizes.values()])
        self._factors, self._spins = factors, spins_of(factors)
        self._pool = np.maximum(factors.pool, _FORBIDDEN)
        self._starts = np.cumsum([0, *(table.size for table in factors.tables)])[:-1]
        self._rng = rng or np.random.default_rng(0)
        few = not self._spins and len(factors.tables) > _MANY_TABLES
        self._count = _FEWER_CHAINS if few else _CHAINS
        if self._spins:
            self._states = self._spins.clustered(_BONDING, self._rng)
        else:
            self._states = self._rng.integers(0, self._sizes, (self._count, len(self.names)), "i2")
        rounds = 1 + len(_COOLING) + _TRIES * (_SETTLING + _KEPT)
        self._room = np.zeros((1 + rounds * self._count, len(self.names)), np.int16)
        self._forms = self._room[:1]
        self._learn(self._states)
        self._states[::2] = self._sizes - 1 - self._states[::2]
        sweeps = int(np.clip(_WORK // (len(factors.scopes) + len(self.names)), *_SWEEPS))
        self._sweeps = sweeps if self._spins else sweeps // 3  # Tables take far longer.

    def sample(self) -> Sample | None:
        self.cool()
        for _ in range(_TRIES):
            self.settle()
            rounds = np.stack([self.advance(learning=not at % 4) for at in range(_KEPT)])
            halves = (rounds == rounds[0, 0]).reshape(2, _KEPT // 2, self._count, -1).mean(1, "f4")
            if _margin(halves) < _GOOD_ENOUGH:
                break
        if not (possible := self.scores(rounds[0]) > -inf).any():
            return None
        cases = rounds[:, possible].reshape(-1, len(self.names)).T.copy()
        chains, size = int(possible.sum()), cases.shape[1]
        stuck = self._pool.min(initial=0) == _FORBIDDEN
        return _Rounds(
            f"{chains} Gibbs chains",
            dict(zip(self.names, cases, strict=True)),
            np.full(size, 1 / size),
            np.arange(size) % chains + chains * (np.arange(size) >= size // 2),
            remark="zeros in the tables can trap a chain, and make the error larger" * bool(stuck),
        )

    def best(self) -> Best:
        bound = float(np.maximum.reduceat(self._pool, self._starts).sum())
        if self._spins:
            states, slack = self._relaxed
            bound = float(self.scores(states[None])[0]) + slack
            if slack <= 1e-9:
                return Best(Accuracy("minimum cut"), bound, self._named(states))
        self.cool()
        frozen = self._frozen()
        joined = recombined(self._factors, frozen, 1, self._rng, best=True)
        states = frozen[0] if joined is None else joined[0]
        states = self._spins.improved(states) if self._spins else states
        score = float(self.scores(states[None])[0])
        detail = within(max(0, bound - score)) if score > -inf else "no possible state was found"
        return Best(Accuracy("annealing", False, bound - score, detail), score, self._named(states))

    def cool(self) -> None:
        for heat in _COOLING:
            self.advance(heat)

    def settle(self) -> None:
        """Start half of the chains anew from the pieces of the forms, and let all run in."""
        drawn = recombined(self._factors, self._frozen(), self._count // 2, self._rng, best=False)
        if drawn is not None:
            self._states[::2] = drawn
        for _ in range(_SETTLING):
            self.advance()

    def advance(self, heat: float = 1.0, learning: bool = True) -> Rows:
        """Make one round of sweeps, and return where the chains are."""
        if learning:
            self._learn(self._walked(self._states, _FREEZING, 0))
        self._states = self._walked(self._states, np.full(self._sweeps, heat), _COUPLES)
        return self._states

    def scores(self, rows: NDArray[Any]) -> Floats:
        logs = self._pool[self._cells(rows)]
        return np.where(logs.min(axis=1, initial=0) > _FORBIDDEN, logs.sum(axis=1), -inf)

    def _learn(self, forms: Rows) -> None:
        self._forms = self._room[: len(self._forms) + len(forms)]
        self._forms[-len(forms) :] = forms

    def _frozen(self) -> Rows:
        """Return the best of the latest forms and half of them, after moves that improve them."""
        rows = self._walked(self._forms[-self._count :], _FREEZING[-3:], _COUPLES)
        if self._spins:
            rows[0] = self._relaxed[0]
        best = rows[self.scores(rows).argmax()]
        return np.concatenate([best[None], rows[: self._count // 2]])

    def _walked(self, rows: Rows, temperatures: Floats, couples: int) -> Rows:
        chosen = self._rng.integers(len(self._forms), size=(len(temperatures), couples, 2))
        chosen[:, ::3] %= (1, self._count + 1)  # The plain form and a first one: single clusters.
        moves = temperatures, self._forms, chosen, int(self._rng.integers(1 << 31))
        if self._spins:
            spins = (2 * rows - 1).T.astype(np.float32, "C")
            chain_kernels.walk_spins(*self._for_spins, spins, *moves)
            return (spins > 0).T.astype(np.int16, "C")
        rows = rows.copy()
        chain_kernels.walk_tables(*self._for_tables, self._cells(rows), rows, *moves)
        return rows

    def _cells(self, rows: NDArray[Any]) -> Ints:
        return np.ascontiguousarray(self._starts + rows @ self._strides)

    @cached_property
    def _relaxed(self) -> tuple[Ints, float]:
        assert self._spins
        return self._spins.relaxed()

    @cached_property
    def _strides(self) -> "csr_array[np.int64]":
        """Of each variable in each table."""
        numbers, sizes = {name: at for at, name in enumerate(self.names)}, self._sizes.tolist()
        uses = [
            (variable, table, stride)
            for table, scope in enumerate(self._factors.scopes)
            for variable, stride in strides_of([numbers[name] for name in scope], sizes).items()
        ]
        variables, tables, strides = np.array(uses, np.int64).reshape(-1, 3).T
        return csr_array((strides, (variables, tables)), (len(sizes), len(self._starts)))

    @cached_property
    def _for_tables(self) -> tuple[Any, ...]:
        uses, links = self._strides, self._strides @ self._strides.T
        own = self._sizes, uses.indptr, uses.indices, uses.data, self._pool
        return links.indptr, links.indices, *own

    @cached_property
    def _for_spins(self) -> tuple[Any, ...]:
        assert self._spins
        pairs, couplings, fields = self._spins
        links = csr_array((couplings, (pairs[:, 0], pairs[:, 1])), (len(fields),) * 2)
        links = csr_array(links + links.T)
        shares = (self._rng.permutation(1 << 16) + 0.5) / (1 << 16)
        noise = np.log(shares / (1 - shares)).astype(np.float32)
        return (
            links.indptr,
            links.indices,
            links.data.astype(np.float32),
            fields.astype(np.float32),
            noise,
        )

    def _named(self, states: NDArray[Any]) -> dict[str, float]:
        return dict(zip(self.names, states.tolist(), strict=True))


@dataclass(frozen=True)
class _Rounds(Sample):
    """The groups are the first halves of the chains, and then their second halves."""

    def shares(self, codes: Any, count: int) -> tuple[Floats, float]:
        chains = (int(self.groups[-1]) + 1) // 2
        met = np.arange(count)
        if count > 2 * chains:  # Most cells of a large joint table never come up.
            met, codes = np.unique(codes, return_inverse=True)
        cells = np.bincount(self.groups * len(met) + codes, minlength=2 * chains * len(met))
        halves, shares = (
            cells.reshape(2, chains, -1) * (2 * chains / len(self.groups)),
            np.zeros(count),
        )
        shares[met] = halves.sum(axis=(0, 1)) / (2 * chains)
        return shares, _margin(halves)


def _margin(halves: NDArray[Any]) -> float:
    """Return the widest margin of some shares, given by half, chain and share."""
    chains = halves.shape[1]
    early, late = halves - halves.sum(axis=(0, 1)) / (2 * chains)
    chance = np.sqrt(np.sum((early + late) ** 2, axis=0)) / chains
    # Chains that keep to their own modes cannot weigh them. So many pairs stay apart for good.
    apart = 2 * np.sum(early * late, axis=0) / chains
    # What no chain has come to may still have a share of up to 3 / chains.
    return min(1.0, max(float(np.max(chance + apart.clip(0))), 3 / chains))
