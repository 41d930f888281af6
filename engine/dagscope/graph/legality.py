"""The rules that a valid `Graph` may still break while it is being drawn, or when data gave it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

from dagscope.errors import GraphError
from dagscope.graph.bits import members
from dagscope.graph.classes import DrawnRules, orient_pag
from dagscope.graph.edge import Edge, Mark, Statement, Witness
from dagscope.graph.graph import ROLES, Graph
from dagscope.graph.member import joining
from dagscope.graph.orientation import Orientation
from dagscope.graph.projections import inducing_path, to_mag
from dagscope.graph.reach import reach
from dagscope.graph.reasons import MARK_NAMES, step_pairs, step_sentence
from dagscope.graph.rules import Rules
from dagscope.prose import listed

MAX_FAULTS = 20


def faults(graph: Graph) -> tuple[Statement, ...]:
    """Return what keeps `graph` from being a true MAG, PAG or CPDAG, with the edges at fault.

    A legal graph has none. Past `MAX_FAULTS`, a last statement says that there are more.
    """
    if graph.kind not in ("mag", "pag", "cpdag"):
        return ()
    return _faults(graph.replace(**dict.fromkeys(ROLES, ())), graph.nodes)


@lru_cache(maxsize=4)
def _faults(graph: Graph, nodes: tuple[str, ...]) -> tuple[Statement, ...]:
    """`nodes` is part of the key, since equal graphs may number their nodes differently."""
    search = {"mag": _missing_edges, "pag": _pag_faults, "cpdag": _cpdag_faults}[graph.kind]
    found = list(islice(search(graph), MAX_FAULTS + 1))
    if len(found) > MAX_FAULTS:
        found[-1] = Statement(f"There are more faults than these {MAX_FAULTS}.")
    return tuple(found)


def _missing_edges(graph: Graph) -> Iterator[Statement]:
    """A MAG is maximal: each pair without an edge can be separated."""
    if not any(edge.symbol == "<->" for edge in graph.edges):
        return
    drawn = set(graph.edges)
    for edge in to_mag(graph).edges:
        if edge not in drawn and (path := inducing_path(graph, edge.a, edge.b)):
            yield Statement(
                f"{edge} is missing. No edge means that {edge.a} and {edge.b} can be separated, "
                f"but they cannot: adjusting for {listed(path.colliders)} opens {path}, and "
                "leaving one out opens another path.",
                path.witness | Witness.of((edge.a, edge.b)),
            )


def _pag_faults(graph: Graph) -> Iterator[Statement]:
    """A PAG is legal if it is the PAG of its own member. If not, the drawn colliders and the
    rules usually name the fault best."""
    if of_member := list(islice(_member_faults(graph), MAX_FAULTS + 1)):
        rules = _rules_from_drawing(graph)
        rules.complete_pag()
        yield from list(islice(_wrong_marks(graph, rules.marks), MAX_FAULTS + 1)) or of_member


def _member_faults(graph: Graph) -> Iterator[Statement]:
    try:
        mag = Graph(graph.nodes, graph.member_edges, "mag")
    except GraphError as error:
        pairs = [(a, b) for a, _, b in error.edges]
        yield Statement(f"No graph has this PAG. {error}", joining(graph, pairs))
        return
    if missing := faults(mag):
        for fault in missing:
            pairs = [(a, b) for a, _, b in fault.witness.edges]
            yield Statement(fault.sentence, joining(graph, pairs) | Witness(fault.witness.nodes))
        return
    yield from _wrong_marks(graph, orient_pag(mag))


def _cpdag_faults(graph: Graph) -> Iterator[Statement]:
    rules = _rules_from_drawing(graph)
    rules.complete_cpdag()
    if wrong := list(islice(_wrong_marks(graph, rules.marks), MAX_FAULTS + 1)):
        yield from wrong
    else:
        yield from _loops_of_lines(graph)


def _rules_from_drawing(graph: Graph) -> Rules:
    index = graph.index
    adjacent, into = [0] * len(index), [0] * len(index)
    for name, node in index.items():
        for _, symbol, other in graph.incident(name):
            adjacent[node] |= 1 << index[other]
            into[node] |= (symbol[0] == "<") << index[other]
    return DrawnRules(Orientation(graph.nodes, adjacent), into)


def _wrong_marks(graph: Graph, marks: Orientation) -> Iterator[Statement]:
    """Yield each edge that the rules, started from the drawn colliders, would mark otherwise."""
    index, reported = graph.index, set[Edge]()

    def drawn_mark(edge: Edge) -> Mark:
        return Mark.CIRCLE if graph.kind == "cpdag" and edge.symbol == "---" else edge.mark_b

    drawn = {(end.a, end.b): end for edge in graph.edges for end in (edge, edge.mirrored())}
    for step in (*marks.steps, *marks.conflicts.values()):
        end = drawn[step.other, step.at]
        if drawn_mark(end) is not step.mark and (edge := end.canonical()) not in reported:
            reported.add(edge)
            need = "an arrowhead" if step.mark is Mark.ARROW else "a tail"
            if graph.kind == "cpdag":
                toward = step.at if step.mark is Mark.ARROW else step.other
                claim = f"{edge} must point at {toward}, given the other edges."
            else:
                claim = f"{edge} needs {need} at {step.at}, given the other edges."
            yield Statement(f"{claim} {step_sentence(step)}", joining(graph, step_pairs(step)))
    for end in drawn.values():
        undecided = marks.mark(index[end.a], index[end.b]) is Mark.CIRCLE
        if undecided and drawn_mark(end) is not Mark.CIRCLE and end.canonical() not in reported:
            reported.add(edge := end.canonical())
            sentence = (
                f"{edge} says more than independences can reveal: it could point either way, "
                "so a CPDAG has a line there."
                if graph.kind == "cpdag"
                else f"{edge} says more than independences can reveal: nothing forces the "
                f"{MARK_NAMES[end.mark_b]} at {end.b}, so a PAG has a circle there."
            )
            yield Statement(sentence, Witness.of(edges=[edge]))


def _loops_of_lines(graph: Graph) -> Iterator[Statement]:
    """Yield a loop of four or more lines with no shortcut, for each knot of them."""
    member = graph.bits
    lines = Graph(graph.nodes, [e for e in graph.edges if e.symbol == "---"], "undirected").bits
    done = 0
    for b, around in enumerate(lines.neighbours):
        for a in members(around & member.parents[b] & ~done):
            if ends := around & member.parents[b] & ~(member.adjacent(a) | 1 << a):
                way = reach(lines, 1 << a, 0, ~(around | 1 << b), stop_at=ends).path_to(ends)
                if way is not None:
                    loop = (graph.nodes[b], *way.nodes)
                    done |= lines.mask(loop)
                    yield Statement(
                        f"The loop through {listed(loop)} has no shortcut. However its lines "
                        "are directed, they make a cycle or a collider that is not drawn.",
                        joining(graph, pairwise((*loop, loop[0]))),
                    )
                    break
