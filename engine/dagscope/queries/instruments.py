"""Instruments for the total effect of one exposure on one outcome.

Given a set, an instrument is connected to the exposure, and separated from the outcome once the
first arrow of each causal path is cut. Neither it nor the set may follow from those paths.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dagscope.errors import QueryError
from dagscope.graph.bits import members
from dagscope.graph.edge import Path, Statement, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.projections import require_kind
from dagscope.graph.reach import connect, reach
from dagscope.prose import listed
from dagscope.queries.cuts import Cuts
from dagscope.queries.effect_question import Question
from dagscope.queries.separation import sides
from dagscope.queries.shrinking import farthest_first


@dataclass(frozen=True)
class Instrument:
    """The `witness` is a path by which it is linked to the exposure."""

    instrument: str
    given: frozenset[str]
    sentence: str
    witness: Witness
    assumptions: tuple[Statement, ...]


@dataclass(frozen=True)
class InstrumentCheck:
    valid: bool
    sentence: str
    witness: Witness


def is_instrument(graph: Graph, x: Names, y: Names, z: Names, given: Names = ()) -> bool:
    """Return whether `z` is an instrument for the total effect of `x` on `y`, given `given`."""
    return check_instrument(graph, x, y, z, given).valid


def check_instrument(
    graph: Graph, x: Names, y: Names, z: Names, given: Names = ()
) -> InstrumentCheck:
    """Say whether `z` is an instrument and, if it is not, which condition fails and where."""
    question, bits = _question(graph, x, y), graph.bits
    node, held = _one(graph, z), graph.mask(given) | question.selected
    name, exposure, outcome = map(question.say, (node, question.x, question.y))

    def refused(reason: str, witness: Witness) -> InstrumentCheck:
        subject = f"{name} is not an instrument{condition(question, held)}"
        return InstrumentCheck(False, f"{subject}: {reason}.", witness)

    if barred := node & ~question.eligible or held & ~question.selected & ~question.eligible:
        return refused(*_barred(question, barred))
    if barred := question.selected & question.forbidden:
        return refused(*_barred(question, barred))
    sides(graph, bits.names(node), y, bits.names(held))
    if leak := connect(question.backdoor, node, question.y, held).path_to(question.y):
        return refused(f"{leak} links it to {outcome} apart from the effect", leak.witness)
    if not (link := _link(question, node, held)):
        return refused(f"no open path links it to {exposure}", Witness.of([name, exposure]))
    found = _described(question, link, held)
    return InstrumentCheck(True, found.sentence, found.witness)


def instruments(
    graph: Graph, x: Names, y: Names, every_set: bool = True, skip: Names = ()
) -> Iterator[Instrument]:
    """Yield each instrument once, then (if `every_set`) with its other minimal conditioning sets.

    Those that need no conditioning come first, the nearest to the exposure first. The sets hold
    only causes of the outcome or the instrument (van der Zander, Textor & Liśkiewicz 2015). An
    instrument that needs more is left out, but then the graph has another that is not.
    The variables in `skip` are not tried as instruments.
    """
    return _instruments(_question(graph, x, y), every_set, graph.mask(skip))


def conditioning_sets(graph: Graph, x: Names, y: Names, z: Names) -> Iterator[Instrument]:
    """Yield `z` with each minimal set that makes it an instrument, with polynomial delay."""
    return _with_each_set(_question(graph, x, y), _one(graph, z))


def why_no_instrument(graph: Graph, x: Names, y: Names) -> Statement:
    """Say why the most promising variable fails, where `instruments` yields none."""
    question = _question(graph, x, y)
    exposure, outcome = question.say(question.x), question.say(question.y)
    if barred := question.selected & question.forbidden:
        reason, witness = _barred(question, barred)
        return Statement(f"No variable is an instrument: {reason}.", witness)
    linked = reach(question.backdoor, question.x, graph.bits.ancestors(question.selected), -1)
    if not (path := linked.path_to(question.eligible)):
        return Statement(f"Nothing measured is linked to {exposure}, except through its effect.")
    nearest = check_instrument(graph, x, y, path.nodes[-1])
    return Statement(
        f"No variable is linked to {outcome} through {exposure} alone, whatever is adjusted for. "
        f"For example, {nearest.sentence}",
        nearest.witness,
    )


def instrument_question(graph: Graph, x: Names, y: Names) -> Question:
    """Return the checked question, for a graph and an outcome that instruments can serve."""
    question = Question.of(graph, x, y)
    require_kind(graph, ("dag", "admg"), "A search for instruments")
    if len(question.outcomes) > 1:
        raise QueryError(f"Instruments are for one outcome, not {listed(question.outcomes)}.")
    return question


def nearest_set(question: Question, z: int, barred: int = 0) -> int | None:
    """Return the set nearest the outcome that separates it from `z`; it blocks least around `z`."""
    allowed = question.eligible & ~barred
    return Cuts(question.backdoor, question.y, z, allowed, question.selected).closest()


def candidates(question: Question, also: int = 0) -> list[int]:
    """Return the nodes that could be instruments and `also`, nearest the exposures first."""
    if question.selected & question.forbidden:
        return []
    order = farthest_first(question.backdoor, question.x, question.eligible | also)
    return [1 << node for node in reversed(order)]


def linkable(question: Question, nodes: Iterable[int]) -> Iterator[int]:
    """Yield those that stay linked to an exposure given their `nearest_set`.

    The outcome's whole boundary blocks no more of their paths than its part that they need. Most
    nodes share one boundary, so one search serves them all.
    """
    graph, linked = question.backdoor, dict[int, int]()
    for z in nodes:
        held = Cuts(graph, question.y, z, question.eligible, question.selected).boundary()
        if not held & z:
            if (held := held | question.selected) not in linked:
                linked[held] = reach(graph, question.x, graph.ancestors(held), ~held).nodes
            if z & (question.x | linked[held]):
                yield z


def condition(question: Question, held: int) -> str:
    given = held & ~question.selected
    return f" given {question.say(given)}" if given else ""


def assumptions(
    question: Question, nodes: int, held: int, links: Sequence[Path]
) -> tuple[Statement, ...]:
    """Say what an estimate rests on. `links` lead from the instruments, `nodes`, to exposures."""
    names = sorted(question.names(nodes))
    z, x, y = listed(names), question.say(question.x), question.say(question.y)
    given = question.names(held & ~question.selected)
    adjusted = f", given {listed(given)}" if given else ""
    ends = Witness.of([*names, *question.outcomes, *given])
    related = f"is associated with {x}" if len(names) == 1 else f"move {x} in different proportions"
    linked = Witness.of(edges=[edge for link in links for edge in link.edges])
    found = [
        Statement(f"Relevance: {z} {related}{adjusted}. Data can check this.", linked),
        Statement(f"Exclusion: any effect of {z} on {y} passes through {x}{adjusted}.", ends),
        Statement(f"Independence: no confounding or selection links {z} to {y}{adjusted}.", ends),
        Statement(
            f"Homogeneity: the effect of {x} on {y} is linear, and the same for everyone. If it "
            "varies, an instrument that moves everyone in one direction gives the effect in those "
            "whom it moves.",
            Witness.of(question.exposures + question.outcomes),
        ),
    ]
    if question.selected:
        sentence = (
            f"The effect is the same in cases not selected on {question.say(question.selected)}."
        )
        found.append(Statement(sentence, Witness(question.graph.selected)))
    return tuple(found)


def _question(graph: Graph, x: Names, y: Names) -> Question:
    question = instrument_question(graph, x, y)
    if len(question.exposures) > 1:
        raise QueryError(
            f"One instrument serves one exposure; {listed(question.exposures)} need an "
            "instrumental set."
        )
    return question


def _one(graph: Graph, z: Names) -> int:
    if len(names := graph.require(z)) != 1:
        raise QueryError(f"Name one variable as the instrument, not {listed(names)}.")
    return graph.bits.mask(names)


def _barred(question: Question, nodes: int) -> tuple[str, Witness]:
    node = nodes & -nodes
    name, bits = question.say(node), question.graph.bits
    for holders, role in (
        (question.x, "the exposure"),
        (question.y, "the outcome"),
        (question.hidden, "hidden"),
        (question.causal & ~question.selected, "on a causal path"),
        (question.selected & ~question.forbidden, "selected, so it does not vary"),
    ):
        if node & holders:
            return f"{name} is {role}", Witness.of([name])
    path = reach(bits.forward_only(lines=False), question.causal & ~node, 0, -1).path_to(node)
    subject = f"{name} is selected and" if node & question.selected else name
    return f"{subject} is downstream of the effect", Witness.of([name], path.edges if path else ())


def _link(question: Question, z: int, held: int) -> Path | None:
    return connect(question.backdoor, z, question.x, held).path_to(question.x)


def _instruments(question: Question, every_set: bool, skip: int) -> Iterator[Instrument]:
    graph, held = question.backdoor, question.selected
    above = graph.ancestors(held)
    leaking = reach(graph, question.y, above, ~held).nodes
    linked = reach(graph, question.x, above, ~held).nodes
    order = sorted(candidates(question), key=lambda z: bool(z & leaking))
    started = []
    for z in linkable(question, (z for z in order if z & (leaking | linked) & ~skip)):
        if first := next(sets := _with_each_set(question, z), None):
            started.append(sets)
            yield first
    if every_set:
        for sets in started:
            yield from sets


def _with_each_set(question: Question, z: int) -> Iterator[Instrument]:
    """Move from the outcome toward `z`. Past a set that cuts `z` off, all others do so too."""
    if question.selected & question.forbidden or not z & question.eligible:
        return
    waiting, seen = [0], set[int]()
    for barred in waiting:
        held = nearest_set(question, z, barred)
        if held is not None and held not in seen:
            seen.add(held)
            if link := _link(question, z, held):
                yield _described(question, link, held)
                waiting += (barred | 1 << node for node in members(held & ~question.selected))


def _described(question: Question, link: Path, held: int) -> Instrument:
    name, given = link.nodes[0], question.chosen(held)
    among = " among the selected" if question.selected else ""
    return Instrument(
        name,
        given,
        f"{name} is an instrument{condition(question, held)}{among}: {link} links it to "
        f"{question.say(question.x)}, and nothing else links it to {question.say(question.y)}.",
        link.witness | Witness(given | {name}),
        assumptions(question, question.graph.bits.mask([name]), held, [link]),
    )
