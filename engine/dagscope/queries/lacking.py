"""An effect when the data lack some variables: what they can give comes first, the rest is marked.

Each strategy is tried twice: on the graph as drawn, and with those variables hidden.
"""

from collections.abc import Iterable
from dataclasses import replace

from dagscope.graph.edge import Witness
from dagscope.prose import listed
from dagscope.queries.adjustment_cards import adjustment_verdict, fix_finding
from dagscope.queries.adjustment_check import check
from dagscope.queries.effect_findings import DATA, Answer, Card, Finding, Status, Verdict
from dagscope.queries.effect_question import Question


def verdict_at_hand(drawn: Question, at_hand: Question) -> Verdict:
    """Return the verdict on adjustment, with a fix that the data allow if any does."""
    graph = drawn.graph
    if not at_hand.adjustable:
        verdict = adjustment_verdict(drawn)
        if not (drawn.adjustable and drawn.causal):
            return verdict
        z = drawn.chosen(_fewest_lacking(drawn, at_hand))
        names = z & at_hand.graph.latent
        reason = f"Adjusting for {listed(z)} would work, but the data lack {listed(names)}."
        return Verdict(Answer.PENDING, "No adjustment set is in the data.", reason, Witness(names))
    if not (names := graph.adjusted & at_hand.graph.latent - graph.latent):
        return adjustment_verdict(at_hand)
    fix = fix_finding(check(at_hand, graph.bits.mask(graph.adjusted)))
    assert fix is not None
    way = f"Adjusting for {listed(fix.adjusted)}" if fix.adjusted else "The plain comparison"
    sentence = f"The data lack {listed(names)}, which you adjust for."
    return Verdict(Answer.LACKING, sentence, f"{way} is valid, and can be estimated.", fix=fix)


def _fewest_lacking(drawn: Question, at_hand: Question) -> int:
    dear = len(drawn.graph.nodes)
    return drawn.cuts().cheapest(lambda node: dear if at_hand.hidden >> node & 1 else 1) or 0


def lacking_ends(names: Iterable[str]) -> Card:
    ends = tuple(names)
    sentence = f"The data lack {listed(ends)}, so nothing can be estimated yet."
    return Card(DATA, Status.NOTE, "", (Finding(sentence, Witness.of(ends)),), lacking=ends)


def merged(drawn: Card, at_hand: Card | None, lacking: frozenset[str]) -> Card:
    """Return one card for a strategy, from those without and with the `lacking` hidden."""
    sets = [each.variables for each in drawn.findings]
    least = [each for each in drawn.findings if not any(z < each.variables for z in sets)]
    if at_hand and at_hand.gives_effect:
        others = [_marked(each, names) for each in least if (names := each.variables & lacking)]
        if not others or at_hand.status is Status.NONE_NEEDED:
            return at_hand
        findings, badge = (*at_hand.findings, *others), f"{at_hand.badge} in the data"
        return replace(at_hand, findings=findings, badge=badge, more=at_hand.more or drawn.more)
    if not drawn.gives_effect:
        return drawn
    needs = [_needs(drawn, each, lacking) for each in least]
    if not all(needs):  # The second search stopped short of one that the data allow.
        return drawn
    return replace(
        drawn,
        status=Status.LACKING,
        badge=Status.LACKING,
        findings=tuple(map(_marked, least, needs)),
        lacking=tuple(sorted(needs[0])),
    )


def _needs(card: Card, finding: Finding, lacking: frozenset[str]) -> frozenset[str]:
    if used := card.formula.right.variables if card.formula else finding.variables:
        return lacking & used
    return lacking & finding.witness.nodes or lacking


def _marked(finding: Finding, names: frozenset[str]) -> Finding:
    return replace(finding, label=f"no data for {listed(names, most=3)}")
