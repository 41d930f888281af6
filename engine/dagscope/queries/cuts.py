"""Separators as bit masks. Separation, adjustment and instruments all come down to these.

Only nodes that lead to the two sides, or to a node that must be given, can help to separate.
Among those every collider can be taken as open, so that separation is a vertex cut in the moral
graph (van der Zander, Liśkiewicz & Textor 2019), which is searched here without being built.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import reduce
from heapq import heappop, heappush
from itertools import pairwise
from math import inf
from operator import or_

from dagscope.graph.bits import BitGraph, members, step
from dagscope.graph.reach import reach

LOOKAHEAD = 24
_Gate = tuple[int, bool]  # A node's way in (False) or way out (True).


class Cuts:
    """The sets that separate `x` from `y`, hold all of `include` and else only `allowed` nodes.

    Every answer holds `include`, and is minimal: none of its other nodes can be left out.
    """

    def __init__(self, graph: BitGraph, x: int, y: int, allowed: int, include: int = 0) -> None:
        self._graph, self._x, self._y, self._include = graph, x, y, include
        self._region = graph.anterior(x | y | include)
        self._allowed = allowed & self._region & ~(x | y | include)
        self._around = _Table(lambda node: self._met(1 << node, self._allowed))

    def boundary(self) -> int:
        """Return the allowed nodes, and those of `y`, that nothing can separate from `x`."""
        return self._met(self._x, self._allowed)

    def closest(self) -> int | None:
        """Return the separator nearest to `x`, in linear time, or None if there is none."""
        around = self.boundary()
        return None if around & self._y else self._met(self._y, around) | self._include

    def __iter__(self) -> Iterator[int]:
        """Yield every separator once, with polynomial delay, starting with the closest.

        Any other separator differs from a given one in a first node, which it leaves on the side
        of `x`. That splits the rest into parts, each with a nearest member (after Takata 2010).
        """
        if (first := self.closest()) is None:
            return
        waiting = [(0, first ^ self._include, 0)]
        avoided = linked = 0
        while waiting:
            _, cut, kept = heappop(waiting)
            yield cut | self._include
            moves = {node: self._around[node] for node in members(cut & ~kept)}
            near = [around for around in moves.values() if not around & self._y]
            if near and (blocked := reduce(or_, near, cut)) & ~avoided:
                avoided |= blocked  # One long search that avoids it all serves many moves.
                linked = self._reached(self._y, avoided)
            for node, around in moves.items():
                if not around & self._y:
                    moved = self._facing_y((cut | around) & ~(1 << node), linked)
                    if not kept & ~moved:
                        heappush(waiting, (moved.bit_count(), moved, kept))
                kept |= 1 << node

    def _facing_y(self, blocked: int, linked: int) -> int:
        """Return `_met(y, blocked)` by short searches that end at nodes known to be `linked`."""
        around, passable = self._around, self._allowed & ~blocked
        for node in members(blocked & ~linked):
            while (doors := around[node] & passable) and not doors & linked:
                seen = fresh = doors & -doors
                while fresh and not fresh & linked:
                    seen |= (fresh := step(around, fresh) & passable & ~seen)
                if fresh:
                    linked |= seen
                else:
                    passable &= ~seen
            if doors:
                linked |= 1 << node
        return blocked & linked

    def small_first(self) -> Iterator[int]:
        """Yield every separator once: a smallest one, then the others roughly by size.

        The order is exact up to `LOOKAHEAD` separators; past that it would cost the short delay.
        """
        if (smallest := self.cheapest()) is None:
            return
        yield smallest
        ahead: list[tuple[int, int]] = []
        for cut in self:
            if cut != smallest:
                heappush(ahead, (cut.bit_count(), cut))
            if len(ahead) >= LOOKAHEAD:
                yield heappop(ahead)[1]
        yield from (cut for _, cut in sorted(ahead))

    def cheapest(self, cost: Callable[[int], float] = lambda node: 1) -> int | None:
        """Return a separator of least total cost, or None. Costs are finite and not negative.

        It is a minimum cut, found by shortest augmenting paths (Edmonds & Karp 1972).
        """
        start = self.boundary()
        if start & self._y:
            return None
        room: dict[_Gate, dict[_Gate, float]] = defaultdict(dict)
        for node in members(self._allowed):
            room[node, False][node, True] = cost(node)
        while True:
            route, entered, left = self._route(start, room)
            if not route:
                cut = self._met(self._y, entered & ~left)
                return self._met(self._x, cut) | self._include  # Drops needless free nodes.
            amount = min(room[a].get(b, inf) for a, b in pairwise(route))
            for a, b in pairwise(route):
                if b in room[a]:
                    room[a][b] -= amount
                if a[0] == b[0] or a[1]:  # The way back between two nodes has no limit already.
                    room[b][a] = room[b].get(a, 0) + amount

    def _route(
        self, start: int, room: dict[_Gate, dict[_Gate, float]]
    ) -> tuple[list[_Gate], int, int]:
        """Return a shortest route to `y` with room on it, and the nodes entered and left."""
        came_from: dict[_Gate, _Gate | None] = {(node, False): None for node in members(start)}
        queue, entered, left = deque(came_from), start, 0
        while queue:
            node, way_out = gate = queue.popleft()
            onward = [other for other, spare in room[gate].items() if spare > 0]
            if not way_out:
                entered |= 1 << node
            elif self._around[node] & self._y:
                route = [gate]
                while before := came_from[route[-1]]:
                    route.append(before)
                return route[::-1], entered, left
            else:
                fresh = self._around[node] & self._allowed & ~entered
                entered, left = entered | fresh, left | 1 << node
                onward += [(other, False) for other in members(fresh)]
            for other in onward:
                if other not in came_from:
                    came_from[other] = gate
                    queue.append(other)
        return [], entered, left

    def _met(self, sources: int, blocked: int) -> int:
        """Return the nodes of `blocked` and of `y` that are met first, going out from `sources`."""
        return self._reached(sources, blocked) & (blocked | self._y)

    def _reached(self, sources: int, blocked: int) -> int:
        passable = ~(blocked | self._include | self._x | self._y)
        return reach(self._graph, sources, self._region, passable, self._region).nodes


class _Table(dict[int, int]):
    """Each row is worked out when it is first read."""

    def __init__(self, row: Callable[[int], int]) -> None:
        self._row = row

    def __missing__(self, node: int) -> int:
        return self.setdefault(node, self._row(node))
