"""Binary variables that interact in pairs, and their best states by minimum cuts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from dagscope.arrays import Floats, Ints
from dagscope.models.inference.factors import Factors

_FLOW = 2**30  # SciPy's capacities are 32-bit integers.


class Spins(NamedTuple):
    """The log probability gains a coupling where a pair is equal, and a field at each state 1."""

    pairs: Ints
    couplings: Floats
    fields: Floats

    def score(self, states: Ints) -> float:
        a, b = states[self.pairs.T]
        return float(self.couplings @ (a == b) + self.fields @ states)

    def clustered(self, heats: Floats, rng: np.random.Generator) -> NDArray[np.int16]:
        """Bond attracting pairs at random, as Swendsen and Wang do, and turn a fifth of the
        clusters on. Return four such configurations for each temperature."""
        rows = []
        for heat in heats:
            a, b = self.pairs[self.couplings > rng.exponential(heat, len(self.couplings))].T
            bonds = csr_array((np.ones(len(a)), (a, b)), (len(self.fields),) * 2)
            count, clusters = csgraph.connected_components(bonds, directed=False)
            rows.append((rng.random((4, count)) < 0.2)[:, clusters])
        return np.concatenate(rows).astype(np.int16, "C")

    def relaxed(self) -> tuple[Ints, float]:
        """Return the best states were every repelling pair content, and what that overstates.

        Where that is 0, they are the best of all (Greig, Porteous & Seheult 1989).
        """
        states = _cut(self.pairs, np.maximum(self.couplings, 0), self.fields)
        a, b = states[self.pairs.T]
        return states, float(-np.minimum(self.couplings, 0) @ (a == b))

    def improved(self, states: Ints) -> Ints:
        """Cut again and again, with each repelling pair as a pull toward one way of differing."""
        repels, count = self.couplings < 0, len(states)
        (a, b), strengths = self.pairs[repels].T, -self.couplings[repels]
        rng, best, failures = np.random.default_rng(0), self.score(states), 0
        while failures < 3:
            # Any share from -1 to 1 keeps |x - y| ≥ share × (x - y).
            shares = np.where(states[a] == states[b], failures and rng.uniform(-1, 1), 0.0)
            pulls = strengths * (states[a] - states[b] + shares)
            fields = self.fields + np.bincount(a, pulls, count) - np.bincount(b, pulls, count)
            found = _cut(self.pairs, np.maximum(self.couplings, 0), fields)
            if (score := self.score(found)) > best + 1e-9:
                states, best = found, score
            else:
                failures += 1
        return states


def spins_of(factors: Factors) -> Spins | None:
    """Return None unless the variables are binary and the tables are positive, on two at most."""
    if set(factors.sizes.values()) != {2} or any(len(scope) > 2 for scope in factors.scopes):
        return None
    if not np.isfinite(factors.pool).all():
        return None
    numbers = {name: number for number, name in enumerate(factors.sizes)}
    fields, pairs, tables = np.zeros(len(numbers)), [], []
    for scope, table in zip(factors.scopes, factors.tables, strict=True):
        if len(scope) == 1:
            fields[numbers[scope[0]]] += table[1] - table[0]
        elif scope:
            pairs.append([numbers[name] for name in scope])
            tables.append(table)
    ends = np.array(pairs, np.int64).reshape(-1, 2)
    neither, second, first, both = np.reshape(tables, (-1, 4)).T
    np.add.at(fields, ends[:, 0], (both + first - second - neither) / 2)
    np.add.at(fields, ends[:, 1], (both + second - first - neither) / 2)
    return Spins(ends, (neither + both - first - second) / 2, fields)


def _cut(pairs: Ints, couplings: Floats, fields: Floats) -> Ints:
    count, (a, b) = len(fields), pairs.T
    source, sink, every = count, count + 1, np.arange(count)
    tails = np.concatenate([a, b, np.full(count, source), every])
    heads = np.concatenate([b, a, every, np.full(count, sink)])
    limits = np.concatenate([couplings, couplings, np.maximum(fields, 0), np.maximum(-fields, 0)])
    most = max(np.abs(fields).sum(), 2 * couplings.max(initial=0), 1e-9)
    whole = np.round(limits * (_FLOW / most)).astype(np.int32)
    network = csr_array((whole, (tails.astype(np.int32), heads.astype(np.int32))), (count + 2,) * 2)
    spare = network - csgraph.maximum_flow(network, source, sink).flow
    spare.eliminate_zeros()
    states = np.zeros(count + 2, np.int64)
    states[csgraph.breadth_first_order(spare, source, return_predecessors=False)] = 1
    return states[:count]
