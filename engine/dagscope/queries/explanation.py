"""Why an edge or a mark of a derived view is there, in terms of the drawing."""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from operator import or_

from dagscope.errors import QueryError
from dagscope.graph.bits import BitGraph
from dagscope.graph.classes import orient_pag, rules_for
from dagscope.graph.edge import Edge, Mark, Path, Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.member import as_drawn, joining
from dagscope.graph.orientation import Step
from dagscope.graph.reach import descent, reach
from dagscope.graph.reasons import chain_of, chain_sentence, step_pairs
from dagscope.prose import listed
from dagscope.queries.readings import edge_reading, mark_reading, read_toward
from dagscope.queries.separators import minimal_separators
from dagscope.queries.views import derive


def explain_edge(
    graph: Graph, view: str, edge: Edge, at: str | None = None, number: int = 0
) -> Statement:
    """Say why `edge` is in a view of `graph`, and what it means; with `at`, its mark at that node.

    The sentence about a whole edge starts with the edge. The witness is part of `graph`.
    """
    shown, edge = derive(graph, view, number).graph, Edge(*edge).canonical()
    if edge not in shown.edges:
        raise QueryError(f"This view has no edge {edge}.")
    if at is not None:
        read_toward(edge, at)
        if explain_mark := _MARKS.get(view):
            return explain_mark(graph, shown, edge, at)
    return _EDGES[view](graph, shown, edge)


def explain_gap(graph: Graph, view: str, a: str, b: str, number: int = 0) -> Statement:
    """Say why no edge joins `a` and `b` in a view of `graph`."""
    shown = derive(graph, view, number).graph
    for name in (a, b):
        if name in graph.index and name not in shown.index:
            role = "hidden" if name in graph.latent else "selected"
            raise QueryError(f"{name} is {role}, so this view leaves it out.")
    shown.require((a, b))
    if a == b:
        raise QueryError(f"Name two different variables, not {a} twice.")
    if shown.edges_between(a, b):
        raise QueryError(f"{a} and {b} are joined in this view.")
    ends = Witness.of(name for name in (a, b) if name in graph.index)
    if view == "intervention" and (cut := graph.edges_between(a, b)):
        return Statement(
            f"The intervention cuts {listed(map(str, cut))}: what is set from outside no longer "
            "responds to its causes.",
            Witness.of(edges=cut),
        )
    if view == "moral":
        return Statement(f"{a} and {b} are independent given all the other variables.", ends)
    if view == "cpdag":
        shown = shown.replace(latent=(), selected=())
    given = next(minimal_separators(shown, a, b), None) if {a, b} <= {*shown.observed} else None
    if given is None:
        return Statement(
            f"Neither of {a} and {b} affects the other directly. Still, no measured variables "
            "can make them independent.",
            ends,
        )
    condition = f" given {listed(given)}" if given else ""
    return Statement(
        f"{a} and {b} have no edge because they are independent{condition}.",
        ends | Witness.of(given),
    )


def _said(*parts: Statement | str) -> Statement:
    witness = Witness()
    for part in parts:
        if isinstance(part, Statement):
            witness |= part.witness
    return Statement(" ".join(filter(None, map(str, parts))), witness)


def _as_drawn(graph: Graph, path: Path | None) -> Path:
    assert path is not None  # Each edge of a view has its path.
    return as_drawn(graph, path)


