"""The one interface of all independence tests. Variables are indices into `names`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Flags, Floats, Ints

Question = Sequence[int]
"""x, y, and then the variables that are given."""

_BATCH = 50_000  # Questions held in memory at once.


class Outcomes(NamedTuple):
    """One entry for each question."""

    statistic: Floats
    p_value: Floats
    freedom: Floats  # Degrees of freedom; 0 for a statistic that is standard normal.
    rows: Floats  # Those with no missing cell in the question's columns.
    effect: Floats  # A partial correlation, or its unsigned kin from 0 to 1.
    reliable: Flags  # Are there rows enough for a large p-value to mean anything?


class Tester(ABC):
    """Asks whether x and y are independent given others. Ask many questions at once for speed."""

    def __init__(self, names: Sequence[str], budget: int, depth: int) -> None:
        self.names = tuple(names)
        self.budget = budget  # The tests to spend on one end of an edge in an exponential search.
        self.depth = depth  # Given more variables than this, no test has rows enough.
        self.fewest_rows = 0  # A test that missing cells leave with fewer separates nothing.
        self.powerless = 0  # How many p-values were withheld for lack of rows.

    @abstractmethod
    def outcomes(self, questions: Ints) -> Outcomes:
        """Test each row of `questions`: a `Question`, padded with -1."""

    def p_values(self, questions: Ints | Sequence[Question]) -> Floats:
        """Return each p-value, or 0 for lack of rows: a test with no power separates nothing."""
        if not len(questions):
            return np.empty(0)
        found = self.outcomes(questions if isinstance(questions, np.ndarray) else padded(questions))
        trusted = self.trusted(found)
        self.powerless += len(questions) - int(np.count_nonzero(trusted))
        return np.where(trusted, found.p_value, 0.0)

    def trusted(self, found: Outcomes) -> Flags:
        """Return which of the tests had the rows to remove an edge."""
        return found.reliable & (found.rows >= self.fewest_rows)

    def p_value(self, x: int, y: int, given: Iterable[int] = ()) -> float:
        return float(self.p_values(np.array([[x, y, *given]], np.int64))[0])

    def best_sets(self, pairs: Ints, pools: Flags, size: int) -> tuple[Floats, Ints]:
        """For each row (x, y), try all sets of `size` variables, other than y, from `pools[x]`.

        Return the largest p-value of each pair, and the first set that gave it.
        """
        best, sets = np.zeros(len(pairs)), np.zeros((len(pairs), size), np.int64)
        numbered = chain.from_iterable(_numbered_questions(pairs, pools, size))
        while len(flat := np.fromiter(islice(numbered, _BATCH * (size + 3)), np.int64)):
            table = flat.reshape(-1, size + 3)
            p_values = self.p_values(np.ascontiguousarray(table[:, 1:]))
            order = np.lexsort((-p_values, table[:, 0]))
            winners = order[np.unique(table[order, 0], return_index=True)[1]]
            winners = winners[p_values[winners] > best[table[winners, 0]]]
            best[table[winners, 0]], sets[table[winners, 0]] = p_values[winners], table[winners, 3:]
        return best, sets


def _numbered_questions(pairs: Ints, pools: Flags, size: int) -> Iterator[Question]:
    for number, (x, y) in enumerate(pairs.tolist()):
        pool = [node for node in np.flatnonzero(pools[x]).tolist() if node != y]
        for given in combinations(pool, size):
            yield (number, x, y, *given)


def padded(questions: Sequence[Question]) -> Ints:
    sizes = np.fromiter(map(len, questions), np.int64, len(questions))
    table = np.full((len(questions), sizes.max()), -1, np.int64)
    table[np.arange(table.shape[1]) < sizes[:, None]] = list(chain.from_iterable(questions))
    return table
