"""The strategies beyond adjustment, each as a card."""

from collections import defaultdict
from dataclasses import replace

from dagscope.errors import LimitError, QueryError
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph, Names, as_names
from dagscope.graph.reach import descent
from dagscope.prose import listed
from dagscope.queries.coefficients import Coefficient, linear_coefficients
from dagscope.queries.effect_findings import (
    COEFFICIENTS,
    DIRECT_COEFFICIENT,
    FORMULA,
    FRONT_DOOR,
    INSTRUMENTS,
    PARTS,
    Card,
    Finding,
    Status,
    listing,
)
from dagscope.queries.effect_question import Question
from dagscope.queries.front_door import FrontDoor, front_door_sets, why_no_front_door
from dagscope.queries.identification import identify
from dagscope.queries.instrumental_sets import InstrumentalSet, instrumental_sets
from dagscope.queries.instruments import Instrument, instruments, why_no_instrument
from dagscope.queries.pages import first
from dagscope.queries.variable_parts import ADVICE, Part, VariablePart, variable_parts


def front_door_card(question: Question, most: int | None) -> Card:
    asked = question.graph, question.exposures, question.outcomes
    page = first(front_door_sets(*asked), most)
    if not (page.items or page.stopped):
        return _failure(FRONT_DOOR, why_no_front_door(*asked), Status.NONE)
    note = "Combines the effect on the mediators with their effect on the outcome."
    return listing(FRONT_DOOR, page, map(_front_door, page.items), note)


def formula_card(question: Question, given: Names = ()) -> Card:
    graph, held = question.graph, held_fixed(question)
    if isinstance(held, Statement):
        return _failure(FORMULA, held)
    try:
        found = identify(graph, question.names(question.x | held), question.outcomes, given)
    except LimitError as error:
        return _failure(FORMULA, Statement(str(error)), Status.STOPPED)
    except QueryError as error:  # The conditions are at fault; the other cards stand.
        return Card(FORMULA, Status.NOTE, "", (Finding(str(error)),))
    why = Statement(found.sentence, found.witness)
    equation = found.equation or found.among_selected
    if equation is None:
        card = _failure(FORMULA, why, Status.IMPOSSIBLE if found.settled else Status.UNKNOWN)
        if found.hedge:
            hedge = Statement(f"{found.hedge.sentence} This is called a hedge.", found.witness)
            subgroup = f" given {listed(as_names(given))}" if given else ""
            brief = f"The graph does not determine the effect{subgroup}."
            card = replace(card, findings=(Finding(brief, found.witness, details=(hedge,)),))
        return card
    status, badge = (Status.FOUND, "found") if found.equation else (Status.PARTLY, "selected only")
    sentence = "By the front door." if found.method == "front door" else found.sentence
    card = Card(FORMULA, status, badge, (Finding(sentence, found.witness),))
    if not equation.printable:
        return replace(card, note=str(equation))
    note = f"This holds {question.say(held)} fixed." if held else ""
    return replace(card, note=note, formula=equation)


def instruments_card(question: Question, most: int | None) -> Card:
    graph, x, y = question.graph, question.exposures, question.outcomes
    if len(x) > 1:
        sets = (_instrument(s, as_names(s.instruments)) for s in instrumental_sets(graph, x, y))
        page = first(sets, most)
    else:
        # Where adjustment works, an effect of the exposure meets the definition, to no purpose.
        idle = question.names(graph.bits.descendants(question.x)) if question.adjustable else ()
        found = instruments(graph, x, y, skip=idle)
        page = first((_instrument(z, (z.instrument,)) for z in found), most)
    if page.items or page.stopped:
        bounds = "; bounds if the variables are binary" * (len(x) == 1)
        whose = " among the selected" * bool(question.selected)
        note = f"Gives the effect{whose} if it is linear{bounds}."
        return listing(INSTRUMENTS, page, page.items, note)
    if len(x) > 1:
        why = f"No {len(x)} variables serve together as instruments for {listed(x)}."
        return _failure(INSTRUMENTS, Statement(why), Status.NONE)
    if any(instruments(graph, x, y)):
        why = f"Only effects of {listed(x)} would serve, and they add nothing to adjustment."
        return _failure(INSTRUMENTS, Statement(why), Status.NONE)
    return _failure(INSTRUMENTS, why_no_instrument(graph, x, y), Status.NONE)


