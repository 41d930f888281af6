"""Editing a drawing through its text, which shows neither positions nor notes and keeps both."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.errors import GraphError, LimitError, ParseError
from dagscope.formats import dagitty, dagitty_old
from dagscope.formats.draft import error_at
from dagscope.formats.project import Project
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph

_OF_THE_DATA = ("data", "search", "runs", "shown_run", "found")


def retyped(text: str, current: Drawing, original: Drawing) -> Drawing:
    """Return the drawing of `text`, with all that still applies of the two earlier drawings.

    `original` is the drawing before the typing began, so that what was deleted and typed again
    comes back whole. Raises `ParseError`, also for a cycle, at the last edge that is at fault.
    """
    try:
        draft = dagitty.read(text)
        draft.in_pixels |= len(draft.positions) < len(draft.nodes)
        order = current.graph.index
        draft.nodes = dict.fromkeys(sorted(draft.nodes, key=lambda n: order.get(n, len(order))))
        typed = draft.drawing()
    except (GraphError, LimitError) as error:
        raise _located(text, error) from error
    now, before = _carried(current, typed.graph), _carried(original, typed.graph)
    return placed(
        Drawing(
            typed.graph,
            {**now.positions, **before.positions, **typed.positions},
            typed.bends if typed.positions else {**now.bends, **before.bends},
            {**now.descriptions, **before.descriptions, **typed.descriptions},
            {**now.edge_notes, **before.edge_notes, **typed.edge_notes},
            tuple(dict.fromkeys((*original.notes, *typed.notes))),
        )
    )


def with_names_retyped(project: Project, known: Drawing, new_names: Mapping[str, str]) -> Project:
    """Return it with numbers and questions about the variables of `known` under their new names.

    Columns and searches stay as they are: to type over a name may also mean another variable.
    """
    rest = {name: part for name, part in vars(project).items() if name not in _OF_THE_DATA}
    after = replace(Project(**rest), drawing=known).renamed(new_names)
    return replace(after, **{name: getattr(project, name) for name in _OF_THE_DATA})


def _located(text: str, error: GraphError | LimitError) -> ParseError:
    offsets: Iterable[int] = ()
    if isinstance(error, GraphError) and not dagitty_old.matches(text):
        faulty = {Edge(*edge).canonical() for edge in error.edges}
        offsets = (
            arrow.offset
            for a, arrow, b, _ in dagitty.Parser(text).links
            if Edge(a, dagitty.ARROWS[arrow.text], b).canonical() in faulty
        )
    return error_at(text, max(offsets, default=0), str(error))


def _carried(drawing: Drawing, graph: Graph) -> Drawing:
    """Return `drawing` for `graph`, following renamed nodes and edges whose marks changed."""
    new_names, present = renames(drawing.graph, graph), set(graph.edges)

    def name(old: str) -> str:
        return new_names.get(old, old)

    def successor(edge: Edge) -> Edge:
        a, b = name(edge.a), name(edge.b)
        same = Edge(a, edge.symbol, b).canonical()
        if (
            same in present
            or a not in graph.index
            or len(drawing.graph.edges_between(*edge[::2])) > 1
        ):
            return same
        return next((each.canonical() for each in graph.edges_between(a, b)), same)

    moved = {edge: successor(edge) for edge in (*drawing.bends, *drawing.edge_notes)}
    return replace(
        drawing,
        positions={name(node): at for node, at in drawing.positions.items()},
        descriptions={name(node): text for node, text in drawing.descriptions.items()},
        bends={moved[e]: by if moved[e].a == name(e.a) else -by for e, by in drawing.bends.items()},
        edge_notes={moved[edge]: text for edge, text in drawing.edge_notes.items()},
    ).with_graph(graph)


def renames(old: Graph, new: Graph) -> Mapping[str, str]:
    """Pair each name that has gone with a new one that has the same edges, or is spelled alike."""
    gone = [name for name in old.nodes if name not in new.index]
    fresh = [name for name in new.nodes if name not in old.index]
    if not (gone and fresh):
        return {}

    def ties(graph: Graph, name: str, other: Graph) -> tuple[tuple[str, str], ...]:
        return tuple(sorted((s, b if b in other.index else "") for _, s, b in graph.incident(name)))

    candidates = defaultdict(list)
    for name in fresh:
        if any(b for _, b in ties(new, name, old)):
            candidates[ties(new, name, old)].append(name)
    pairs = {name: same.pop(0) for name in gone if (same := candidates[ties(old, name, new)])}
    if len(gone) == len(fresh) == 1 and SequenceMatcher(None, gone[0], fresh[0]).ratio() >= 0.5:
        return {gone[0]: fresh[0]}
    return pairs
