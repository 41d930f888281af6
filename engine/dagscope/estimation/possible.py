"""The effects that remain possible where a PAG, MAG or CPDAG does not determine one.

Each graph that it stands for gives an estimate of its own, as in IDA (Maathuis et al. 2009) and
LV-IDA (Malinsky & Spirtes 2017).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from dagscope.errors import DataError, LimitError
from dagscope.estimation.adjustment import by_adjustment
from dagscope.estimation.contrast import Contrast
from dagscope.estimation.findings import Entry
from dagscope.estimation.plans import adjusting
from dagscope.estimation.table import Table
from dagscope.graph.bits import closure
from dagscope.graph.edge import Edge, Mark
from dagscope.graph.enumeration import changed, equivalent_mags
from dagscope.graph.graph import Graph
from dagscope.graph.legality import faults
from dagscope.graph.member import member_edges
from dagscope.progress import Progress
from dagscope.prose import counted
from dagscope.queries.effect_question import Question

MOST_GRAPHS, IN_TURN, MOST_SETS = 1_200, 800, 40
_FROM_EACH_START = 4
_Set = frozenset[str] | None  # What one graph adjusts for; None if it has no causal path.


def possible_effects(
    question: Question, table: Table, contrast: Contrast, progress: Progress
) -> tuple[tuple[Entry, ...], str]:
    """Return them from least to greatest, and a sentence on their range."""
    graph = question.graph
    if len(question.exposures) > 1 or question.options.direct or question.selected:
        return (), ""
    if graph.kind != "cpdag" and any(edge.symbol in ("---", "--o") for edge in graph.edges):
        return (), ""
    if faults(graph):
        return (), "Its marks fit no graph, so the possible effects cannot be listed."
    members = _of_cpdag(question) if graph.kind == "cpdag" else _of_mags(question)
    sets: dict[_Set, None] = {}
    open_ended, seen = False, 0
    for seen, (options, determined) in enumerate(islice(members, MOST_GRAPHS + 1), 1):
        progress("Going through the graphs", 0.6 * seen / MOST_GRAPHS)
        sets |= dict.fromkeys(options)
        open_ended |= not determined
    found = []
    for number, z in enumerate(islice(sets, MOST_SETS)):
        progress("Estimating in each graph", 0.6 + 0.4 * number / len(sets))
        with suppress(DataError, LimitError):
            found.append(_possibility(table, contrast, z))
    if not found:
        return (), ""
    found.sort(key=lambda each: each.value or 0)
    ends = dict.fromkeys(each.figures for each in (found[0], found[-1]))
    words = f"The graphs that it stands for give {' to '.join(ends)}{contrast.unit}"
    words += ", and with a further hidden cause, other values too." if open_ended else "."
    if seen > MOST_GRAPHS:
        words += f" Only {MOST_GRAPHS:,} graphs were tried, so the range may be wider."
    if untried := len(sets) - len(found):
        sets_left = counted(untried, "further set")
        words += f" {sets_left} of covariates could not be tried, and may widen the range."
    return tuple(found), words


def _possibility(table: Table, contrast: Contrast, z: _Set) -> Entry:
    if z is None:
        sentence = f"{contrast.exposure} may be no cause of {contrast.outcome}."
        null = contrast.null
        return Entry("No causal path", null, (null, null), f"{null:g}", sentence)
    found = next(by_adjustment(table, contrast, plan := adjusting(z)))
    return Entry.of(found, plan.label, valid=False)


def _of_mags(question: Question) -> Iterator[tuple[list[_Set], bool]]:
    """A MAG that leaves the effect open gives what it would with nothing further hidden."""
    causes = question.names(closure(question.onward.parents, question.x | question.y))
    graph = question.graph.subgraph(causes, adjusted=())  # Nothing else bears on the effect.
    x, y = question.exposures, question.outcomes
    for mag in _mags(Question.of(graph, x, y)):
        member = Question.of(mag, x, y)
        if not member.causal:
            yield [None], True
            continue
        determined = member.adjustable
        member = member if determined else replace(member, graph=mag.replace(kind="admg"))
        cut = member.cuts().cheapest() if member.adjustable else None
        yield [] if cut is None else [member.chosen(cut)], determined


def _mags(question: Question) -> Iterator[Graph]:
    """Go through them in turn. If they are too many, go on with some from all over the class."""
    graph = question.graph

    def around(nodes: Sequence[str], circles: Graph, most: int) -> Iterator[Graph]:
        first = graph.replace(edges=member_edges(graph.replace(nodes=nodes)), kind="mag")
        for ends in islice(equivalent_mags(first, circles, selection=False), most):
            yield changed(first, ends)

    in_turn = around(graph.nodes, _near(question), IN_TURN + 1)
    yield from islice(in_turn, IN_TURN)
    if next(in_turn, None):
        rng, own = Random(0), graph.replace(edges=graph.incident(question.exposures[0]))
        while True:
            yield from around(rng.sample(graph.nodes, len(graph.nodes)), own, _FROM_EACH_START)


def _near(question: Question) -> Graph:
    """Keep the circles that are joined, by edges with circles, to a path that may be causal."""
    graph = question.graph
    reached = list(question.names(question.x | question.causal))
    kept: set[Edge] = set()
    for name in reached:
        for edge in graph.incident(name):
            if Mark.CIRCLE in (edge.mark_a, edge.mark_b):
                kept.add(edge.canonical())
                reached += [edge.b] * (edge.b not in reached)
    return graph.replace(edges=[edge for edge in graph.edges if edge.canonical() in kept])


def _of_cpdag(question: Question) -> Iterator[tuple[list[_Set], bool]]:
    """Any neighbours that are all adjacent may be the exposure's further parents."""
    graph, edges = question.graph, question.graph.incident(question.exposures[0])
    parents = [edge.b for edge in edges if edge.symbol == "<--"]
    neighbours = [edge.b for edge in edges if edge.symbol == "---"]
    cliques: list[tuple[str, ...]] = [()]
    for clique in cliques:
        chosen = frozenset((*parents, *clique))
        onward = question.onward.without_arrows(graph.bits.everything, graph.bits.mask(chosen))
        yield [chosen if onward.descendants(question.x) & question.y else None], True
        later = neighbours[neighbours.index(clique[-1]) + 1 :] if clique else neighbours
        cliques += [
            (*clique, name)
            for name in later
            if all(graph.edges_between(name, other) for other in clique)
        ]
