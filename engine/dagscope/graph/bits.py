"""A graph as bit masks: bit `i` of a set of nodes stands for `nodes[i]`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dagscope.graph.edge import Edge


def members(mask: int) -> Iterator[int]:
    """Yield the nodes of a set, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def step(table: Sequence[int] | Mapping[int, int], mask: int) -> int:
    """Return the union of `table[node]` over the nodes of a set."""
    found = 0
    while mask:
        node = mask.bit_length() - 1
        found |= table[node]
        mask ^= 1 << node
    return found


def closure(table: Sequence[int], mask: int, within: int = -1) -> int:
    """Return the set with all that repeated steps through `table` add, staying `within`."""
    fresh = mask
    while fresh := step(table, fresh) & within & ~mask:
        mask |= fresh
    return mask


def components(table: Sequence[int], meeting: int = -1, within: int = -1) -> Iterator[int]:
    """Yield the sets, single nodes too, that the symmetric edges of `table` hold together.

    Only edges `within` that set count, and only the sets with a node of `meeting` are yielded.
    """
    meeting &= within & (1 << len(table)) - 1
    while meeting:
        yield (component := closure(table, meeting & -meeting, within))
        meeting &= ~component


@dataclass(frozen=True, eq=False)
class BitGraph:
    """For each node, the sets joined to it by `<--`, `-->`, `<->` and `---`."""

    nodes: Sequence[str]
    index: Mapping[str, int]
    parents: Sequence[int]
    children: Sequence[int]
    siblings: Sequence[int]
    neighbours: Sequence[int]

    @staticmethod
    def of(nodes: Sequence[str], index: Mapping[str, int], edges: Iterable[Edge]) -> "BitGraph":
        parents, children, siblings, neighbours = ([0] * len(nodes) for _ in range(4))
        for first, symbol, second in edges:
            a, b = index[first], index[second]
            if symbol == "-->":
                children[a] |= 1 << b
                parents[b] |= 1 << a
            else:
                table = siblings if symbol == "<->" else neighbours
                table[a] |= 1 << b
                table[b] |= 1 << a
        return BitGraph(nodes, index, parents, children, siblings, neighbours)

    @cached_property
    def everything(self) -> int:
        return (1 << len(self.nodes)) - 1

    def mask(self, names: Iterable[str]) -> int:
        found = 0
        for name in names:
            found |= 1 << self.index[name]
        return found

    def names(self, mask: int) -> tuple[str, ...]:
        return tuple(self.nodes[node] for node in members(mask))

    def adjacent(self, node: int) -> int:
        return (
            self.parents[node] | self.children[node] | self.siblings[node] | self.neighbours[node]
        )

    def ancestors(self, mask: int) -> int:
        """Return the set and every node with a directed path into it."""
        return step(self._sorted[1], mask)

    def descendants(self, mask: int) -> int:
        """Return the set and every node that a directed path from it reaches."""
        return closure(self.children, mask)

    def anterior(self, mask: int) -> int:
        """Return the set and every node that leads to it along `-->` and `---` edges."""
        backward = self._backward
        return closure(backward, mask) if backward else step(self._sorted[1], mask)

    def without_arrows(self, tails: int, heads: int) -> "BitGraph":
        """Return the graph less each directed edge from a node of `tails` to one of `heads`."""
        parents, children = list(self.parents), list(self.children)
        for node in members(tails):
            children[node] &= ~heads
        for node in members(heads):
            parents[node] &= ~tails
        return replace(self, parents=parents, children=children)

    def forward_only(self, lines: bool) -> "BitGraph":
        """Return a one-way graph: a search can follow only arrows, and `---` if `lines`."""
        nothing = [0] * len(self.nodes)
        neighbours = self.neighbours if lines else nothing
        return replace(self, parents=nothing, siblings=nothing, neighbours=neighbours)

    @property
    def order(self) -> Sequence[int]:
        """The nodes, each after its parents."""
        return self._sorted[0]

    @cached_property
    def _sorted(self) -> tuple[list[int], list[int]]:
        """The `order`, and each node with its ancestors."""
        above = [1 << node for node in range(len(self.nodes))]
        waiting = list(map(int.bit_count, self.parents))
        order = [node for node, count in enumerate(waiting) if not count]
        for node in order:
            for child in members(below) if (below := self.children[node]) else ():
                above[child] |= above[node]
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        return order, above

    @cached_property
    def _backward(self) -> Sequence[int]:
        if not any(self.neighbours):
            return ()
        return [up | level for up, level in zip(self.parents, self.neighbours, strict=True)]
