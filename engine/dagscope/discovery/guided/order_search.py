"""A score search over causal orders, for relations that no linear model fits.

Each variable in turn moves to its best place, and takes its parents from those before it (BOSS,
Andrews et al. 2023). Sets of variables are bit masks.
"""

import numpy as np

from dagscope.arrays import Flags, Ints
from dagscope.discovery.guided.gains import Gains
from dagscope.discovery.guided.permissions import Permissions
from dagscope.discovery.skeleton import as_masks
from dagscope.graph.bits import closure, members
from dagscope.progress import Progress, part_of, silent

_CANDIDATES = 20  # A variable's parents come from those most related to it, and it to them.
_STARTS, _SWEEPS, _HEAT, _COLD = 4, 10, 10.0, 1e-3
_STAGE = "Ordering the variables"
_DOUBT = 10  # By so much, a rough gain may fall short of the true one.


class _Family:
    """Chooses the parents of one variable by growing and then shrinking, and forgets nothing."""

    def __init__(
        self, node: int, allowed: int, required: int, gains: Gains, rough: Gains | None
    ) -> None:
        self._node, self._gains, self._rough = node, gains, rough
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
            while more := self._next(parents, before):
                parents |= more
            parents = self._shrink(parents)
            self._best[before] = self._worth[parents], parents
        return self._best[before]

    def _next(self, parents: int, before: int) -> int:
        """Return the most promising addition that is a gain, or 0."""
        worth = self._worth
        for bit in self._promising(parents):
            if bit & before:
                if parents | bit not in worth:
                    self._toggled(parents, bit)
                if worth[parents | bit] > worth[parents]:
                    return bit
        return 0

    def _promising(self, parents: int) -> list[int]:
        if parents not in self._additions:
            worth, nodes = self._worth, list(members(free := self._allowed & ~parents))
            if self._rough and nodes:
                rises = (self._rough(self._questions(parents, nodes)) + _DOUBT).tolist()
            else:
                rises = [worth[other] - worth[parents] for other in self._toggled(parents, free)]
            ranked = sorted(zip(rises, nodes, strict=True), key=lambda pair: -pair[0])
            self._additions[parents] = [1 << node for rise, node in ranked if rise > 0]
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
            gains = self._gains(self._questions(parents, fresh)).tolist()
            for node, gain in zip(fresh, gains, strict=True):
                worth[parents ^ 1 << node] = worth[parents] + sign * gain
        return [parents ^ 1 << node for node in members(nodes)]

    def _questions(self, parents: int, nodes: list[int]) -> Ints:
        return np.array([[self._node, node, *members(parents & ~(1 << node))] for node in nodes])


class _Order:
    """A random order that keeps to the required edges. `before` is right for the `near` nodes."""

    def __init__(
        self, families: list[_Family], near: list[int], required: list[int], seed: int
    ) -> None:
        self.families, self._near, self._required = families, near, required
        self._random = np.random.default_rng(seed)
        depths = [closure(required, causes).bit_count() for causes in required]
        self._place: list[float] = (depths + self._random.random(len(near))).tolist()
        self._before = [
            sum(1 << other for other in members(around) if self._place[other] < self._place[node])
            for node, around in enumerate(near)
        ]

    def best(self) -> tuple[float, tuple[int, ...]]:
        found = (family.best(self._before[node]) for node, family in enumerate(self.families))
        worths, parents = zip(*found, strict=True)
        return sum(worths), parents

    def sweep(self, heat: float, progress: Progress = silent) -> None:
        for done, node in enumerate(self._random.permutation(len(self._near)).tolist()):
            progress(_STAGE, done / len(self._near))
            self._move(node, heat)
        self._place = np.argsort(np.argsort(self._place)).tolist()

    def _move(self, node: int, heat: float) -> None:
        families, place, before, bit = self.families, self._place, self._before, 1 << node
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


def best_parents(
    gains: Gains, rough: Gains | None, permissions: Permissions, progress: Progress
) -> tuple[int, ...]:
    """Return each variable's parents in the best DAG that was found.

    Where `gains` are slow, `rough` ones find the order, and the gains only put it right.
    A pair that is `apart` may be joined in either direction; that edge stands for a hidden cause.
    """
    required = np.zeros_like(permissions.barred)
    for cause, effect in permissions.required:
        required[effect, cause] = True
    near = _related(len(required), rough or gains, progress) | required | required.T
    allowed, needs = as_masks(near & (~permissions.barred | permissions.apart)), as_masks(required)

    def families(gains: Gains, rough: Gains | None) -> list[_Family]:
        return [_Family(n, allowed[n], needs[n], gains, rough) for n in range(len(near))]

    quick, orders = families(rough or gains, None), []
    annealing = part_of(progress, 0.1, 0.4 if rough else 1)
    for start in range(_STARTS):
        orders.append(order := _Order(quick, as_masks(near), needs, start))
        for sweep in range(_SWEEPS):
            annealing(_STAGE, (start + sweep / _SWEEPS) / _STARTS)
            order.sweep(max(_HEAT * (1 - (sweep + 2) / _SWEEPS), _COLD))
    order = max(orders, key=_Order.best)
    if rough:
        order.families = families(gains, rough)
        for sweep in range(2):
            order.sweep(_COLD, part_of(progress, 0.4 + 0.3 * sweep, 0.7 + 0.3 * sweep))
    return order.best()[1]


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
