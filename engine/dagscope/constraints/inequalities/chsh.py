"""The inequality of Clauser, Horne, Shimony and Holt (1969), wherever a graph has two wings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import ClassVar

from dagscope.constraints.constraint import Constraint, Gap, Scope
from dagscope.constraints.inequalities.margins import confounded, explicit, links, projections
from dagscope.constraints.inequalities.notation import (
    LEFT_BAR,
    PLUS,
    RIGHT_BAR,
    among,
    at_most,
    conditional,
    primed,
)
from dagscope.constraints.maths import TIMES, Maths, sign
from dagscope.graph.bits import BitGraph, closure, members, step
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph
from dagscope.graph.reach import connect, reach
from dagscope.queries.shrinking import shrunk

_EFFORT = 15_000  # The ancestors of all the candidates tried: about a tenth of a second.
_Wings = tuple[int, int, int, int]  # The sets {s}, {t}, {x} and {y}.


@dataclass(frozen=True)
class Chsh(Constraint):
    """`x` answers to the setting `s`, and `y` to `t`."""

    assumes: ClassVar[str] = "discrete"
    s: str
    t: str
    x: str
    y: str
    given: tuple[str, ...]
    graph: Graph = field(compare=False, repr=False)

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.s, self.t, self.x, self.y, *self.given)

    @property
    def formula(self) -> Maths:
        product_of_both = [TIMES.join(primed((self.x, self.y)))]
        *added, taken = (
            conditional("E", product_of_both, primed([self.s], s) + primed([self.t], t) + given)
            for given in [primed(self.given)]
            for s, t in product((0, 1), repeat=2)
        )
        return at_most([LEFT_BAR + PLUS.join(added) + sign("−") + taken + RIGHT_BAR], 2)

    @property
    def sentence(self) -> str:
        return among(
            self.given,
            f"{self.x} answers to {self.s} and {self.y} to {self.t}, and what they share is "
            "unrelated to both settings. So the aim of agreeing under three pairs of settings, "
            "and differing under the fourth, is met three times in four at most.",
        )

    @property
    def label(self) -> str:
        given = f" | {', '.join(self.given)}" * bool(self.given)
        return f"{self.x} by {self.s}, {self.y} by {self.t}{given}"

    @property
    def witness(self) -> Witness:
        return links(self.graph, self.variables[:4], self.given)

    @property
    def suspects(self) -> Iterable[tuple[str, str]]:
        return (self.s, self.y), (self.t, self.x), (self.x, self.y)

    def implied_by(self, graph: Graph) -> bool:
        dag = explicit(graph)
        s, t, x, y = (dag.mask([name]) for name in self.variables[:4])
        return _local(dag, (s, t, x, y), dag.mask([*self.given, *graph.selected]))


def listed_chsh(graph: Graph, scope: Scope) -> Iterator[Chsh | Gap]:
    if not confounded(graph):
        return
    bits, found, spent = projections(graph)[0], [], 0
    for names, district in _candidates(graph, scope):
        s, t, x, y = names
        cost = (bits.ancestors(bits.mask(names)) | district).bit_count()
        spent += cost
        for bridge in _bridges(bits, bits.index[x], bits.index[y], district) if district else [0]:
            if (given := _given(graph, names, bits.names(bridge))) is not None:
                found.append(Chsh(s, t, x, y, given, graph))
                break
            if bridge and (spent := spent + cost) > _EFFORT:
                break
        if spent > _EFFORT:
            yield Gap("The search was cut short. Choose a variable to search around it.")
            break
    yield from sorted(found, key=lambda each: len(each.given))


def _candidates(graph: Graph, scope: Scope) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield s, t, x and y and, if it takes given colliders to join x and y, where to seek those.

    Otherwise, where a set separates two neighbours in s, x, y, t, the independences and the
    inequalities of nearer variables say more.
    """
    bits, near = projections(graph)
    wanted = bits.mask(name for name in scope.about if name in bits.index) or -1
    measured = bits.everything & ~bits.mask(graph.selected)
    for bridged, x in product((False, True), members(measured)):
        district = closure(bits.siblings, 1 << x) if bridged else 0
        partners = district & ~near[x] if bridged else near[x]
        for y in members(partners & measured & -(2 << x) & ~(bits.parents[x] | bits.children[x])):
            free = ~bits.descendants(1 << x | 1 << y)
            settings = near[x] & ~near[y] & free, near[y] & ~near[x] & free
            for s, t in product(*map(members, settings)):
                if (1 << s | 1 << t | 1 << x | 1 << y) & wanted:
                    within = district & (free | 1 << y) & ~(1 << s | 1 << t)
                    yield tuple(bits.nodes[node] for node in (s, t, x, y)), within


def _bridges(bits: BitGraph, x: int, y: int, within: int) -> Iterator[int]:
    """Yield the inner nodes of each path of ↔ from `x` to `y` that has no short cut."""
    waiting = [(x, 0, within)]
    while waiting:
        end, inner, free = waiting.pop()
        if bits.siblings[end] >> y & 1:
            yield inner
        else:
            further = free & ~bits.siblings[end]
            leading = free & step(bits.siblings, closure(bits.siblings, 1 << y, further))
            waiting += [(n, inner | 1 << n, further) for n in members(bits.siblings[end] & leading)]


def _given(graph: Graph, names: tuple[str, ...], bridge: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return a small set, with the `bridge`, given which the inequality holds, if there is any."""
    dag = explicit(graph)
    s, t, x, y = (dag.mask([name]) for name in names)
    selected, measured = dag.mask(graph.selected), dag.mask(graph.observed) & ~(s | t)
    needed = selected | dag.mask(bridge)
    given = selected | dag.ancestors(s | t | needed) & measured
    # Giving the measured causes of what is given never harms. So the earliest cause of an outcome
    # that still hears of the far setting must be given, in any set that will do.
    while not given & (x | y):
        leaks = _informed(dag, s, given | t, y) | _informed(dag, t, given | s, x)
        if not (leaks := leaks & measured):
            more = list(members(given & ~needed))
            kept = shrunk(more, lambda less: _local(dag, (s, t, x, y), needed | less))
            return dag.names((needed | kept) & ~selected)
        given |= dag.ancestors(1 << next(n for n in dag.order if leaks >> n & 1)) & measured
    return None


def _informed(dag: BitGraph, setting: int, given: int, outcome: int) -> int:
    """Return those of `outcome` and its causes that depend on `setting`."""
    above = dag.ancestors(outcome)
    region = above | dag.ancestors(setting | given)
    return reach(dag, setting, dag.ancestors(given), ~given, region).nodes & above & ~given


def _local(dag: BitGraph, wings: _Wings, given: int) -> bool:
    """Return whether all that is independent of the settings shields each wing from the other."""
    s, t, x, y = wings
    region = dag.ancestors(s | t | x | y | given)
    touched = reach(dag, s | t, dag.ancestors(given), ~given, region).nodes
    shield = given | region & ~(touched | s | t | x | y)
    return not (_connected(dag, x, t | y, shield | s) or _connected(dag, y, s | x, shield | t))


def _connected(dag: BitGraph, a: int, b: int, given: int) -> bool:
    return bool(connect(dag, a, b, given).nodes & b)