def _drawn(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    return _said(f"{edge}:", edge_reading(graph, edge))


def _drawn_mark(graph: Graph, shown: Graph, edge: Edge, at: str) -> Statement:
    if graph.kind not in ("mag", "pag"):
        return _drawn(graph, shown, edge)
    return Statement(mark_reading(graph, edge, at), Witness.of([at], [edge]))


def _kept(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    return _said(f"{edge} is in your drawing.", edge_reading(shown, edge))


def _admg(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    if edge in graph.edges:
        return _kept(graph, shown, edge)
    bits = graph.bits
    a, b, hidden = bits.mask([edge.a]), bits.mask([edge.b]), graph.latent_mask
    if edge.symbol == "-->":
        path = _as_drawn(graph, descent(bits, a, b, hidden | b))
        meaning = "The effect is direct only in that nothing measured lies on the way."
    else:
        search = reach(bits.without_arrows(a, bits.everything), a, 0, hidden)
        path = _as_drawn(graph, search.path_to(b, by_head=True))
        meaning = edge_reading(shown, edge).sentence
    return Statement(f"{edge} stands for {path}. {meaning}", path.witness)


def _link(graph: Graph, edge: Edge) -> Statement:
    """Say why nothing measured separates the two ends of an edge."""
    if drawn := graph.edges_between(edge.a, edge.b):
        same = edge in graph.edges
        sentence = (
            "is in your drawing"
            if same
            else f"comes from {listed(str(e.canonical()) for e in drawn)}"
        )
        return Statement(f"{edge} {sentence}.", Witness.of(edges=[edge] if same else drawn))
    return _said(f"{edge} is not in your drawing.", _inseparable(graph, graph.bits, edge))


def _inseparable(graph: Graph, bits: BitGraph, edge: Edge) -> Statement:
    """Give an inducing path in `bits`, and what opens it. One that is always open comes first."""
    a, b, hidden = bits.mask([edge.a]), bits.mask([edge.b]), graph.latent_mask
    selection = graph.bits.anterior(graph.selected_mask)
    above = graph.bits.anterior(a | b) | selection
    # A walk passes a hidden collider by a detour to the measured effect that opens it.
    walk = reach(bits, a, selection & ~hidden, hidden, above, b).path_to(b)
    walk = walk or reach(bits, a, ~hidden, hidden, above, b).path_to(b)
    if walk is None:
        sentence = "It comes of marks that contradict each other, so it has no path behind it."
        return Statement(sentence, Witness.of((edge.a, edge.b)))
    path, colliders = as_drawn(graph, _without_detours(walk)), bits.mask(walk.colliders)
    chosen = bits.names(colliders & ~selection)
    selected = bits.names(graph.bits.descendants(colliders) & graph.selected_mask)
    acts = [
        f"{act} {listed(names, most=4)}"
        for act, names in (("adjusting for", chosen), ("selecting on", selected))
        if names
    ]
    reason = f"{' while '.join(acts)} opens {path}" if acts else f"nothing measured blocks {path}"
    if chosen:
        reason += f", and leaving {'it' if len(chosen) == 1 else 'one'} out opens another path"
    return Statement(
        f"No measured variables can separate the two: {reason}.",
        as_drawn(graph, walk).witness | Witness.of(selected),
    )


def _without_detours(walk: Path) -> Path:
    edges: list[Edge] = []
    for edge in walk.edges:
        starts = [each.a for each in edges]
        edges[starts.index(edge.a) if edge.a in starts else len(edges) :] = [edge]
    return Path(tuple(edges))


def _ancestral(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    reading = edge_reading(shown, edge, bool(graph.selected))
    proof = [_link(graph, each).witness for each in reading.witness.edges]  # Why it is visible.
    meaning = Statement(reading.sentence, reduce(or_, proof))
    return _said(_link(graph, edge), f"In {KINDS[shown.kind].noun} it means:", meaning)


def _in_drawing(graph: Graph, at: str, other: str) -> Statement:
    """Say whether `at` leads to `other`, or to selection, in the drawing."""
    bits = graph.bits
    source, forward = bits.mask([at]), bits.forward_only(lines=graph.kind != "cpdag")
    if graph.kind in ("pag", "cpdag"):
        return Statement("", joining(graph, [(at, other)]) | Witness.of([at]))
    for targets in (bits.mask([other]), graph.selected_mask):
        if path := reach(forward, source, 0, -1, stop_at=targets).path_to(targets):
            return Statement(f"Your drawing has {path}.", path.witness)
    if lines := [edge for edge in graph.incident(at) if edge.symbol == "---"]:
        return Statement(f"Your drawing has {lines[0]}.", Witness.of(edges=lines[:1]))
    also = " or to selection" if graph.selected else ""
    return Statement(
        f"In your drawing, no chain of arrows leads from {at} to {other}{also}.",
        Witness.of((at, other)),
    )


def _mag_mark(graph: Graph, shown: Graph, edge: Edge, at: str) -> Statement:
    reading = mark_reading(shown, edge, at, bool(graph.selected))
    return _said(reading, _in_drawing(graph, at, read_toward(edge, at).a))


def _ruled(graph: Graph, steps: list[Step], other: str, at: str) -> Statement:
    """Give the rules behind a mark, and light the parts of the drawing that they look at."""
    chain = chain_of(steps, other, at)
    witness = Witness.of(name for step in chain for name in step.path)
    for a, b in {tuple(sorted(pair)) for step in chain for pair in step_pairs(step)}:
        witness |= _link(graph, Edge(a, "o-o", b)).witness
    return Statement(chain_sentence(chain), witness)


def _pag_mark(graph: Graph, shown: Graph, edge: Edge, at: str) -> Statement:
    end, reading = read_toward(edge, at), mark_reading(shown, edge, at, bool(graph.selected))
    if end.mark_b is Mark.CIRCLE:
        doubt = "Graphs with the very same independences disagree on it."
        return _said(reading, doubt, _in_drawing(graph, at, end.a))
    return _said(reading, _ruled(graph, orient_pag(graph).steps, end.a, at))


def _member_mark(graph: Graph, shown: Graph, edge: Edge, at: str) -> Statement:
    other, reading = read_toward(edge, at).a, mark_reading(shown, edge, at, bool(graph.selected))
    reason = _ruled(graph, orient_pag(graph).steps, other, at)
    if reason.sentence:
        return _said(reading, "All these MAGs agree on it.", reason)
    return _said(reading, Statement("The PAG has a circle here.", _link(graph, edge).witness))


def _cpdag(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    opening = Statement(f"{edge}:", joining(graph, [(edge.a, edge.b)]))
    rules = rules_for(graph.bits)
    rules.complete_cpdag()
    steps = [step for step in rules.marks.steps if step.rule != "nothing hidden"]
    reason = _ruled(graph, steps, edge.a, edge.b)
    return _said(opening, edge_reading(shown, edge).sentence, reason)


def _ipg(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    if edge.symbol == "-->":
        meaning = f"{edge.a} causes {edge.b}, directly or not."
        return _said(_link(graph, edge), meaning, "No hidden cause acts directly on both.")
    meaning = "One may still cause the other."
    if edge in graph.edges:
        return _said(_link(graph, edge), "Something hidden links them.", meaning)
    entering = graph.bits.without_arrows(graph.bits.mask((edge.a, edge.b)), graph.bits.everything)
    return _said(f"{edge} marks confounding.", _inseparable(graph, entering, edge), meaning)


def _poipg(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    return _said(_link(graph, edge), edge_reading(shown, edge).sentence)


def _poipg_mark(graph: Graph, shown: Graph, edge: Edge, at: str) -> Statement:
    end, pag = read_toward(edge, at), derive(graph, "pag").graph
    if end.mark_b is Mark.CIRCLE and end not in pag.edges_between(end.a, at):
        return Statement(
            f"The circle at {at} is a tail in the PAG: {at} does cause {end.a}. But they may "
            "share a hidden cause too, which an IPG shows as an arrowhead.",
            _link(graph, edge).witness,
        )
    return _pag_mark(graph, pag, pag.edges_between(edge.a, edge.b)[0], at)


def _moral(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    reading = edge_reading(shown, edge).sentence
    if graph.edges_between(edge.a, edge.b):
        return _said(_link(graph, edge), reading)
    bits = graph.bits
    a, b = bits.mask([edge.a]), bits.mask([edge.b])
    if graph.kind == "chain":
        firsts, lasts = bits.children[bits.index[edge.a]], bits.children[bits.index[edge.b]]
        lines = bits.without_arrows(bits.everything, bits.everything)
        within = None if firsts & lasts else reach(lines, firsts, 0, -1).path_to(lasts)
        inner = within.nodes if within else bits.names(firsts & lasts)[:1]
        steps = pairwise((edge.a, *inner, edge.b))
        path = Path(tuple(graph.edges_between(*pair)[0] for pair in steps))
    else:
        path = _as_drawn(graph, reach(bits, a, -1, 0, stop_at=b).path_to(b))
    return Statement(
        f"{edge} is not in your drawing. Holding {listed(path.nodes[1:-1], most=4)} fixed opens "
        f"{path}. It does not say that one causes the other.",
        path.witness,
    )


def _canonical(graph: Graph, shown: Graph, edge: Edge) -> Statement:
    new = next((name for name in (edge.a, edge.b) if name not in graph.index), None)
    if new is None:
        return _said(_link(graph, edge), edge_reading(shown, edge).sentence)
    a, b = (each.b for each in shown.incident(new))
    drawn = [each for each in graph.edges_between(a, b) if each.symbol == "<->"]
    source = (drawn or graph.edges_between(a, b))[0]
    part = "a hidden cause of both" if new in shown.latent else "a selected effect of both"
    return Statement(
        f"{edge} spells out {source}: {new} stands for {part}.", Witness.of(edges=[source])
    )


_EDGES: Mapping[str, Callable[[Graph, Graph, Edge], Statement]] = {
    "drawn": _drawn,
    "admg": _admg,
    "mag": _ancestral,
    "pag": _ancestral,
    "members": _ancestral,
    "cpdag": _cpdag,
    "ipg": _ipg,
    "poipg": _poipg,
    "moral": _moral,
    "canonical": _canonical,
    "intervention": _kept,
}
_MARKS: Mapping[str, Callable[[Graph, Graph, Edge, str], Statement]] = {
    "drawn": _drawn_mark,
    "mag": _mag_mark,
    "pag": _pag_mark,
    "members": _member_mark,
    "poipg": _poipg_mark,
}
