"""The chapters on what goes in: the graph, with what it leaves out, and the data."""

import re
from collections.abc import Iterator
from itertools import islice

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.figures import ROLE_TITLES
from dagscope.drawing.page import FigureOptions
from dagscope.drawing.picture import Emphasis
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.prose import counted, listed
from dagscope.queries.effect_question import causal_edges
from dagscope.queries.readings import edge_reading
from dagscope.queries.views import VIEWS, derive
from dagscope.report.analysis import Analysis
from dagscope.report.document import (
    MOST_ROWS,
    Block,
    Heading,
    Paragraph,
    bullets,
    figure,
    table,
)

_MOST_PROJECTED, _MOST_NAMED = 40, 30
_DIAGRAMS = ("dag", "admg")
_NO_EDGE = {
    "dag": "Neither of two variables without an arrow affects the other directly.",
    "admg": "Neither of two variables without an arrow affects the other directly.",
    "mag": "Two variables without an edge are independent, given some of the others.",
    "pag": "Two variables without an edge are independent, given some of the others.",
    "cpdag": "Neither of two variables without an edge affects the other directly, and no common "
    "cause is hidden.",
    "undirected": "Two variables without a line are independent, given all the others.",
    "chain": "Two variables without an edge are independent, given some of the others.",
}


def assumptions(analysis: Analysis) -> Iterator[Block]:
    drawing, graph = analysis.drawing, analysis.graph
    if not graph.nodes:
        yield Paragraph("No graph was drawn.")
        return
    kind = KINDS[graph.kind]
    hidden = f" ({len(graph.latent):,} hidden)" * bool(graph.latent)
    size = (
        f"{counted(len(graph.nodes), 'variable')}{hidden} and {counted(len(graph.edges), 'edge')}"
    )
    yield Paragraph(f"The graph is {kind.noun} of {size}. {kind.meaning}")
    emphasis = Emphasis(causal=causal_edges(graph, analysis.options.direct))
    yield figure(drawing, "The graph as drawn.", FigureOptions(legend=True, emphasis=emphasis))
    yield from _variables(drawing)
    yield from _edges(drawing)
    yield from _absent(graph)
    if drawing.notes:
        yield Heading("Notes")
        yield from bullets([note.text for note in drawing.notes])
    if graph.kind in _DIAGRAMS and 2 <= len(graph.observed) < len(graph.nodes) <= _MOST_PROJECTED:
        view = "mag" if graph.selected else "admg"
        derived = derive(graph, view)
        yield Heading("Among the measured variables")
        yield figure(
            Drawing(positions=drawing.positions, bends=drawing.bends).with_graph(derived.graph),
            f"The {VIEWS[view].title} of the graph. {VIEWS[view].meaning}",
            FigureOptions(emphasis=Emphasis(visible=derived.visible)),
        )


def _variables(drawing: Drawing) -> Iterator[Block]:
    roles = drawing.graph.roles
    rows = [
        (
            name,
            ", ".join(title for role, title in ROLE_TITLES.items() if name in roles[role]),
            drawing.descriptions.get(name, ""),
        )
        for name in drawing.graph.nodes
    ]
    rows.sort(key=lambda row: (not row[1], not row[2]))
    yield Heading("Variables")
    yield from table(("Variable", "Role", "Description"), rows, len(rows))


def _edges(drawing: Drawing) -> Iterator[Block]:
    graph, notes = drawing.graph, drawing.edge_notes
    if not graph.edges:
        return
    edges = sorted(graph.edges, key=lambda edge: not notes.get(edge))
    noted = sum(bool(notes.get(edge)) for edge in edges)
    yield Heading("What is assumed present")
    share = f"{noted:,} of {counted(len(edges), 'edge')}" if noted else "no edge"
    yield Paragraph(f"Evidence is noted for {share}.")
    plain = graph.kind in _DIAGRAMS  # There an arrow needs no reading.
    rows = (
        (
            str(edge),
            "" if plain and edge.symbol == "-->" else edge_reading(graph, edge).sentence,
            notes.get(edge, ""),
        )
        for edge in edges
    )
    yield from table(("Edge", "Meaning", "Evidence"), rows, len(edges))


