"""Sweeps of many Markov chains at once. `chains.Chains` describes the moves.

`states` has a row for each variable and a column for each chain. Each kernel makes a sweep at each
temperature, and then moves the regions in which each of that sweep's `couples` of `forms` differ.
"""

import numpy as np
from numba import njit

from dagscope.models.inference.tree_kernels import Array

_ALIKE, _APART, _TAKEN = range(3)
_HOTTEST = 1.5  # For single variables. More would melt the regions, which then freeze in patches.


@njit(nogil=True, inline="always")
def _region(first: int, starts: Array, neighbours: Array, marks: Array, members: Array) -> int:
    """Fill `members` with the connected variables that are apart, and return how many."""
    members[0], marks[first], count, done = first, _TAKEN, 1, 0
    while done < count:
        for link in range(starts[members[done]], starts[members[done] + 1]):
            if marks[neighbours[link]] == _APART:
                members[count], marks[neighbours[link]] = neighbours[link], _TAKEN
                count += 1
        done += 1
    return count


@njit(nogil=True, inline="always")
def _moved(
    variable: int, state: int, first_use: Array, tables: Array, strides: Array, pool: Array,
    cells: Array, states: Array,
) -> float:  # fmt: skip
    """Change one variable of one chain, and return what the log probability gains."""
    gain, step = 0.0, state - states[variable]
    for use in range(first_use[variable], first_use[variable + 1] if step else 0):
        before = cells[tables[use]]
        cells[tables[use]] += step * strides[use]
        gain += pool[cells[tables[use]]] - pool[before]
    states[variable] = state
    return gain


@njit(cache=True, nogil=True, error_model="numpy")
def walk_tables(
    starts: Array, neighbours: Array, sizes: Array, first_use: Array, tables: Array, strides: Array,
    pool: Array, all_cells: Array, all_states: Array, temperatures: Array, forms: Array,
    couples: Array, seed: int,
) -> None:  # fmt: skip
    """Here a chain is a row, and `all_cells` has each table's place in the pool at its states."""
    np.random.seed(seed)
    count, totals = len(sizes), np.empty(sizes.max())
    marks, members = np.empty(count, np.int8), np.empty(count, np.int64)
    for sweep, heat in enumerate(temperatures):
        for chain in range(len(all_states)):
            cells, states = all_cells[chain], all_states[chain]
            for variable in range(count):
                size, top, total = sizes[variable], -np.inf, 0.0
                for state in range(size):
                    score, step = 0.0, state - states[variable]
                    for use in range(first_use[variable], first_use[variable + 1]):
                        score += pool[cells[tables[use]] + step * strides[use]]
                    totals[state], top = score, max(top, score)
                for state in range(size):
                    total += 1.0 if totals[state] == top else np.exp((totals[state] - top) / heat)
                    totals[state] = total
                total, state = total * np.random.random(), 0
                while totals[state] <= total:
                    state += 1
                _moved(variable, state, first_use, tables, strides, pool, cells, states)
        for couple in couples[sweep]:
            one, other = forms[couple[0]], forms[couple[1]]
            for variable in range(count):
                marks[variable] = one[variable] != other[variable]
            for first in range(count):
                if marks[first] != _APART:
                    continue
                size = _region(first, starts, neighbours, marks, members)
                for chain in range(len(all_states) if size > 1 else 0):
                    cells, states, gain = all_cells[chain], all_states[chain], 0.0
                    for _ in range(2):  # A second swap takes back one that is refused.
                        for at in members[:size]:
                            if states[at] == one[at] or states[at] == other[at]:
                                state = one[at] + other[at] - states[at]
                                gain += _moved(
                                    at, state, first_use, tables, strides, pool, cells, states
                                )
                        if gain > -20 * heat and gain > heat * np.random.logistic():
                            break


@njit(cache=True, nogil=True, error_model="numpy")
def walk_spins(
    starts: Array, neighbours: Array, couplings: Array, fields: Array, noise: Array, spins: Array,
    temperatures: Array, forms: Array, couples: Array, seed: int,
) -> None:  # fmt: skip
    """The same for `spins` of -1 and 1, in loops over the chains that the processor does at once.

    Drawing logistic noise would take most of the time, so it is read from a random place.
    """
    np.random.seed(seed)
    count, chains = spins.shape
    gains, up, down = np.empty(chains, np.float32), np.float32(1), np.float32(-1)
    marks, members = np.empty(count, np.int8), np.empty(count, np.int64)
    for sweep in range(len(temperatures)):
        heat, mild = np.float32(temperatures[sweep]), np.float32(min(temperatures[sweep], _HOTTEST))
        for variable in range(count):
            luck, own = noise[np.random.randint(len(noise) - chains) :], spins[variable]
            for chain in range(chains):
                gains[chain] = fields[variable] + mild * luck[chain]
            for link in range(starts[variable], starts[variable + 1]):
                beside, coupling = spins[neighbours[link]], couplings[link]
                for chain in range(chains):
                    gains[chain] += coupling * beside[chain]
            for chain in range(chains):
                own[chain] = up if gains[chain] > 0 else down
        for couple in couples[sweep]:
            one, other = forms[couple[0]], forms[couple[1]]
            for variable in range(count):
                marks[variable] = one[variable] != other[variable]
            for first in range(count):
                if marks[first] != _APART:
                    continue
                size = _region(first, starts, neighbours, marks, members)
                if size == 1:
                    continue
                luck = noise[np.random.randint(len(noise) - chains) :]
                for chain in range(chains):
                    gains[chain] = heat * luck[chain]
                for variable in members[:size]:
                    own, field = spins[variable], fields[variable]
                    for chain in range(chains if field else 0):
                        gains[chain] -= field * own[chain]
                    for link in range(starts[variable], starts[variable + 1]):
                        if marks[neighbours[link]] == _ALIKE:
                            beside, coupling = spins[neighbours[link]], couplings[link]
                            for chain in range(chains):
                                gains[chain] -= coupling * beside[chain] * own[chain]
                for variable in members[:size]:
                    own = spins[variable]
                    for chain in range(chains):
                        own[chain] *= down if gains[chain] > 0 else up
