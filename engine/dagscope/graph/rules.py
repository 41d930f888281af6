"""Orientation rules: R0-R10 of Zhang (2008), "On the completeness of orientation rules for causal
discovery in the presence of latent confounders and selection bias", and Meek's (1995) for CPDAGs.

Nodes a, b, c, d are the paper's α, β, γ, θ. Where it asks for an uncovered path we search for
an uncovered walk: the soundness proofs hold for walks, and the search takes polynomial time.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from dagscope.graph.bits import members
from dagscope.graph.edge import Mark
from dagscope.graph.orientation import Orientation

Walk = tuple[int, ...]
IsCollider = Callable[[Walk], bool | None]
"""Is the last node but one a collider on this unshielded triple or discriminating path?

None means that the evidence is ambiguous; no rule then relies on that triple.
"""


class Rules:
    """Applies the rules to an `Orientation`. A MAG or a test answers `is_collider`."""

    def __init__(self, marks: Orientation, is_collider: IsCollider) -> None:
        self.marks, self.is_collider = marks, is_collider
        self.ambiguous: dict[tuple[int, int], int] = {}  # (a, b): the c of unsure a - b - c
        self._possible_ancestors: dict[int, int] = {}

    def complete_pag(self, selection: bool = True) -> None:
        """Apply R0-R10, or all but R5-R7 if selection bias is ruled out."""
        self.colliders()
        undirected = (self._r5, self._r6, self._r7) if selection else ()
        self._exhaust(
            (self._r1, self._r2, self._r3, self._r4), undirected, (self._r8, self._r9, self._r10)
        )

    def complete_cpdag(self) -> None:
        """Apply R0-R3 with nothing hidden, where an arrowhead implies a tail: Meek's rules.

        His fourth can apply only where knowledge has set marks beforehand.
        """
        with_knowledge = (self._meek4,) if self.marks.steps else ()
        self.colliders(nothing_hidden=True)
        self._exhaust((self._nothing_hidden, self._r1), (self._r2,), (self._r3,), with_knowledge)

    def colliders(self, nothing_hidden: bool = False) -> None:
        """R0: put arrowheads into each unshielded collider."""
        marks = self.marks
        for node in range(len(marks.nodes) if nothing_hidden else 0):
            self._nothing_hidden(node)
        for a, b, c in self.triples():
            verdict = self.is_collider((a, b, c))
            if verdict:
                marks.set(a, b, Mark.ARROW, "R0", (a, b, c))
                marks.set(c, b, Mark.ARROW, "R0", (c, b, a))
                if nothing_hidden:  # At once, or a later collider could make a ↔.
                    self._nothing_hidden(a)
                    self._nothing_hidden(c)
            elif verdict is None:
                self.ambiguous[a, b] = self.ambiguous.get((a, b), 0) | 1 << c
                self.ambiguous[c, b] = self.ambiguous.get((c, b), 0) | 1 << a

    def triples(self) -> Iterator[tuple[int, int, int]]:
        """Yield the unshielded triples that R0 asks about."""
        adjacent = self.marks.adjacent
        for b, around in enumerate(adjacent):
            for a in members(around):
                for c in members(around & ~adjacent[a] & ((1 << a) - 1)):
                    yield a, b, c

    def note_false_colliders(self) -> None:
        """Record a conflict wherever two arrowheads met although the evidence denies a collider."""
        marks = self.marks
        for b, heads in enumerate(marks.heads):
            for a in members(heads):
                for c in members(heads & self._beyond(a, b) & ((1 << a) - 1)):
                    if self.is_collider((a, b, c)) is False:
                        marks.set(c, b, Mark.TAIL, "R1", (a, b, c))

    def _exhaust(self, *groups: Sequence[Callable[[int], None]]) -> None:
        """Apply rules until none adds a mark; a group waits until the earlier ones are done."""
        marks, stage = self.marks, 0
        while stage < len(groups):
            before = len(marks.steps)
            for rule in groups[stage]:
                for node in range(len(marks.nodes)):
                    if marks.circles[node]:
                        rule(node)
            stage = stage + 1 if len(marks.steps) == before else 0

    def _beyond(self, a: int, b: int) -> int:
        """Return each c for which a - b - c is unshielded and not ambiguous."""
        adjacent = self.marks.adjacent
        return adjacent[b] & ~(adjacent[a] | 1 << a | self.ambiguous.get((a, b), 0))

    def _direct(self, cause: int, effect: int, rule: str, path: Walk) -> None:
        self.marks.set(effect, cause, Mark.TAIL, rule, path)
        self.marks.set(cause, effect, Mark.ARROW, rule, path)

    def _nothing_hidden(self, a: int) -> None:
        for b in members(self.marks.circles[a] & self.marks.far_heads[a]):
            self.marks.set(b, a, Mark.TAIL, "nothing hidden", (a, b))

    def _r1(self, start: int) -> None:
        """a *-> b o-* c, a and c apart: b -> c. A chain is followed at once, not a link a sweep."""
        marks, waiting = self.marks, [start]
        for b in waiting:
            for a in members(marks.heads[b] if marks.circles[b] else 0):
                for c in members(marks.circles[b] & self._beyond(a, b)):
                    before = marks.heads[c]
                    self._direct(b, c, "R1", (a, b, c))
                    if marks.heads[c] != before:
                        waiting.append(c)

    def _r2(self, c: int) -> None:
        """a -> b *-> c or a *-> b -> c, and a *-o c: a *-> c."""
        marks = self.marks
        for a in members(marks.circles[c]):
            between = marks.children[a] & marks.heads[c] | marks.far_heads[a] & marks.parents(c)
            if between:
                marks.set(a, c, Mark.ARROW, "R2", (a, next(members(between)), c))

    def _r3(self, b: int) -> None:
        """a *-> b <-* c, a *-o d o-* c, a and c apart, d *-o b: d *-> b."""
        marks = self.marks
        for d in members(marks.circles[b]):
            sides = marks.heads[b] & marks.circles[d]
            for a in members(sides):
                if others := sides & self._beyond(a, d):
                    marks.set(d, b, Mark.ARROW, "R3", (a, d, next(members(others)), b))
                    break

    def _meek4(self, b: int) -> None:
        """d -> c -> b, a adjacent to all three, d and b apart, and a - b: a -> b."""
        marks = self.marks
        for a in members(self._circle_edges(b)):
            for c in members(marks.parents(b) & marks.adjacent[a]):
                if above := marks.parents(c) & self._beyond(b, a):
                    self._direct(a, b, "Meek 4", (a, next(members(above)), c, b))
                    break

    def _r4(self, b: int) -> None:
        """A path d, ..., a, b, c that discriminates b, and b o-* c: b -> c or a <-> b <-> c."""
        marks = self.marks
        for c in members(marks.circles[b]):
            for path in self._discriminating_paths(b, c):
                verdict, a = self.is_collider(path), path[-3]
                if verdict:
                    for other, at in ((a, b), (c, b), (b, c)):
                        marks.set(other, at, Mark.ARROW, "R4", path)
                elif verdict is not None:
                    self._direct(b, c, "R4", path)
                if verdict is not None:
                    break

    def _discriminating_paths(self, b: int, c: int) -> Iterator[Walk]:
        marks, parents = self.marks, self.marks.parents(c)
        seen = marks.far_heads[b] & parents
        queue = deque[Walk]((a, b, c) for a in members(seen))
        seen |= 1 << b | 1 << c
        while queue:
            path = queue.popleft()
            into = marks.heads[path[0]] & ~seen
            for d in members(into & ~marks.adjacent[c]):
                yield (d, *path)
            colliders = into & marks.far_heads[path[0]] & parents
            seen |= colliders
            queue.extend((d, *path) for d in members(colliders))

    def _uncovered_walks(self, a: int, b: int, onward: Callable[[int], int]) -> Iterator[Walk]:
        """Yield a shortest uncovered walk a, b, ... for each edge on which one can end."""
        queue, entered = deque[Walk]([(a, b)]), {a: 1 << b}
        while queue:
            yield (walk := queue.popleft())
            before, last = walk[-2:]
            fresh = onward(last) & self._beyond(before, last) & ~(entered.get(last, 0) | 1 << a)
            entered[last] = entered.get(last, 0) | fresh
            queue.extend((*walk, node) for node in members(fresh))

    def _circle_edges(self, node: int) -> int:
        return self.marks.circles[node] & self.marks.far_circles[node]

    def _possible_children(self, node: int) -> int:
        marks = self.marks
        return marks.adjacent[node] & ~(marks.heads[node] | marks.far_tails[node])

    def _toward(self, c: int) -> Callable[[int], int]:
        """Return `_possible_children`, less the nodes from which nothing may lead on to c."""
        marks = self.marks
        if c not in self._possible_ancestors:  # Later marks only shrink the set, so it may be kept.
            found = fresh = 1 << c
            while fresh:
                node = fresh.bit_length() - 1
                parents = marks.adjacent[node] & ~(marks.far_heads[node] | marks.tails[node])
                fresh, found = (fresh ^ 1 << node) | parents & ~found, found | parents
            self._possible_ancestors[c] = found
        above = self._possible_ancestors[c]
        return lambda node: self._possible_children(node) & above

    @cached_property
    def _knot(self) -> int:
        """The nodes that may lie on an uncovered cycle of circle edges, now or later: those left
        when nodes with no uncovered triple are peeled off."""
        knot = waiting = (1 << len(self.marks.nodes)) - 1
        while waiting:
            node = waiting.bit_length() - 1
            waiting ^= 1 << node
            around = self._circle_edges(node) & knot
            if not any(around & self._beyond(other, node) for other in members(around)):
                knot, waiting = knot ^ 1 << node, waiting | around
        return knot

    def _r5(self, a: int) -> None:
        """a o-o b on an uncovered cycle of circle edges: all of the cycle is undirected."""
        marks, knot = self.marks, self._knot

        def onward(node: int) -> int:
            return self._circle_edges(node) & knot

        for c in members(onward(a) if knot >> a & 1 else 0):
            if not (ends := onward(a) & self._beyond(c, a)):
                continue
            for walk in self._uncovered_walks(a, c, onward):
                if ends >> walk[-1] & 1 and self._beyond(walk[-2], walk[-1]) >> a & 1:
                    for u, v in pairwise((*walk, a)):
                        marks.set(u, v, Mark.TAIL, "R5", (*walk, a))
                        marks.set(v, u, Mark.TAIL, "R5", (*walk, a))
                    return

    def _r6(self, b: int) -> None:
        """a --- b o-* c: b --* c."""
        marks = self.marks
        if lines := marks.tails[b] & marks.far_tails[b]:
            for c in members(marks.circles[b]):
                marks.set(c, b, Mark.TAIL, "R6", (next(members(lines)), b, c))

    def _r7(self, b: int) -> None:
        """a --o b o-* c, a and c apart: b --* c."""
        marks = self.marks
        for a in members(marks.circles[b] & marks.far_tails[b]):
            for c in members(marks.circles[b] & self._beyond(a, b)):
                marks.set(c, b, Mark.TAIL, "R7", (a, b, c))

    def _half_directed(self, a: int) -> Iterator[int]:
        return members(self.marks.circles[a] & self.marks.far_heads[a])

    def _r8(self, a: int) -> None:
        """a -> b -> c or a --o b -> c, and a o-> c: a -> c."""
        marks = self.marks
        for c in self._half_directed(a):
            if between := marks.tails[a] & ~marks.far_tails[a] & marks.parents(c):
                marks.set(c, a, Mark.TAIL, "R8", (a, next(members(between)), c))

    def _r9(self, a: int) -> None:
        """a o-> c, and an uncovered possibly directed a, b, ..., c with b and c apart: a -> c."""
        for c in self._half_directed(a):
            if not (starts := self._possible_children(a) & self._beyond(c, a)):
                continue
            onward = self._toward(c)
            walks = (
                walk
                for b in members(starts & onward(a))
                for walk in self._uncovered_walks(a, b, onward)
            )
            if found := next((walk for walk in walks if walk[-1] == c), None):
                self.marks.set(c, a, Mark.TAIL, "R9", found)

    def _r10(self, a: int) -> None:
        """a o-> c, b -> c <- d, and uncovered possibly directed paths from a to b and to d
        whose second nodes are apart: a -> c."""
        for c in self._half_directed(a):
            if self.marks.parents(c).bit_count() > 1 and (fork := self._fork(a, c)):
                self.marks.set(c, a, Mark.TAIL, "R10", fork)

    def _fork(self, a: int, c: int) -> Walk | None:
        """Return the loop from a to c and back that R10 asks for, if there is one."""
        onward, parents = self._toward(c), self.marks.parents(c)
        starts = onward(a) & ~(1 << c)

        def way(b: int) -> Walk | None:
            walks = self._uncovered_walks(a, b, onward)
            return next((walk for walk in walks if parents >> walk[-1] & 1), None)

        for b in members(starts):
            partners = starts & self._beyond(b, a) if starts >> b & 1 else 0
            if partners and (one := way(b)):
                for d in members(partners):
                    if other := way(d):
                        return (*one, c, *reversed(other))
                starts &= ~partners
            starts &= ~(1 << b)
        return None
