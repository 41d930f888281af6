"""The one reachability search. Separation, adjustment and projection are short rules on top.

It is a breadth-first search over (node, mark by which the walk arrived), in linear time. The
caller says at which nodes a walk may be a collider, and at which it may be anything else.
"""

from typing import NamedTuple

from dagscope.graph.bits import BitGraph, members
from dagscope.graph.edge import Edge, Path


class Reached(NamedTuple):
    """The nodes that walks entered through a tail and through an arrowhead."""

    by_tail: int
    by_head: int
    graph: BitGraph
    colliders: int
    noncolliders: int
    layers: list[tuple[int, int]]  # (by tail, by head) at each distance; the sources first.

    @property
    def nodes(self) -> int:
        """All nodes reached, the sources aside."""
        return self.by_tail | self.by_head

    def path_to(self, targets: int, by_head: bool = False) -> Path | None:
        """Return a shortest walk to one of `targets`, entering by an arrowhead if `by_head`.

        It repeats no node when `colliders` holds its own ancestors, as in every use here.
        """
        for distance, (tails, heads) in enumerate(self.layers[1:], 1):
            if hit := (heads if by_head else tails | heads) & targets:
                node = next(members(hit))
                return self._trace(node, bool(heads >> node & 1), distance)
        return None

    def _trace(self, node: int, by_head: bool, distance: int) -> Path:
        graph, edges = self.graph, []
        for earlier in reversed(range(distance)):
            tails, heads = self.layers[earlier]
            passing = self.noncolliders if earlier else -1
            for symbol, table, leaves_by_head in (
                (("-->", graph.children, False), ("<->", graph.siblings, True))
                if by_head
                else (("---", graph.neighbours, False), ("<--", graph.parents, True))
            ):
                from_tail = tails & passing
                from_head = heads & (self.colliders if leaves_by_head else passing)
                options = (v for v in members(from_tail | from_head) if table[v] >> node & 1)
                if (before := next(options, None)) is not None:
                    edges.append(Edge(graph.nodes[before], symbol, graph.nodes[node]))
                    node, by_head = before, not from_tail >> before & 1
                    break
        return Path(tuple(reversed(edges)))


def reach(
    graph: BitGraph,
    sources: int,
    colliders: int,
    noncolliders: int,
    within: int = -1,
    stop_at: int = 0,
) -> Reached:
    """Follow each walk from `sources` whose inner nodes are allowed the part they play on it.

    Walks stay `within` a set and never return to a source. The search ends early at `stop_at`.
    """
    layers = [(sources, 0)]
    parents, children = graph.parents, graph.children
    siblings, neighbours = graph.siblings, graph.neighbours
    open_to_tail = open_to_head = within = within & graph.everything & ~sources
    leave_by_tail = leave_by_head = sources
    while leave_by_tail or leave_by_head:
        tails = heads = 0
        while leave_by_tail:
            node = leave_by_tail.bit_length() - 1
            leave_by_tail ^= 1 << node
            heads |= children[node]
            tails |= neighbours[node]
        while leave_by_head:
            node = leave_by_head.bit_length() - 1
            leave_by_head ^= 1 << node
            heads |= siblings[node]
            tails |= parents[node]
        tails &= open_to_tail
        heads &= open_to_head
        open_to_tail ^= tails
        open_to_head ^= heads
        layers.append((tails, heads))
        if (tails | heads) & stop_at:
            break
        leave_by_tail = (tails | heads) & noncolliders
        leave_by_head = tails & noncolliders | heads & colliders
    by_tail, by_head = within ^ open_to_tail, within ^ open_to_head
    return Reached(by_tail, by_head, graph, colliders, noncolliders, layers)


def connect(graph: BitGraph, x: int, y: int, given: int) -> Reached:
    """Search for a path from `x` to `y` that is open given `given` (m-connection)."""
    above_given = graph.anterior(given)
    return reach(graph, x, above_given, ~given, above_given | graph.anterior(x | y), stop_at=y)


def descent(graph: BitGraph, sources: int, targets: int, within: int = -1) -> Path | None:
    """Return a shortest directed path from `sources` to `targets`, if there is one."""
    arrows_only = graph.forward_only(lines=False)
    return reach(arrows_only, sources, 0, -1, within, stop_at=targets).path_to(targets)
