"""The paths between two sides, shortest first, each with the reason why it is open or blocked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import count

from dagscope.errors import LimitError
from dagscope.graph.bits import closure
from dagscope.graph.edge import Edge, Path, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.member import as_drawn
from dagscope.graph.reach import Reached, connect, reach
from dagscope.queries.chains import reading_of
from dagscope.queries.junctions import BLOCKING, Junction, Junctions, Part
from dagscope.queries.relatives import may_point_forward, possible_arrows
from dagscope.queries.separation import Sides, separates, sides

MAX_DEAD_ENDS = 30_000
_MOST_STOPS = 3


@dataclass(frozen=True)
class PathReport:
    """A path, judged. `nature` is "causal", "possibly causal", "biasing" or, along lines, "".

    `blockers` are the nodes that block it, and `openers` the colliders that it passes.
    """

    path: Path
    open: bool
    nature: str
    blockers: tuple[str, ...]
    openers: tuple[str, ...]
    reason: str
    witness: Witness

    @property
    def causal(self) -> bool:
        return self.nature.endswith("causal")

    @property
    def status(self) -> str:
        return "open" if self.open else "blocked"

    @property
    def label(self) -> str:
        backwards = self.nature == "biasing" and all(e.symbol == "<--" for e in self.path.edges)
        nature = "causal in reverse" if backwards else self.nature
        return ", ".join(filter(None, (self.status, nature)))

    @property
    def sentence(self) -> str:
        return f"{self.path} is {self.status}: {self.reason}."


def paths(
    graph: Graph,
    x: Names,
    y: Names,
    given: Names = (),
    only_open: bool = False,
    reading: str = "lwf",
) -> Iterator[PathReport]:
    """Yield the paths from `x` to `y` that meet neither side on the way, shortest first.

    In a PAG or CPDAG they are those of definite status: the marks say which nodes are colliders.
    Only there and in chain graphs can the search meet dead ends; after `MAX_DEAD_ENDS` in a row it
    raises `LimitError`. Elsewhere the delay is polynomial.
    """
    asked = sides(graph, x, y, given)
    junctions = Junctions(graph, asked.given, reading)
    if only_open and reading_of(graph, reading) and separates(graph, asked, reading):
        return iter(())
    found = _PathSearch(graph, asked, junctions, only_open)
    return (_report(graph, path, junctions) for path in found)


def judge(graph: Graph, path: Path, given: Names = (), reading: str = "lwf") -> PathReport:
    """Return whether `path` is open given `given` and the selected nodes, and why."""
    held = graph.bits.mask((*graph.require(given), *graph.selected))
    return _report(graph, path, Junctions(graph, held, reading))


def open_path(
    graph: Graph, x: Names, y: Names, given: Names = (), biasing: bool = False, reading: str = "lwf"
) -> Path | None:
    """Return a shortest open path in the graph's own edges; a non-causal one if `biasing`."""
    asked = sides(graph, x, y, given)
    junctions = Junctions(graph, asked.given, reading)
    if separates(graph, asked, reading):
        return None
    if graph.kind != "chain" and not biasing:  # Linear time, and nearly always enough.
        path = member_path(graph, asked)
        if path and not any(stop.part in BLOCKING for stop in junctions.along(path)):
            return path
    return next(iter(_PathSearch(graph, asked, junctions, True, biasing)), None)


def member_path(graph: Graph, asked: Sides) -> Path | None:
    """Return a shortest path that is open in `graph.bits`, with the marks that `graph` shows."""
    path = connect(graph.bits, *asked).path_to(asked.y)
    return path and as_drawn(graph, path)


def _forced_colliders(graph: Graph) -> int:
    """Return the colliders of `graph.bits` that the marks deny. Only an illegal graph has any."""
    bits, found = graph.bits, 0
    for node, name in enumerate(graph.nodes if graph.kind in ("pag", "cpdag") else ()):
        into = bits.parents[node] | bits.siblings[node]
        for other in (graph.index[e.b] for e in graph.incident(name) if e.symbol[0] != "<"):
            if into >> other & 1 and into & ~bits.adjacent(other) & ~(1 << other):
                found |= 1 << node
    return found


