"""The ways to an effect that a graph allows, the best first. No data are needed yet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from dagscope.estimation.findings import Plan
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.projections import to_admg
from dagscope.prose import listed
from dagscope.queries.adjustment import minimal_sets
from dagscope.queries.adjustment_cards import only_selected
from dagscope.queries.effect_findings import (
    ADJUSTMENT,
    DIRECT_COEFFICIENT,
    FORMULA,
    FRONT_DOOR,
    INSTRUMENTS,
    SELECTION,
)
from dagscope.queries.effect_question import Question
from dagscope.queries.front_door import front_door_sets
from dagscope.queries.identification import identify
from dagscope.queries.instrumental_sets import instrumental_sets
from dagscope.queries.instruments import instruments, is_instrument
from dagscope.queries.optimal_adjustment import optimal_set
from dagscope.queries.pages import first
from dagscope.queries.selection_bias import recovering_set, unharmed_odds_ratio
from dagscope.queries.strategy_cards import held_fixed, mediators

MOST = 3  # Of each strategy.
_MOST_INSTRUMENTS = 200
_NOT_AS_MARKED = "as the set marked on the graph would not give the effect"
_SELECTED = "It is the effect among the selected, which may not be that in the population."


def plans(question: Question, exposure: str) -> Iterator[Plan]:
    """Yield those that assume least first, and those for the population before the rest."""
    labels = Counter[str]()
    for plan in _in_order(question, exposure):
        labels[plan.label] += 1  # Long sets may differ only in names that a label leaves out.
        number = labels[plan.label]
        yield plan if number == 1 else replace(plan, label=f"{plan.label}, set {number}")


def _in_order(question: Question, exposure: str) -> Iterator[Plan]:
    held = tuple(name for name in question.exposures if name != exposure)
    between = question.names(mediators(question) & ~question.hidden) * question.options.direct
    later: list[Plan] = []
    for plan in _without_instruments(question):
        plan = replace(plan, held=held, fixed=held + between)
        if plan.caveat:
            later.append(plan)
        else:
            yield plan
    yield from later
    if question.causal and question.graph.kind in ("dag", "admg"):
        yield from (replace(p, fixed=held + between) for p in _instruments(question, exposure))


def adjusting(given: frozenset[str] | tuple[str, ...], caveat: str = "") -> Plan:
    names = tuple(sorted(given))
    label = f"Adjusted for {listed(names)}" if given else "No adjustment"
    return Plan(ADJUSTMENT, label, names, caveat=caveat, witness=Witness.of(names))


def _without_instruments(question: Question) -> Iterator[Plan]:
    graph, x, y = question.graph, question.exposures, question.outcomes
    for z, merit in _sets(question) if question.adjustable else ():
        why = only_selected(question, z) if question.causal else None
        plan = adjusting(z, f"It is the effect among the selected. {why}" if why else "")
        yield replace(plan, merit=merit)
    if not question.causal or question.overrestricted:
        return
    whole = not (question.options.direct and mediators(question))
    if whole and graph.kind in ("dag", "admg"):
        for door in first(front_door_sets(graph, x, y), MOST).items:
            names = tuple(sorted(door.mediators))
            label, formula = (
                f"Front door through {listed(names)}",
                door.equation.right,
            )
            yield Plan(FRONT_DOOR, label, mediators=names, formula=formula, witness=door.witness)
    if not isinstance(held := held_fixed(question), Statement):
        found = identify(graph, question.names(question.x | held), y)
        fresh = found.method == "general" or (held and not question.adjustable)
        if found.formula and fresh:
            yield Plan(FORMULA, FORMULA, formula=found.formula, witness=found.witness)
        elif found.among_selected and not question.adjustable:
            yield Plan(FORMULA, FORMULA, formula=found.among_selected.right, caveat=_SELECTED)
    if question.selected and not question.adjustable and (odds := unharmed_odds_ratio(question)):
        plan = adjusting(odds.witness.nodes - graph.selected)
        yield replace(plan, strategy=SELECTION, witness=odds.witness)


def _sets(question: Question) -> Iterator[tuple[frozenset[str], str]]:
    """Yield valid sets, each with what speaks for it."""

    adjusted = question.graph.adjusted
    invalid = bool(adjusted) and not question.is_valid(question.graph.bits.mask(adjusted))

    def candidates() -> Iterator[tuple[frozenset[str] | None, str]]:
        if adjusted and not invalid:
            yield adjusted - question.graph.selected, "the set in use"
        if question.selected and (z := recovering_set(question)) is not None:
            yield question.chosen(z), "the set least harmed by selection"
        yield optimal_set(question), "the valid set chosen for precision"
        yield from ((z, "a minimal set") for z in islice(minimal_sets(question), MOST))

    seen: set[frozenset[str]] = set()
    for each, merit in candidates():
        if each is not None and each not in seen:
            seen.add(each)
            reasons = [merit] * bool(each) + [_NOT_AS_MARKED] * invalid
            yield each, ", ".join(reasons)


def _instruments(question: Question, exposure: str) -> Iterator[Plan]:
    graph, x, y = question.graph, question.exposures, question.outcomes
    strategy = INSTRUMENTS
    if question.options.direct and mediators(question):
        # An arrow's coefficient is the joint effect of all the outcome's parents.
        if question.adjustable or question.selected or isinstance(held_fixed(question), Statement):
            return
        admg = to_admg(graph)
        x, strategy = admg.bits.names(admg.bits.parents[admg.index[y[0]]]), DIRECT_COEFFICIENT

    def plan(names: tuple[str, ...], given: frozenset[str], witness: Witness) -> Plan:
        label = f"Instrument{'s' * (len(names) > 1)} {listed(names)}"
        held = tuple(name for name in x if name != exposure)
        caveat = _SELECTED * bool(question.selected)
        found = Plan(strategy, label, (*sorted(given),), held, caveat=caveat, witness=witness)
        return replace(found, instruments=names)

    if len(x) > 1:
        for each in first(instrumental_sets(graph, x, y), MOST).items:
            yield plan(tuple(sorted(each.instruments)), each.given, each.witness)
        return
    idle = question.names(graph.bits.descendants(question.x)) if question.adjustable else ()
    found = list(islice(instruments(graph, x, y, every_set=False, skip=idle), _MOST_INSTRUMENTS))
    if not found:
        return
    names, given, witness = [found[0].instrument], found[0].given, found[0].witness
    for one in found[1:]:  # Each that is separated from the outcome by one set, all are.
        both, more = [*names, one.instrument], given | one.given
        doubted = both if more != given else both[-1:]
        if more.isdisjoint(both) and all(is_instrument(graph, x, y, z, more) for z in doubted):
            names, given, witness = both, more, witness | one.witness
    if len(names) > 1:
        yield plan(tuple(names), given, witness)
    for one in found[:MOST]:
        yield plan((one.instrument,), one.given, one.witness)
