"""What the hidden variables of a graph amount to: sufficiency, bows, districts, a DAG's match."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from operator import and_

from dagscope.graph.bits import closure, components, members
from dagscope.graph.conversion import canonical_dag
from dagscope.graph.edge import Edge, Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.legality import faults
from dagscope.graph.projections import past_hidden
from dagscope.prose import capitalised, counted, listed
from dagscope.queries.equivalence import MAX_CHAIN_NODES, markov_equivalent
from dagscope.queries.explanation import explain_edge
from dagscope.queries.views import derive

MAX_DETAILS = 30


@dataclass(frozen=True)
class Finding:
    """The answer to one question. `holds` is None where the graph leaves it open."""

    topic: str
    holds: bool | None
    sentence: str
    details: tuple[Statement, ...] = ()

    @property
    def witness(self) -> Witness:
        witnesses = [detail.witness for detail in self.details]
        return Witness.of(
            (node for each in witnesses for node in each.nodes),
            (edge for each in witnesses for edge in each.edges),
        )


@dataclass(frozen=True)
class Summary:
    """A question that does not apply to the kind of graph has None for its finding.

    `hidden_causes` are the hidden nodes at which paths to two other nodes part. `districts` has
    those of two or more nodes.
    """

    sentence: str
    legality: Finding | None = None
    sufficiency: Finding | None = None
    bow_free: Finding | None = None
    confounding: Finding | None = None
    dag_equivalent: Finding | None = None
    hidden_causes: tuple[str, ...] = ()
    districts: tuple[tuple[str, ...], ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(value for value in vars(self).values() if isinstance(value, Finding))


def summarize(graph: Graph) -> Summary:
    """Return the summary of a graph of any kind. Witnesses are parts of `graph`."""
    sentence = _overview(graph)
    if broken := faults(graph):
        verdict = f"This is not a legal {KINDS[graph.kind].title}, so there is no more to say yet."
        return Summary(sentence, Finding("Legal", False, verdict, broken))
    if graph.kind == "chain":
        return Summary(sentence, dag_equivalent=_chain_as_dag(graph))
    match = _dag_equivalent(graph)
    if graph.kind == "undirected":
        return Summary(sentence, dag_equivalent=match)
    if graph.kind not in ("dag", "admg"):
        return Summary(sentence, sufficiency=_sufficiency_by_marks(graph), dag_equivalent=match)
    admg = derive(graph, "admg").graph
    sufficiency, causes = _sufficiency(graph, admg)
    confounding, districts = _districts(graph, admg)
    bows = _bows(graph, admg)
    return Summary(sentence, None, sufficiency, bows, confounding, match, causes, districts)


def _overview(graph: Graph) -> str:
    roles = [(len(graph.latent), "hidden"), (len(graph.selected), "selected")]
    among = listed([f"{number:,} {role}" for number, role in roles if number], none="")
    noun = KINDS[graph.kind].noun
    return (
        f"{capitalised(noun)} with {counted(len(graph.nodes), 'variable')}"
        f"{among and f' ({among})'} and {counted(len(graph.edges), 'edge')}."
    )


def _capped(details: Iterable[Statement], total: int) -> tuple[Statement, ...]:
    rest = [Statement(f"And {total - MAX_DETAILS:,} more.")] * (total > MAX_DETAILS)
    return (*islice(details, MAX_DETAILS), *rest)


def _behind(graph: Graph, nodes: Iterable[str]) -> Witness:
    """Return the nodes, and the edges that lead from them through hidden nodes to the others."""
    bits, start = graph.bits, tuple(nodes)
    inner = bits.names(closure(bits.children, bits.mask(start), graph.latent_mask))
    return Witness.of(
        start, (e for name in inner for e in graph.incident(name) if e.symbol == "-->")
    )


def _sufficiency(graph: Graph, admg: Graph) -> tuple[Finding, tuple[str, ...]]:
    bits, hidden = graph.bits, graph.latent_mask
    effects, gates = past_hidden(bits, hidden), [0] * len(graph.nodes)
    for node in reversed(bits.order):
        if hidden >> node & 1:
            ways = (gates[v] | 1 << v for v in members(bits.children[node]) if effects[v])
            gates[node] = reduce(and_, ways, -1)  # The nodes on every way to what is not hidden.
    causes = tuple(graph.nodes[node] for node in members(hidden) if not gates[node])

    def confounds(edge: Edge) -> bool:
        left, right = effects[bits.index[edge.a]], effects[bits.index[edge.b]]
        return bool(left and right) and (left | right).bit_count() > 1

    drawn = [edge for edge in graph.edges if edge.symbol == "<->" and confounds(edge)]
    idle = [node for node in members(hidden) if gates[node]]

    def details() -> Iterator[Statement]:
        for name in causes:
            affected = listed(bits.names(effects[bits.index[name]]))
            yield Statement(
                f"{name} is a hidden common cause of {affected}.", _behind(graph, [name])
            )
        for edge in drawn:
            yield Statement(f"{edge} stands for a hidden common cause.", Witness.of(edges=[edge]))
        for node in idle:
            name, reached = graph.nodes[node], bits.names(effects[node])
            if len(reached) > 1:
                gate = next(v for v in members(gates[node]) if not gates[v])
                why = f"it acts only through {graph.nodes[gate]}"
            else:
                why = f"it acts directly on {listed(reached, 'nothing that is measured')}"
                why += " alone" * len(reached)
            yield Statement(f"{name} is no common cause: {why}.", _behind(graph, [name]))

    holds = all(edge.symbol != "<->" for edge in admg.edges)
    if holds:
        sentence = "Causally sufficient: nothing hidden is a common cause of measured variables."
    else:
        sentence = f"Not causally sufficient, because of {listed([*causes, *map(str, drawn)])}."
    if graph.selected:
        sentence += f" Selection on {listed(graph.selected)} is a separate source of bias."
    said = _capped(details(), len(causes) + len(drawn) + len(idle))
    return Finding("Causally sufficient", holds, sentence, said), causes


def _sufficiency_by_marks(graph: Graph) -> Finding:
    topic, noun = "Causally sufficient", KINDS[graph.kind].noun
    view = "mag" if graph.kind == "mag" else "pag"
    edges = [edge for edge in derive(graph, view).graph.edges if edge.symbol == "<->"]
    if edges:
        details = (explain_edge(graph, view, edge) for edge in edges)
        sentence = f"Not causally sufficient, because of {listed(map(str, edges))}."
        return Finding(topic, False, sentence, _capped(details, len(edges)))
    if graph.kind == "cpdag" and not graph.latent:
        return Finding(topic, True, "Causally sufficient: a CPDAG assumes that nothing is hidden.")
    sentence = f"Open: no edge needs a hidden common cause, but {noun} like this allows some."
    return Finding(topic, None, sentence)


def _bows(graph: Graph, admg: Graph) -> Finding:
    bits = admg.bits
    bows = [
        Edge(name, "-->", child)
        for name, node in admg.index.items()
        for child in bits.names(bits.children[node] & bits.siblings[node])
    ]
    if not bows:
        sentence = (
            "Bow-free: no direct cause shares a hidden cause with its effect. If all effects are "
            "linear, data determine each of them"
        )
        return Finding(
            "Bow-free", True, sentence + (", selection aside." if graph.selected else ".")
        )
    details = (
        Statement(
            f"{a} is a direct cause of {b}, and they share a hidden cause.",
            explain_edge(graph, "admg", Edge(a, "-->", b)).witness
            | explain_edge(graph, "admg", Edge(a, "<->", b)).witness,
        )
        for a, _, b in bows
    )
    sentence = (
        f"Not bow-free: it has {counted(len(bows), 'bow')}, where a direct effect and a hidden "
        "common cause join the same pair."
    )
    return Finding("Bow-free", False, sentence, _capped(details, len(bows)))


def _districts(graph: Graph, admg: Graph) -> tuple[Finding, tuple[tuple[str, ...], ...]]:
    bits, hidden = graph.bits, graph.latent_mask
    groups = [admg.bits.names(group) for group in components(admg.bits.siblings)]
    districts = tuple(sorted((group for group in groups if len(group) > 1), key=len, reverse=True))

    def detail(district: tuple[str, ...]) -> Statement:
        causes = closure(bits.parents, bits.mask(district), hidden)
        inside = set(bits.names(causes))
        edges = [
            edge
            for name in inside
            for edge in graph.incident(name)
            if edge.b in inside
            and (edge.symbol == "<->" or (edge.symbol == "-->" and name in graph.latent))
        ]
        return Statement(f"{listed(district, most=12)}.", Witness.of(district, edges))

    if not districts:
        sentence = "Each variable is a district of its own: hidden causes link none of them."
    else:
        sentence = f"Hidden causes link variables into {counted(len(districts), 'district')}."
        if alone := len(groups) - len(districts):
            sentence += f" {counted(alone, 'other stands', 'others stand')} alone."
    details = _capped(map(detail, districts), len(districts))
    return Finding("Districts", None, sentence, details), districts


_MATCHED = (
    "A DAG on the measured variables alone has the same independences, so tests of independence "
    "cannot reveal anything hidden."
)
_UNMATCHED = "No DAG on the measured variables alone has the same independences."


def _dag_equivalent(graph: Graph) -> Finding:
    """The MAG that a PAG stands for first has no ↔ or — but those that all its MAGs have."""
    edges = [edge for edge in derive(graph, "pag").graph.edges if edge.symbol in ("<->", "---")]
    details = (
        Statement(
            f"They force {edge}: "
            + (
                "the two are linked, yet neither can cause the other."
                if edge.symbol == "<->"
                else "it is part of, or leads from, a loop with no shortcut and no collider."
            ),
            explain_edge(graph, "pag", edge).witness | Witness.of((edge.a, edge.b)),
        )
        for edge in edges
    )
    sentence = _UNMATCHED if edges else _MATCHED
    return Finding("Matched by a DAG", not edges, sentence, _capped(details, len(edges)))


def _chain_as_dag(graph: Graph) -> Finding | None:
    """If any DAG matches, so does one that directs the lines without making a collider."""
    if len(graph.observed) < len(graph.nodes) or len(graph.nodes) > MAX_CHAIN_NODES:
        return None
    holds = markov_equivalent(graph, canonical_dag(graph.replace(kind="cpdag")))
    return Finding("Matched by a DAG", holds, _MATCHED if holds else _UNMATCHED)