def coefficients_card(graph: Graph, most: int | None) -> Card:
    """Say which arrows have a known strength in a linear model; those in doubt come first."""
    found = linear_coefficients(graph)
    page = first(sorted(found.coefficients, key=lambda each: each.identified is True), most)
    known = sum(each.identified is True for each in found.coefficients)
    status = Status.FOUND if known == len(found.coefficients) else Status.PARTLY
    findings = (Finding(found.sentence), *map(_coefficient, page.items))
    return Card(COEFFICIENTS, status, f"{known} of {len(found.coefficients)}", findings, page.more)


def direct_coefficient_card(question: Question) -> Card | None:
    """Say whether a linear model gives the arrows from the exposures to the outcomes."""
    if isinstance(held_fixed(question), Statement):
        return None
    arrows = [
        each
        for each in linear_coefficients(question.graph).coefficients
        if each.edge.a in question.exposures and each.edge.b in question.outcomes
    ]
    verdicts = {each.identified for each in arrows}
    status = Status.UNKNOWN if None in verdicts else Status.FOUND
    status = Status.IMPOSSIBLE if False in verdicts else status
    findings = tuple(Finding(each.sentence, each.witness) for each in arrows)
    return Card(DIRECT_COEFFICIENT, status, status, findings)


def parts_card(graph: Graph, x: Names, y: Names, most: int | None, direct: bool = False) -> Card:
    """Give each part in the total effect its advice, then up to `most` variables that play it."""
    casts: dict[tuple[Part, bool], list[VariablePart]] = defaultdict(list)
    for each in variable_parts(graph, x, y):
        casts[each.part, each.name in graph.latent].append(each)
    findings = tuple(_cast(*role, players, most) for role, players in casts.items())
    more = most is not None and any(len(players) > most for players in casts.values())
    note = "These are the parts in the total effect, not the direct one." * direct
    if Question.of(graph, x, y).undecided:
        note = "The graph leaves too much open to give every variable a part."
    elif not findings:
        note = "There are no other variables."
    return Card(PARTS, Status.NOTE, "", findings, more, note)


def _cast(part: Part, hidden: bool, players: list[VariablePart], most: int | None) -> Finding:
    title = part.capitalize() + " (hidden)" * hidden
    advice = "Not measured, so it cannot be adjusted for." if hidden else ADVICE[part]
    if not hidden and (both := [each.name for each in players if each.also_collider]):
        verb = "is also a collider" if len(both) == 1 else "are also colliders"
        advice += f" But {listed(both)} {verb}, where adjusting can open another path."
    names = tuple(each.name for each in players)
    return Finding(
        f"{title}: {listed(names)}. {advice}",
        players[0].witness if len(players) == 1 else Witness.of(names),
        names,
        brief=(title, names, f"\n{advice}"),
        details=tuple(Statement(each.sentence, each.witness) for each in players[:most]),
    )


def mediators(question: Question) -> int:
    """Return the nodes between the exposures and the outcomes, whichever effect is asked for."""
    total = replace(question, options=replace(question.options, direct=False))
    return total.causal & ~question.y


def held_fixed(question: Question) -> int | Statement:
    """Return the mediators that a direct effect holds fixed, or why they cannot be."""
    if not question.options.direct:
        return 0
    between, bits = mediators(question), question.graph.bits
    measured = between & ~question.hidden & ~question.selected
    indirect = bits.without_arrows(question.x, question.y)
    if path := descent(indirect, question.x, question.y, ~measured):
        return Statement(f"Nothing measured lies on {path}, to hold it fixed.", path.witness)
    return measured


def _instrument(found: Instrument | InstrumentalSet, names: tuple[str, ...]) -> Finding:
    given = tuple(sorted(found.given))
    brief = (names, "given", given) if given else (names,)
    return Finding(
        found.sentence, found.witness, names, given, brief=brief, details=found.assumptions
    )


def _coefficient(found: Coefficient) -> Finding:
    label = {True: "identified", False: "not identified", None: "undecided"}[found.identified]
    why = Statement(found.sentence, found.witness)
    edge = found.edge
    return Finding(
        found.sentence,
        found.witness,
        (edge.a, edge.b),
        label=label,
        brief=(str(edge),),
        details=(why,),
    )


def _front_door(door: FrontDoor) -> Finding:
    names = tuple(sorted(door.mediators))
    how = Statement(door.sentence, door.witness)
    sentence = f"Through {listed(names, most=len(names))}."
    return Finding(sentence, door.witness, names, brief=("Through", names), details=(how,))


def _failure(title: str, why: Statement, status: Status = Status.IMPOSSIBLE) -> Card:
    return Card(title, status, status, (Finding(why.sentence, why.witness),))
