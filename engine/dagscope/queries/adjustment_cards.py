"""What adjustment has to say about an effect: its verdict, its sets, and selection."""

from dataclasses import replace
from functools import reduce
from operator import or_

from dagscope.graph.edge import Statement, Witness
from dagscope.graph.kinds import KINDS
from dagscope.prose import counted, listed
from dagscope.queries.adjustment import cheapest_set, minimal_sets
from dagscope.queries.adjustment_check import AdjustmentCheck, Fix, check
from dagscope.queries.adjustment_faults import obstacle, open_path
from dagscope.queries.effect_findings import (
    ADJUSTMENT,
    SELECTION,
    Answer,
    Card,
    Finding,
    Status,
    Verdict,
    listing,
)
from dagscope.queries.effect_question import Question
from dagscope.queries.optimal_adjustment import optimal_set
from dagscope.queries.pages import first
from dagscope.queries.selection_bias import recovering_set, recovery, unharmed_odds_ratio

_MOST_PATHS = 6  # More than these, lit at once, cannot be told apart.


def adjustment_verdict(question: Question) -> Verdict:
    """Judge the graph's adjusted variables. It is `PENDING` where other strategies must decide."""
    graph = question.graph
    if not question.causal:
        return _no_effect(question)
    if not question.adjustable:
        stuck, cause = obstacle(question)
        if question.overrestricted:
            sentence = "No adjustment set fits what you include and exclude."
            return Verdict(Answer.RESTRICTED, sentence, cause.sentence, stuck.witness)
        sentence = "Adjustment cannot remove the bias."
        if question.undecided:
            sentence = (
                f"No adjustment works in every graph that fits this {KINDS[graph.kind].title}."
            )
        return Verdict(Answer.PENDING, sentence, cause.sentence, stuck.witness)
    effect = "the direct effect" if question.options.direct else "the effect"
    z = graph.bits.mask(graph.adjusted)
    current = check(question, z)
    if fix := current.fix:
        answer = Answer.MISADJUSTED
        does = "does" if graph.kind in ("dag", "admg") else "may"
        sentence = f"Adjusting for {listed(current.adjusted)} {does} not give {effect}."
        if not fix.drop:
            more = "also " * bool(current.adjusted)
            whose = " among the selected" * bool(only_selected(question, fix.adjusted))
            answer = Answer.NEEDS_ADJUSTING
            sentence = f"To get {effect}{whose}, {more}adjust for {listed(fix.add)}."
            paths = _why_each(question, current, fix)
            return Verdict(answer, sentence, paths.sentence, paths.witness, fix_finding(current))
        return Verdict(answer, sentence, current.sentence, current.witness, fix_finding(current))
    answer, sentence = Answer.NONE_NEEDED, "No adjustment is needed."
    if current.adjusted:
        answer = Answer.ADJUSTED
        sentence = f"Adjusting for {listed(current.adjusted)} gives {effect}."
    reason = f"No biasing path is {'left ' * bool(current.adjusted)}open."
    if why := only_selected(question, current.adjusted):
        sentence = f"Among the selected, {sentence[0].lower()}{sentence[1:]}"
        return Verdict(Answer.AMONG_SELECTED, sentence, why.sentence, why.witness)
    if question.selected:
        reason = recovery(question, z).reason
    return Verdict(answer, sentence, reason)


def _why_each(question: Question, current: AdjustmentCheck, fix: Fix) -> Statement:
    """Add to the first open path one for each further variable: a path that only it closes."""
    met = {name for edge in current.witness.edges for name in (edge.a, edge.b)}
    others, mask = sorted(fix.add - met), question.graph.bits.mask
    if not others or len(fix.add) > _MOST_PATHS:
        return Statement(current.sentence, current.witness)
    paths = (open_path(question, mask(fix.adjusted - {name})) for name in others)
    witness = reduce(or_, (path.witness for path in paths if path), current.witness)
    rest = "closes another" if len(others) == 1 else "close others"
    return Statement(f"{current.sentence} {listed(others)} {rest}.", witness)


def adjustment_card(question: Question, most: int | None) -> Card:
    """List up to `most` minimal sets, with the most precise and the cheapest."""
    if not question.adjustable:
        return _no_set(question)
    page = first(minimal_sets(question), most)
    labels: dict[frozenset[str] | None, list[str]] = {z: [] for z in page.items}
    if costs := question.options.costs:
        cheapest = cheapest_set(question)
        cost = sum(costs.get(name, 1) for name in cheapest or ())
        labels.setdefault(cheapest, []).append(f"cheapest, at {cost:,.10g}")
    if question.causal and list(labels) != [best := optimal_set(question)]:
        labels.setdefault(best, []).append(_precision_label(question))
    smallest, *rest = (z for z in labels if z is not None)
    if smallest and rest and all(len(z) > len(smallest) for z in rest):
        labels[smallest].insert(0, "smallest")
    findings = tuple(_offer(z, ", ".join(words)) for z, words in labels.items() if z is not None)
    notes = []
    if question.options.direct and question.causal:
        notes.append("Mediators in a set are held fixed: the result is the effect at those values.")
    if question.causal and (question.selected or _signs_of_selection(question)):
        notes.append("Each set is valid among the selected.")
    if not smallest:
        return Card(ADJUSTMENT, Status.NONE_NEEDED, "none needed", findings, note=" ".join(notes))
    card = listing(ADJUSTMENT, page, findings, " ".join(notes))
    badge = counted(len(page.items), "minimal set")
    return replace(card, badge=f"over {badge}" if page.more else badge)


