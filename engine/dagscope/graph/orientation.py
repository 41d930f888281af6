"""A graph whose marks are being decided, with a record of what decided each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dagscope.graph.bits import closure, members
from dagscope.graph.edge import Edge, Mark


@dataclass(frozen=True)
class Step:
    """The mark at `at`, on its edge to `other`, was set by `rule` because of the `path`."""

    other: str
    at: str
    mark: Mark
    rule: str
    path: tuple[str, ...]


class Orientation:
    """Starts with a circle at both ends of each edge. Nodes are indices, and sets are bit masks.

    `heads[v]`, `tails[v]` and `circles[v]` hold the neighbours whose edge has that mark at `v`;
    `far_heads[v]`, `far_tails[v]` and `far_circles[v]` those that have it at their own end.
    A mark is set once. One that contradicts an earlier mark, or would close a directed cycle,
    goes to `conflicts` instead of `steps`. Marks known to be `acyclic` spare the search for one.
    """

    def __init__(
        self, nodes: Sequence[str], adjacent: Sequence[int], acyclic: bool = False
    ) -> None:
        self.nodes, self.adjacent, self._acyclic = nodes, list(adjacent), acyclic
        self.circles, self.far_circles = list(adjacent), list(adjacent)
        self.heads, self.far_heads, self.tails, self.far_tails, self.children = (
            [0] * len(nodes) for _ in range(5)
        )
        self.steps: list[Step] = []
        self.conflicts: dict[tuple[int, int], Step] = {}

    def mark(self, other: int, at: int) -> Mark:
        if self.circles[at] >> other & 1:
            return Mark.CIRCLE
        return Mark.ARROW if self.heads[at] >> other & 1 else Mark.TAIL

    def parents(self, node: int) -> int:
        return self.heads[node] & self.far_tails[node]

    def set(self, other: int, at: int, mark: Mark, rule: str, path: Iterable[int]) -> None:
        """Put `mark` at the `at` end of the edge between `other` and `at`."""
        if (self.heads if mark is Mark.ARROW else self.tails)[at] >> other & 1:
            return
        current, names = self.mark(other, at), self.nodes
        step = Step(names[other], names[at], mark, rule, tuple(names[node] for node in path))
        cause, effect = (other, at) if mark is Mark.ARROW else (at, other)
        directs = self.mark(at, other) not in (mark, Mark.CIRCLE)
        if current is not Mark.CIRCLE or (
            directs and not self._acyclic and closure(self.children, 1 << effect) >> cause & 1
        ):
            self.conflicts.setdefault((other, at), step)
            return
        near, far = (
            (self.heads, self.far_heads) if mark is Mark.ARROW else (self.tails, self.far_tails)
        )
        self.circles[at] ^= 1 << other
        self.far_circles[other] ^= 1 << at
        near[at] |= 1 << other
        far[other] |= 1 << at
        if directs:
            self.children[cause] |= 1 << effect
        self.steps.append(step)

    def edges(self) -> list[Edge]:
        return [
            Edge.between(self.nodes[a], self.mark(b, a), self.mark(a, b), self.nodes[b])
            for b, around in enumerate(self.adjacent)
            for a in members(around & ((1 << b) - 1))
        ]