def _absent(graph: Graph) -> Iterator[Block]:
    diagram = graph.kind in _DIAGRAMS
    linked = {
        frozenset((a, b)) for a, symbol, b in graph.edges if not (diagram and symbol == "<->")
    }
    size = len(graph.nodes)
    pairs = size * (size - 1) // 2 - len(linked)
    yield Heading("What is assumed absent")
    words = [f"{_NO_EDGE[graph.kind]} That is assumed of {counted(pairs, 'pair')}."] * bool(pairs)
    if diagram:
        words.append("No two variables share a cause, except as drawn.")
        words.append(
            f"Nothing but {listed(graph.selected)} decides who is in the sample."
            if graph.selected
            else "None of the variables affects who is in the sample."
        )
    yield Paragraph(" ".join(words) or "Every pair has an edge.")
    rows = list(islice(_unlinked(graph, linked), MOST_ROWS))
    header = "Variable", f"Has no {'arrow' if diagram else 'edge'} to or from"
    yield from table(header, [(name, listed(rest, most=_MOST_NAMED)) for name, rest in rows], 0)
    if rest := pairs - sum(len(others) for _, others in rows):
        yield Paragraph(
            f"{counted(rest, 'further pair is', 'further pairs are')} not listed.", True
        )


def _unlinked(graph: Graph, linked: set[frozenset[str]]) -> Iterator[tuple[str, list[str]]]:
    """Each pair once; those with the exposure or the outcome first, as most rests on them."""
    order = sorted(graph.nodes, key=lambda n: (n not in graph.exposure, n not in graph.outcome))
    for place, name in enumerate(order, 1):
        if others := [other for other in order[place:] if frozenset((name, other)) not in linked]:
            yield name, others


def data(analysis: Analysis) -> Iterator[Block]:
    """Only the columns in use are described, so that no identifier gets into a report."""
    if (dataset := analysis.data) is None:
        return
    from dagscope.data.matching import match
    from dagscope.data.summaries import summarise_column

    matching = match(dataset, analysis.graph)
    name = f"{dataset.name}: " * bool(dataset.name)
    matched = f" {matching.sentence}" * bool(analysis.graph.nodes)
    yield Paragraph(f"{name}{dataset.sentence}{matched}")
    if dataset.credit:
        yield Paragraph(dataset.credit, muted=True)
    searched = analysis.searched
    columns = {**matching.columns, **searched}
    used = {name: column for name, column in columns.items() if dataset.types[column] != "ignored"}
    renamed = any(name != column for name, column in used.items())
    summaries = ((name, summarise_column(dataset, column)) for name, column in used.items())
    rows = (
        (name, each.name * renamed, each.type, f"{each.missing:,}", each.sentence)
        for name, each in summaries
    )
    yield from table(("Variable", "Column", "Type", "Missing", "Values"), rows, len(used))
    if dataset.notes:
        yield Heading("How the file was read")
        spare = set(dataset.columns).difference(used.values())
        yield from bullets([_discreet(note, spare) for note in dataset.notes])
    if dataset.steps:
        yield Heading("Changes to the table, in order")
        yield from bullets([f"{step.sentence}." for step in dataset.steps])


def _discreet(note: str, spare_columns: set[str]) -> str:
    """What the reader quotes of a skipped row, or of a column not in use, may name a person."""
    named = (name for name in spare_columns if name in note)
    private = note.startswith("Skipped") or any(
        re.search(rf"(?<!\w){re.escape(name)}(?!\w)", note) for name in named
    )
    return re.sub("“[^”]*”", "“…”", note).replace(": “…”.", ".") if private else note
