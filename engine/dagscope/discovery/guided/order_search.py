"""A score search over causal orders, for relations that no linear model fits.

Each variable in turn moves to its best place, and takes its parents from those before it (BOSS,
Andrews et al. 2023). Sets of variables are bit masks.
"""

import numpy as np

from dagscope.arrays import Flags
from dagscope.discovery.guided.gains import Gains
from dagscope.discovery.guided.permissions import Permissions
from dagscope.discovery.skeleton import as_masks
from dagscope.graph.bits import closure, members
from dagscope.progress import Progress

_CANDIDATES = 20  # A variable's parents come from those most related to it, and it to them.
_STARTS, _SWEEPS, _HEAT = 4, 10, 10.0


class _Family:
    """Chooses the parents of one variable by growing and then shrinking, and forgets nothing."""

    def __init__(self, node: int, allowed: int, required: int, gains: Gains) -> None:
        self._node, self._gains = node, gains
        self._allowed, self._required = allowed | required, required
        self._worth = {required: 0.0}
        self._additions: dict[int, list[int]] = {}
        self._shrunk: dict[int, int] = {}
        self._best: dict[int, tuple[float, int]] = {}

    def best(self, before: int) -> tuple[float, int]:
        """Return the worth of the best parents among `before`, and those parents."""
        before &= self._allowed
        if before not in self._best:
            parents = self._required
            while more := next((bit for bit in self._promising(parents) if bit & before), 0):
                parents |= more
            parents = self._shrink(parents)
            self._best[before] = self._worth[parents], parents
        return self._best[before]

    def _promising(self, parents: int) -> list[int]:
        if parents not in self._additions:
            worth, others = self._worth, self._toggled(parents, self._allowed & ~parents)
            better = [other ^ parents for other in others if worth[other] > worth[parents]]
            self._additions[parents] = sorted(better, key=lambda bit: -worth[parents | bit])
        return self._additions[parents]

    def _shrink(self, parents: int) -> int:
        if parents not in self._shrunk:
            options = parents, *self._toggled(parents, parents & ~self._required)
            best = max(options, key=self._worth.__getitem__)
            self._shrunk[parents] = parents if best == parents else self._shrink(best)
        return self._shrunk[parents]

    def _toggled(self, parents: int, nodes: int) -> list[int]:
        """Return, scored, the sets that differ from `parents` in one of `nodes`: all in, or out."""
        worth, sign = self._worth, -1 if nodes & parents else 1
        if fresh := [node for node in members(nodes) if parents ^ 1 << node not in worth]:
            rows = [[self._node, node, *members(parents & ~(1 << node))] for node in fresh]
            for node, gain in zip(fresh, self._gains(np.array(rows)).tolist(), strict=True):
                worth[parents ^ 1 << node] = worth[parents] + sign * gain
        return [parents ^ 1 << node for node in members(nodes)]


class _Order:
    """A random order that keeps to the required edges. `before` is right for the `near` nodes."""

    def __init__(
        self, families: list[_Family], near: list[int], required: list[int], seed: int
    ) -> None:
        self._families, self._near, self._required = families, near, required
        self._random = np.random.default_rng(seed)
        depths = [closure(required, causes).bit_count() for causes in required]
        self._place: list[float] = (depths + self._random.random(len(near))).tolist()
        self._before = [
            sum(1 << other for other in members(around) if self._place[other] < self._place[node])
            for node, around in enumerate(near)
        ]

    def best(self) -> tuple[float, tuple[int, ...]]:
        found = (family.best(self._before[node]) for node, family in enumerate(self._families))
        worths, parents = zip(*found, strict=True)
        return sum(worths), parents

    def sweep(self, heat: float) -> None:
        for node in self._random.permutation(len(self._near)).tolist():
            self._move(node, heat)
        self._place = np.argsort(np.argsort(self._place)).tolist()

    def _move(self, node: int, heat: float) -> None:
        families, place, before, bit = self._families, self._place, self._before, 1 << node
        others = sorted(members(self._near[node]), key=place.__getitem__)
        earlier, lost, first, totals = 0, 0.0, 0, [0.0]
        for other in others:
            if self._required[other] & bit:
                break
            family, earlier = families[other], earlier | 1 << other
            lost += family.best(before[other] | bit)[0] - family.best(before[other] & ~bit)[0]
            first = len(totals) if self._required[node] >> other & 1 else first
            totals.append(families[node].best(earlier)[0] - lost)
        noise = heat * self._random.gumbel(size=len(totals) - first)
        slot = first + int(np.argmax(totals[first:] + noise))
        bounds = [place[others[0]] - 1, *(place[other] for other in others), place[others[-1]] + 1]
        place[node] = self._random.uniform(bounds[slot], bounds[slot + 1])
        before[node] = sum(1 << other for other in others[:slot])
        for number, other in enumerate(others):
            before[other] = before[other] & ~bit if number < slot else before[other] | bit


def best_parents(gains: Gains, permissions: Permissions, progress: Progress) -> tuple[int, ...]:
    """Return each variable's parents in the best DAG that was found.

    A pair that is `apart` may be joined in either direction; that edge stands for a hidden cause.
    """
    required = np.zeros_like(permissions.barred)
    for cause, effect in permissions.required:
        required[effect, cause] = True
    near = _related(len(required), gains, progress) | required | required.T
    allowed, needs = as_masks(near & (~permissions.barred | permissions.apart)), as_masks(required)
    families = [_Family(node, allowed[node], needs[node], gains) for node in range(len(near))]
    found = []
    for start in range(_STARTS):
        order = _Order(families, as_masks(near), needs, start)
        for sweep in range(_SWEEPS):
            progress("Ordering the variables", 0.1 + 0.9 * (start + sweep / _SWEEPS) / _STARTS)
            order.sweep(max(_HEAT * (1 - (sweep + 2) / _SWEEPS), 1e-3))
        found.append(order.best())
    return max(found)[1]


def _related(size: int, gains: Gains, progress: Progress) -> Flags:
    alone = np.full((size, size), -np.inf)
    for node in range(1, size):
        progress("Testing each pair alone", 0.1 * (node / size) ** 2)
        pairs = np.column_stack([np.full(node, node), np.arange(node)])
        alone[node, :node] = alone[:node, node] = gains(pairs)
    near = np.zeros((size, size), bool)
    strongest = np.argsort(-alone, axis=1, kind="stable")[:, : min(_CANDIDATES, size - 1)]
    np.put_along_axis(near, strongest, True, axis=1)
    return near | near.T
