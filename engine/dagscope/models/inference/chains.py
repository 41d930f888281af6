"""Products of tables too tangled for a tree: Gibbs sampling, annealing and minimum cuts."""

from itertools import accumulate
from math import inf

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.models.inference import chain_kernels
from dagscope.models.inference.cuts import Spins, spins_of
from dagscope.models.inference.exact import within
from dagscope.models.inference.factors import Factors
from dagscope.models.inference.recombining import recombined
from dagscope.models.inference.samples import GROUPS, Sample
from dagscope.models.inference.solution import Best
from dagscope.models.inference.tree import strides_of
from dagscope.models.results import Accuracy

_FORBIDDEN = -1e6  # Stands for log 0, so that a chain can find its way out of the impossible.
_WORK = 350_000  # Look-ups for each chain.
_SWEEPS = 100, 5_000
_CHAINS, _ROUNDS = 96, 8
_QUENCH = np.array([1.5, 2, 4, 1e9, 1e9, 1e9])


class Chains:
    """A use of a variable is a table that has it, with its stride there."""

    def __init__(self, factors: Factors, rng: np.random.Generator | None = None) -> None:
        self.names, sizes = list(factors.sizes), list(factors.sizes.values())
        numbers = {name: number for number, name in enumerate(self.names)}
        uses = sorted(
            (variable, table, stride)
            for table, scope in enumerate(factors.scopes)
            for variable, stride in strides_of([numbers[name] for name in scope], sizes).items()
        )
        self.users, self.tables, self.strides = np.array(uses, np.int64).reshape(-1, 3).T
        self.sizes = np.array(sizes, np.int64)
        self.starts = np.array([0, *accumulate(table.size for table in factors.tables)])[:-1]
        self.pool = np.maximum(factors.pool, _FORBIDDEN)
        self.factors = factors
        self.spins = spins_of(factors)
        work = _WORK if self.spins else 5 * _WORK  # Without cluster moves, chains mix slowly.
        self.sweeps = int(np.clip(work // (len(uses) + len(sizes)), *_SWEEPS))
        self._rng = rng or np.random.default_rng(0)
        self._fixed = (
            self.sizes,
            np.searchsorted(self.users, np.arange(len(sizes) + 1)),
            np.column_stack([self.tables, self.strides]),
            self.pool,
        )

    def cells(self, states: Ints) -> Ints:
        steps = np.bincount(self.tables, states[self.users] * self.strides, len(self.starts))
        return np.asarray(self.starts + steps.astype(np.int64))

    def score(self, states: Ints) -> float:
        logs = self.pool[self.cells(states)]
        return float(logs.sum()) if logs.min(initial=0) > _FORBIDDEN else -inf

    def walk(self, coolness: Floats, kept: int, start: Ints | None = None) -> Ints:
        """Return the last `kept` states of a chain, which starts at random unless told where."""
        states = self._rng.integers(self.sizes) if start is None else start.astype(np.int64)
        record = np.empty((kept, len(states)), np.int16)
        spins = self.spins or Spins(np.zeros((0, 2), np.int64), np.zeros(0), np.zeros(0))
        seed = int(self._rng.integers(1 << 31))
        chain_kernels.walk(*self._fixed, self.cells(states), *spins, states, coolness, record, seed)
        return record  # type: ignore[return-value]

    def starts_for(self, count: int) -> list[Ints]:
        """Return configurations drawn nearly as they should be, for chains to go on from."""
        runs = self._searched(self._relaxed()[0], self.sweeps // 2)
        drawn = recombined(self.factors, runs, count, self._rng, best=False)
        return [runs[-1 - at % GROUPS] for at in range(count)] if drawn is None else list(drawn)

    def sample(self) -> Sample | None:
        sweeps = self.sweeps * GROUPS // (2 * _CHAINS)
        kept, coolness = sweeps // 2, np.ones(sweeps)
        runs = [self.walk(coolness, kept, start) for start in self.starts_for(_CHAINS)]
        if not (runs := [run for run in runs if self.score(run[0]) > -inf]):
            return None
        cases = np.concatenate(runs).T.copy()
        stuck = self.pool.min() == _FORBIDDEN
        return Sample(
            f"{len(runs)} Gibbs chains",
            dict(zip(self.names, cases, strict=True)),
            np.full(cases.shape[1], 1 / cases.shape[1]),
            np.repeat(np.arange(len(runs)) % GROUPS, kept),
            remark="zeros in the tables can trap a chain, and make the error larger" * bool(stuck),
        )

    def best(self) -> Best:
        first, bound = self._relaxed()
        if first and self.score(first[0]) >= bound - 1e-9:
            return Best(Accuracy("minimum cut"), bound, self._named(first[0]))
        for _ in range(2):  # The second search builds on the first.
            runs = self._searched(first, self.sweeps // 2)
            joined = recombined(self.factors, runs, 1, self._rng, best=True)
            states = max(runs if joined is None else joined, key=self.score)
            states = self.walk(_QUENCH[-3:], 1, states)[0].astype(np.int64)
            first = [states := self.spins.improved(states) if self.spins else states]
        score = self.score(states)
        detail = within(max(0, bound - score)) if score > -inf else "no possible state was found"
        return Best(Accuracy("annealing", False, bound - score, detail), score, self._named(states))

    def _relaxed(self) -> tuple[list[Ints], float]:
        """Return a configuration from a minimum cut, if one applies, and a bound on any score."""
        if not self.spins:
            return [], float(np.maximum.reduceat(self.pool, self.starts).sum())
        states, slack = self.spins.relaxed()
        return [self.spins.improved(states) if slack else states], self.score(states) + slack

    def _searched(self, first: list[Ints], sweeps: int) -> Ints:
        """Return locally best configurations, and then rounds of typical ones near them."""
        cooling, steady = np.geomspace(0.1, 1, 3 * sweeps // 4), np.ones(_ROUNDS * 2)
        starts = [*first, *(self.walk(cooling, 1)[0] for _ in range(GROUPS))]
        rounds = np.stack([self.walk(steady, len(steady), start)[::-2] for start in starts], axis=1)
        tops = [*first, *(self.walk(_QUENCH, 1, start)[0] for start in starts[len(first) :])]
        return np.concatenate([tops, *rounds], dtype=np.int64)

    def _named(self, states: Ints) -> dict[str, float]:
        return dict(zip(self.names, states.tolist(), strict=True))