class _PathSearch:
    """Best-first search over the beginnings of paths, by the length of their shortest ending.

    That length comes from one reachability search back from `y`, which avoids the nodes used.
    """

    def __init__(
        self,
        graph: Graph,
        asked: Sides,
        junctions: Junctions,
        only_open: bool,
        biasing: bool = False,
    ) -> None:
        self._graph, self._asked, self._junctions, self._biasing = graph, asked, junctions, biasing
        self._barred = BLOCKING if only_open else (Part.UNDECIDED,)
        bits = graph.bits
        self._colliders = self._noncolliders = self._region = -1
        if only_open:
            self._colliders = bits.anterior(asked.given | _forced_colliders(graph))
            self._noncolliders = ~asked.given
            self._region = self._colliders | bits.anterior(asked.x | asked.y)
        if graph.kind == "chain":  # What a node on a line lets through, only its junction can say.
            self._noncolliders |= sum(1 << v for v, lines in enumerate(bits.neighbours) if lines)

    def __iter__(self) -> Iterator[Path]:
        graph, (x, y, _) = self._graph, self._asked
        turn, dead_ends = count(), 0
        waiting: list[tuple[int, int, int, str, tuple[Edge, ...], int]] = [
            (0, 0, next(turn), name, (), x) for name in graph.bits.names(x)
        ]
        while waiting:
            length, _, _, name, edges, used = heappop(waiting)
            if used & y:
                dead_ends = 0
                yield Path(edges)
                continue
            if (dead_ends := dead_ends + 1) > MAX_DEAD_ENDS:
                raise LimitError(
                    f"The search for longer paths stopped after {MAX_DEAD_ENDS:,} dead ends."
                )
            longer = [(*edges, edge) for edge in graph.incident(name) if self._free(edge, used)]
            longer = [each for each in longer if self._may_go_on(each)]
            back = self._back(used) if len(longer) > 1 else None
            for each in longer:
                end = each[-1].b
                rest = self._rest(each[-1], back) if back else max(length - len(each), 0)
                if rest is not None:
                    entry = (end, each, used | 1 << graph.index[end])
                    heappush(waiting, (len(each) + rest, -len(each), next(turn), *entry))

    def _free(self, edge: Edge, used: int) -> bool:
        return bool((self._region & ~used) >> self._graph.index[edge.b] & 1)

    def _may_go_on(self, edges: tuple[Edge, ...]) -> bool:
        size, end = len(edges), 1 << self._graph.index[edges[-1].b]
        if size > 1 and self._junctions.at(edges, size - 1).part in self._barred:
            return False
        if end & self._asked.y and self._junctions.at(edges, size).part in self._barred:
            return False
        if self._biasing and all(may_point_forward(self._graph, edge) for edge in edges):
            return bool(end & self._before_a_turn & ~self._asked.y)
        return True

    @cached_property
    def _before_a_turn(self) -> int:
        """The nodes from which a path that is causal so far could still turn biasing."""
        graph = self._graph
        turns = self._back(self._asked.x).by_head & self._colliders
        if graph.kind != "cpdag":
            turns |= sum(1 << v for v, lines in enumerate(graph.bits.neighbours) if lines)
        return closure(possible_arrows(graph).parents, turns)

    def _back(self, used: int) -> Reached:
        within = self._region & ~used
        return reach(self._graph.bits, self._asked.y, self._colliders, self._noncolliders, within)

    def _rest(self, edge: Edge, back: Reached) -> int | None:
        """Return how many more edges lead from the end of `edge` to `y`, if any do."""
        bits = self._graph.bits
        before, node = bits.index[edge.a], bits.index[edge.b]
        if self._asked.y >> node & 1:
            return 0
        by_head = edge.symbol[2] == ">" or (
            self._graph.kind in ("pag", "cpdag") and bits.parents[node] >> before & 1
        )
        meeting_head = self._colliders if by_head else self._noncolliders
        for distance, (tails, heads) in enumerate(back.layers):
            if (tails & self._noncolliders | heads & meeting_head) >> node & 1:
                return distance
        return None


def _report(graph: Graph, path: Path, junctions: Junctions) -> PathReport:
    stops = junctions.along(path)
    blocking = [stop for stop in stops if stop.part in BLOCKING]
    decisive = blocking or stops
    clauses = [_clause(graph, stop) for stop in decisive[:_MOST_STOPS]]
    if len(decisive) > _MOST_STOPS:
        clauses.append(f"and {len(decisive) - _MOST_STOPS:,} more like that")
    witness = Witness.of(
        (name for stop in decisive for name in (stop.node, stop.by) if name),
        (*path.edges, *(edge for stop in decisive if stop.via for edge in stop.via.edges)),
    )
    return PathReport(
        path,
        not blocking,
        _nature(graph, path),
        tuple(stop.node for stop in blocking),
        tuple(stop.node for stop in stops if stop.part is Part.OPEN_COLLIDER),
        "; ".join(clauses) or _plainly_open(graph, path),
        witness,
    )


def _nature(graph: Graph, path: Path) -> str:
    if graph.kind == "undirected":
        return ""
    if all(edge.symbol == "-->" for edge in path.edges):
        return "causal"
    if graph.kind == "chain" and all(edge.symbol != "<--" for edge in path.edges):
        return ""  # Whether a line carries an effect is more than separation settles.
    forward = all(may_point_forward(graph, edge) for edge in path.edges)
    return "possibly causal" if forward else "biasing"


def _plainly_open(graph: Graph, path: Path) -> str:
    inner = path.nodes[1:-1]
    if not inner:
        return "there is nothing in between to block it"
    if graph.latent.issuperset(inner):
        return "only hidden variables lie on it, so it cannot be blocked"
    return f"{inner[0]} is not given" if len(inner) == 1 else "nothing on it is given"


def _clause(graph: Graph, stop: Junction) -> str:
    name = stop.node
    held = "selected" if (stop.by or name) in graph.selected else "given"
    match stop.part:
        case Part.GIVEN:
            return f"{name} is {held}"
        case Part.CLOSED_COLLIDER:
            known = "known " * (graph.kind in ("pag", "cpdag"))
            effects = any(edge.symbol == "-->" for edge in graph.incident(name))
            return f"the collider {name} is not given" + f", nor any {known}effect of it" * effects
        case Part.OPEN_COLLIDER if stop.via:
            return f"the collider {name} leads to {stop.by}, which is {held}"
        case Part.OPEN_COLLIDER:
            return f"the collider {name} is {held}"
        case Part.BYPASSED:
            return f"{stop.by} is not given, and carries dependence past {name}"
    return f"the marks leave undecided whether {name} is a collider"
