"""Visible edges (Zhang 2008): arrows of a MAG or PAG that no hidden common cause can accompany."""

from collections import deque
from functools import lru_cache

from dagscope.graph.bits import closure, members
from dagscope.graph.edge import Edge, Mark, Path
from dagscope.graph.graph import Graph


@lru_cache(maxsize=4)
def visible_edges(graph: Graph) -> frozenset[Edge]:
    """Return the visible arrows of a MAG or PAG, in linear time.

    Other kinds state their confounding outright, so the notion does not apply and they have none.
    """
    if graph.kind not in ("mag", "pag"):
        return frozenset()
    index = graph.index
    adjacent, into, parents, siblings = ([0] * len(index) for _ in range(4))
    for first, symbol, second in graph.edges:
        a, b = index[first], index[second]
        adjacent[a] |= 1 << b
        adjacent[b] |= 1 << a
        if symbol[2] == ">":
            into[b] |= 1 << a
        if symbol == "-->":
            parents[b] |= 1 << a
        elif symbol == "<->":
            into[a] |= 1 << b
            siblings[a] |= 1 << b
            siblings[b] |= 1 << a
    found = []
    for name, b in index.items():
        apart = ~(adjacent[b] | 1 << b)
        entered = sum(1 << a for a in members(parents[b]) if into[a] & apart)
        found += [
            Edge(graph.nodes[a], "-->", name)
            for a in members(closure(siblings, entered, parents[b]))
        ]
    return frozenset(found)


def visibility_path(graph: Graph, edge: Edge) -> Path | None:
    """Return the shortest path that makes `a --> b` visible, or None if it is not.

    It starts at a node that is not adjacent to `b`, and enters `a` through parents of `b`.
    """
    a, symbol, b = edge.canonical()
    if symbol != "-->" or graph.kind not in ("mag", "pag"):
        return None
    around = {each.b: each.symbol for each in graph.incident(b)}
    queue, seen = deque[tuple[Edge, ...]]([()]), {a, b}
    while queue:
        rest = queue.popleft()
        for back in graph.incident(rest[0].a if rest else a):
            if back.mark_a is not Mark.ARROW or back.b in seen:
                continue
            if back.b not in around:
                return Path((back.mirrored(), *rest))
            if back.symbol == "<->" and around[back.b] == "<--":
                seen.add(back.b)
                queue.append((back.mirrored(), *rest))
    return None