def _no_set(question: Question) -> Card:
    stuck, _ = obstacle(question)
    badge, sentence = "impossible", stuck.sentence
    if question.overrestricted:
        badge = "none fits"
    elif edge := question.undecided:
        badge = "not amenable"
        sentence = (
            f"The {KINDS[question.graph.kind].title} stands for many graphs, which read {edge} in "
            "different ways. No set is valid in all of them."
        )
    return Card(ADJUSTMENT, Status.IMPOSSIBLE, badge, (Finding(sentence, stuck.witness),))


def _precision_label(question: Question) -> str:
    """The optimal set is proved to be the best only where any variable may be adjusted for."""
    options = question.options
    limited = question.hidden or question.forced or options.exclude or options.direct
    proved = question.graph.kind in ("dag", "cpdag") and not limited
    return "most precise" if proved else "for precision"


def selection_card(question: Question) -> Card | None:
    """Say whether adjustment reaches beyond the sample. None if that question does not arise."""
    if not (question.selected and question.causal):
        return None
    if not question.adjustable:
        if question.overrestricted or not (odds := unharmed_odds_ratio(question)):
            return None
        kept = Finding(odds.sentence, odds.witness)
        return Card(SELECTION, Status.PARTLY, "odds ratio only", (kept,))
    z = recovering_set(question)
    found = recovery(question, (question.cuts().cheapest() or 0) if z is None else z)
    if not found.recovered:
        lost = Finding(found.sentence, found.witness)
        note = "No other set carries the effect to the population either."
        return Card(SELECTION, Status.IMPOSSIBLE, "selected only", (lost,), note=note)
    offer = Finding(found.sentence, found.witness, adjusted=found.adjusted)
    if found.external:
        return Card(SELECTION, Status.PARTLY, "needs population figures", (offer,))
    return Card(SELECTION, Status.FOUND, "recovered", (offer,))


def _offer(z: frozenset[str], label: str) -> Finding:
    sentence = f"Adjust for {listed(z, most=len(z))}." if z else "Adjust for nothing."
    names = tuple(sorted(z))
    return Finding(sentence, Witness(z), names, label=label, brief=(names,) * bool(z), adjusted=z)


def _no_effect(question: Question) -> Verdict:
    """An arrow is often left out in order to test it, so the adjusted set is still judged."""
    graph, direct = question.graph, question.options.direct
    x, y = question.say(question.x), question.say(question.y)
    has = "has" if len(question.exposures) == 1 else "have"
    sentence = f"In this graph, {x} {has} no {'direct ' * direct}effect on {y}."
    reason = f"No {'arrow' if direct else 'causal path'} leads from {x} to {y}"
    current = check(question, graph.bits.mask(graph.adjusted))
    if current.valid:
        given = f" given {listed(current.adjusted)}" if current.adjusted else ""
        reason += f", and data should show no association{given}."
        return Verdict(Answer.NO_EFFECT, sentence, reason)
    reason += f", but data may suggest one. {current.sentence}"
    return Verdict(Answer.NO_EFFECT, sentence, reason, current.witness, fix_finding(current))


def fix_finding(current: AdjustmentCheck) -> Finding | None:
    fix = current.fix
    return Finding(fix.sentence, fix.witness, adjusted=fix.adjusted) if fix else None


def only_selected(question: Question, z: frozenset[str]) -> Statement | None:
    """Return why a valid set does not, by itself, give the effect in the population."""
    if (signs := _signs_of_selection(question)) or not question.selected:
        return signs
    found = recovery(question, question.graph.bits.mask(z))
    lost = found.external or not found.recovered
    return Statement(found.reason, found.witness) if lost else None


def _signs_of_selection(question: Question) -> Statement | None:
    graph = question.graph
    edges = graph.edges if graph.kind in ("mag", "pag") else ()
    if not (lines := [edge for edge in edges if edge.symbol in ("---", "--o")]):
        return None
    return Statement(
        f"{lines[0]} is a sign that the sample was selected, and {KINDS[graph.kind].noun} cannot "
        "say whether others respond alike.",
        Witness.of(edges=lines),
    )
