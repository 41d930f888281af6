"""One verdict on an effect across all strategies, and a card for each."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import replace
from functools import partial

from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph, Names
from dagscope.prose import listed
from dagscope.queries import remedies
from dagscope.queries.adjustment_cards import adjustment_card, adjustment_verdict, selection_card
from dagscope.queries.effect_findings import (
    ADJUSTMENT,
    ASSUMPTION,
    DIRECT_COEFFICIENT,
    FORMULA,
    FRONT_DOOR,
    HELP,
    INSTRUMENTS,
    SELECTION,
    Answer,
    Card,
    EffectReport,
    Finding,
    Status,
    Verdict,
)
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.effect_question import TOTAL_EFFECT, Question
from dagscope.queries.identification import is_identifiable
from dagscope.queries.instruments import is_instrument
from dagscope.queries.lacking import lacking_ends, merged, verdict_at_hand
from dagscope.queries.strategy_cards import (
    direct_coefficient_card,
    formula_card,
    front_door_card,
    instruments_card,
    mediators,
)

SHOWN = 3


def analyse_effect(
    graph: Graph,
    x: Names,
    y: Names,
    options: EffectOptions = TOTAL_EFFECT,
    given: Names = (),
    most: int | None = SHOWN,
    lacking: Names = (),
    longer: Mapping[str, int] | None = None,
) -> EffectReport:
    """Say whether and how the effect of `x` on `y` can be found, judging `graph.adjusted` too.

    Each card lists up to `most` answers (None for all). `given` makes the formula conditional.
    Answers that need one of the variables `lacking` in the data come last, and say so.
    `longer` raises `most` for some titles.
    """
    parts = list(effect_parts(graph, x, y, options, given, most, lacking, longer))
    verdicts = [part for part in parts if isinstance(part, Verdict)]
    cards = {part.title: part for part in parts if isinstance(part, Card)}
    return EffectReport(verdicts[-1], tuple(cards.values()))


def effect_parts(
    graph: Graph,
    x: Names,
    y: Names,
    options: EffectOptions = TOTAL_EFFECT,
    given: Names = (),
    most: int | None = SHOWN,
    lacking: Names = (),
    longer: Mapping[str, int] | None = None,
) -> Generator[Verdict | Card, None, None]:
    """Yield the report piece by piece, the quickest first; a later one replaces its forerunner."""
    question, longer = Question.of(graph, x, y, options), longer or {}
    missing = frozenset(graph.require(lacking)).intersection(graph.observed)
    if ends := [name for name in question.exposures + question.outcomes if name in missing]:
        yield lacking_ends(ends)
        missing = frozenset()
    at_hand, cards = question.hiding(missing), dict[str, Card]()

    def offer(make: Callable[..., Card | None], *args: object) -> Iterator[Card]:
        if card := make(question, *args):
            if missing:
                card = merged(card, make(at_hand, *args), missing)
            cards[card.title] = card
            yield card

    verdict = verdict_at_hand(question, at_hand) if missing else adjustment_verdict(question)
    yield verdict
    if question.causal or question.adjustable or question.overrestricted:
        yield from offer(adjustment_card, longer.get(ADJUSTMENT, most))
    if not question.causal:
        return
    yield from offer(selection_card)
    between = mediators(question)
    diagram = graph.kind in ("dag", "admg")
    whole = diagram and not (options.direct and between)
    if whole and between & ~question.hidden:
        yield from offer(front_door_card, longer.get(FRONT_DOOR, most))
    yield from offer(formula_card, given)
    if given:  # The verdict is on the effect in everyone.
        list(offer(formula_card))
    if whole and len(question.outcomes) == 1:
        yield from offer(instruments_card, longer.get(INSTRUMENTS, most))
    if diagram and not whole and cards[FORMULA].status is not Status.FOUND:
        yield from offer(direct_coefficient_card)
    if verdict.answer is Answer.PENDING:
        yield (verdict := _beyond_adjustment(verdict, cards))
    yield from _what_would_change(question, verdict, cards)


def _beyond_adjustment(verdict: Verdict, cards: Mapping[str, Card]) -> Verdict:
    def found(title: str) -> Finding | None:
        card = cards.get(title)
        return card.findings[0] if card and card.status is Status.FOUND else None

    fails, status = verdict.sentence[:-1], cards[FORMULA].status
    if door := found(FRONT_DOOR):
        way = f"the front door through {listed(door.names)}"
        answer, sentence = Answer.FRONT_DOOR, f"{fails}, but {way} gives the effect."
    elif found(FORMULA):
        answer, sentence = Answer.FORMULA, f"{fails}, but a formula gives the effect."
    elif SELECTION in cards and cards[SELECTION].badge == Answer.ODDS_RATIO:
        answer = Answer.ODDS_RATIO
        sentence = "Selection distorts the risks, but the odds ratio can still be found."
    elif found(INSTRUMENTS):
        answer, sentence = Answer.LINEAR, f"{fails}, but an instrument can help."
    elif found(DIRECT_COEFFICIENT):
        answer, sentence = Answer.LINEAR, f"{fails}, but a linear model gives the direct effect."
    elif status is Status.PARTLY:
        answer = Answer.AMONG_SELECTED
        sentence = f"{fails}, but a formula gives the effect among the selected."
    elif wanting := next((card for card in cards.values() if card.lacking), None):
        answer, sentence = Answer.LACKING, "These data cannot give the effect."
        if wanting.title != ADJUSTMENT:
            way = f"“{wanting.title}” below would, but the data lack {listed(wanting.lacking)}."
            verdict = replace(verdict, reason=f"{way} {verdict.reason}")
    elif any(card.status in (Status.STOPPED, Status.UNKNOWN) for card in cards.values()):
        answer, sentence = Answer.UNKNOWN, f"{fails}, and no other way has been found."
    else:
        answer, sentence = Answer.IMPOSSIBLE, "This graph does not determine the effect."
    return replace(verdict, answer=answer, sentence=sentence)


def _what_would_change(
    question: Question, verdict: Verdict, cards: Mapping[str, Card]
) -> Iterator[Card]:
    if question.graph.kind not in ("dag", "admg"):
        if (edge := question.undecided) and verdict.answer is not Answer.FORMULA:
            yield Card(HELP, Status.NOTE, "", (Finding(_to_settle(edge), verdict.witness),))
        return
    if not (question.adjustable or question.overrestricted) and (
        help_ := _remedies(question, cards)
    ):
        yield Card(HELP, Status.NOTE, "", help_)
    if assumption := _assumption(question, verdict, cards):
        gap = Finding(assumption.sentence, assumption.witness, drawn=assumption.edge)
        yield Card(ASSUMPTION, Status.NOTE, "", (gap,))


def _to_settle(edge: Edge) -> str:
    return (
        f"Settle {edge}: by an experiment, by drawing what you know in a DAG, or by measuring "
        f"further causes of {edge.a}."
    )


def _remedies(question: Question, cards: Mapping[str, Card]) -> tuple[Finding, ...]:
    found = [remedies.fewest_to_measure(question)]
    lost = cards[FORMULA].status not in (Status.FOUND, Status.LACKING)
    if lost and not question.options.direct and not (found[0] and len(found[0].measure) == 1):
        works = partial(is_identifiable, x=question.exposures, y=question.outcomes)
        found.append(remedies.one_to_measure(question, works))
    if not any(found):
        found.append(remedies.edge_to_rule_out(question))
    return tuple(_offered(each) for each in found if each)


def _offered(remedy: remedies.Remedy) -> Finding:
    names = tuple(sorted(remedy.measure))
    return Finding(
        remedy.sentence,
        remedy.witness,
        brief=("Measure", names, f": then {remedy.then}.") if names else (),
        adjusted=remedy.adjusted,
        measure=remedy.measure,
        without=remedy.edge,
    )


def _assumption(
    question: Question, verdict: Verdict, cards: Mapping[str, Card]
) -> remedies.Assumption | None:
    graph, x, y = question.graph, question.exposures, question.outcomes
    candidates = remedies.confounding_edges(question)
    if question.adjustable:

        def adjustable(other: Graph) -> bool:
            return replace(question.unrestricted(), graph=other).adjustable

        return remedies.missing_edge(graph, candidates, adjustable, "no set would be valid")
    if verdict.answer in (Answer.FRONT_DOOR, Answer.FORMULA) and not question.options.direct:
        arrows = [Edge(a, "-->", b) for a in x for b in y]
        holds = partial(is_identifiable, x=x, y=y)
        return remedies.missing_edge(graph, [*arrows, *candidates], holds, "no formula would exist")
    if verdict.answer is Answer.LINEAR and INSTRUMENTS in cards and len(x) == 1:
        best = cards[INSTRUMENTS].findings[0]
        holds = partial(is_instrument, x=x, y=y, z=best.names, given=best.given)
        arrow = Edge(best.names[0], "-->", y[0])
        return remedies.missing_edge(graph, [arrow], holds, f"{arrow.a} would be no instrument")
    return None
