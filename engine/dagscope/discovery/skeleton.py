"""The adjacencies, and the search for separating sets that all methods share."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np

from dagscope.arrays import Flags, Ints
from dagscope.data.tester import Tester, padded
from dagscope.discovery.settings import Settings
from dagscope.graph.bits import members
from dagscope.progress import Progress
from dagscope.prose import counted

Pair = tuple[int, int]
Given = tuple[int, ...]

NEIGHBOUR_BUDGETS = 10
"""The search among neighbours may spend this many times the tester's budget."""
MOST_SUBSETS = 1_024
"""For one pair in the searches that list their sets in full: votes, paths and hierarchies."""
_MARGINAL_BATCH = 100_000


def ordered(x: int, y: int) -> Pair:
    return (x, y) if x < y else (y, x)


def as_masks(rows: Flags) -> list[int]:
    packed = np.packbits(rows, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


@lru_cache(256)
def _subsets(size: int, depth: int, most: int) -> Ints:
    found: list[Given] = [()]
    for taken in range(1, min(size, depth) + 1):
        if taken > 1 and len(found) + comb(size, taken) > most:
            break
        found += combinations(range(size), taken)
    return padded(found)


class Skeleton:
    """Starts complete, and loses an edge for each separating set that is found.

    A round asks all of its questions before it removes anything, and keeps the set with the largest
    p-value, so the order of the variables does not matter (Colombo & Maathuis 2014).
    """

    def __init__(self, tester: Tester, settings: Settings) -> None:
        self.tester, self.alpha, self.size = tester, settings.alpha, len(tester.names)
        limit = self.size if settings.depth is None else settings.depth
        self.depth = min(limit, tester.depth, self.size - 2)
        self.adjacent = ~np.eye(self.size, dtype=bool)
        self.marginal = np.empty(0, "<f4")  # As in `Discovery`.
        self.separating: dict[Pair, tuple[Given, float]] = {}  # Only sets that are not empty.
        self.bounded: set[Pair] = set()
        self.overruled: dict[Pair, tuple[Given, float]] = {}  # Separated, but required.
        self._strength = np.zeros(self.size)  # The sum of each node's squared marginal effects.
        self._triples: list[tuple[int, int, int]] | None = None
        index = {name: node for node, name in enumerate(tester.names)}
        self._required = {ordered(index[a], index[b]) for a, b in settings.knowledge.required}

    def masks(self) -> list[int]:
        """Return each node's neighbours as a bit mask."""
        return as_masks(self.adjacent)

    def by_strength(self) -> list[int]:
        """Return the nodes, those most strongly related to the rest first."""
        return [*np.argsort(-self._strength.round(9), kind="stable").tolist()]

    def separator(self, x: int, y: int) -> Given:
        found = self.separating.get((x, y) if x < y else (y, x))
        return found[0] if found else ()

    def unshielded_triples(self) -> list[tuple[int, int, int]]:
        """Return each a - b - c with a and c apart, and a > c."""
        if self._triples is None:
            masks = self.masks()
            self._triples = [
                (a, b, c)
                for b, around in enumerate(masks)
                for c, a in combinations(members(around), 2)
                if not masks[a] >> c & 1
            ]
        return self._triples

    def subsets(self, size: int) -> Ints:
        """Return the subsets of `range(size)`, padded with -1: all of each size that fits."""
        return _subsets(size, self.depth, min(self.tester.budget, MOST_SUBSETS))

    def remove(self, x: int, y: int, given: Given, p_value: float) -> bool:
        """Remove an edge, unless it is required or gone. Return whether it was removed."""
        if (pair := ordered(x, y)) in self._required:
            self.overruled.setdefault(pair, (given, p_value))
            return False
        if not self.adjacent[pair]:
            return False
        self.adjacent[x, y] = self.adjacent[y, x] = False
        self.separating[pair], self._triples = (given, p_value), None
        return True

    def remove_minimally(self, questions: Iterable[Given]) -> bool:
        """Ask the questions; remove each pair that one separates, by a minimal part of its set."""
        asked = list(questions)
        p_values, removed = self.tester.p_values(asked), False
        separating = np.flatnonzero(p_values > self.alpha)
        for number in separating[np.argsort(-p_values[separating], kind="stable")]:
            (x, y, *given), p_value = asked[number], p_values[number]
            while self.adjacent[x, y] and len(given) > 1:
                smaller = list(combinations(given, len(given) - 1))
                found = self.tester.p_values([(x, y, *each) for each in smaller])
                if found.max() <= self.alpha:
                    break
                given, p_value = list(smaller[found.argmax()]), found.max()
            removed |= self.remove(x, y, tuple(given), float(p_value))
        return removed

    def search_neighbours(self, progress: Progress) -> None:
        """The stable skeleton search of PC."""
        progress("Testing each pair alone", 0)
        self._test_marginally()
        budget = NEIGHBOUR_BUDGETS * self.tester.budget
        self.search(np.argwhere(self.adjacent), self.adjacent.copy, budget, "neighbour", progress)

    def search(
        self, pairs: Ints, pools: Callable[[], Flags], budget: int, noun: str, progress: Progress
    ) -> None:
        """For each row (x, y) of `pairs`, try ever larger sets from `pools()[x]`.

        A size that would take a row past `budget` tests is left out, and the edge is `bounded`.
        """
        left = np.full(len(pairs), budget)
        for size in range(1, self.depth + 1):
            pool = pools()
            widths = pool.sum(axis=1)[pairs[:, 0]] - pool[pairs[:, 0], pairs[:, 1]]
            live = self.adjacent[pairs[:, 0], pairs[:, 1]] & (widths >= size)
            pairs, left, widths = pairs[live], left[live], widths[live]
            if not len(pairs):
                break
            sets = [min(comb(width, size), budget + 1) for width in range(widths.max() + 1)]
            tests = np.array(sets)[widths]
            if not (affordable := tests <= left).all():
                self.bounded.update(ordered(*pair) for pair in pairs[~affordable].tolist())
                pairs, left, tests = pairs[affordable], left[affordable], tests[affordable]
            left -= tests
            stage = f"Testing pairs given {counted(size, noun)}"
            self._round(pairs, pool, size, int(tests.sum()), stage, progress)

    def _round(
        self, pairs: Ints, pools: Flags, size: int, tests: int, stage: str, progress: Progress
    ) -> None:
        p_values, sets = np.zeros(len(pairs)), np.zeros((len(pairs), size), np.int64)
        stride = max(16, len(pairs) * 50 * self.tester.budget // max(tests, 1))
        for start in range(0, len(pairs), stride):
            progress(stage, 1 - 0.6 ** (size - 1 + start / len(pairs)))
            part = slice(start, start + stride)
            p_values[part], sets[part] = self.tester.best_sets(pairs[part], pools, size)
        found = np.flatnonzero(p_values > self.alpha)
        found = found[np.argsort(-p_values[found], kind="stable")]
        found = found[np.unique(np.sort(pairs[found]) @ (self.size, 1), return_index=True)[1]]
        for (x, y), given, p_value in zip(
            pairs[found].tolist(), sets[found].tolist(), p_values[found].tolist(), strict=True
        ):
            self.remove(x, y, tuple(given), p_value)

    def _test_marginally(self) -> None:
        below = np.tri(self.size, k=-1, dtype=bool)
        pairs = np.argwhere(below)
        p_values = np.empty(len(pairs))
        for start in range(0, len(pairs), _MARGINAL_BATCH):
            part = slice(start, start + _MARGINAL_BATCH)
            found = self.tester.outcomes(np.ascontiguousarray(pairs[part, ::-1]))
            # An edge needs evidence, so a test with no power removes it too, but as untested.
            telling = self.tester.trusted(found) | (found.p_value <= self.alpha)
            p_values[part] = np.where(telling, found.p_value, np.nan)
            for ends in pairs[part].T:
                self._strength += np.bincount(ends, np.square(found.effect), self.size)
        self.marginal = p_values.astype("<f4")
        self.adjacent[below] = self.adjacent.T[below] = p_values <= self.alpha
        for x, y in self._required:
            if not self.adjacent[x, y]:
                self.adjacent[x, y] = self.adjacent[y, x] = True
                if (p_value := float(p_values[y * (y - 1) // 2 + x])) > self.alpha:
                    self.overruled[x, y] = (), p_value
