"""Whether an effect found among the selected holds for the population (Correa et al. 2018)."""

from dataclasses import dataclass, replace

from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.member import as_drawn
from dagscope.graph.reach import connect
from dagscope.prose import listed
from dagscope.queries.adjustment_faults import fault
from dagscope.queries.cuts import Cuts
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.effect_question import TOTAL_EFFECT, Question


@dataclass(frozen=True)
class Recovery:
    """Whether `adjusted` gives the population's effect, and whose spread there must be known."""

    adjusted: frozenset[str]
    valid: bool
    recovered: bool
    external: frozenset[str]
    reason: str
    witness: Witness

    @property
    def sentence(self) -> str:
        act = f"Adjusting for {listed(self.adjusted)}" if self.adjusted else "The plain comparison"
        return f"{act} gives the effect among the selected. " * self.valid + self.reason


def population_effect(
    graph: Graph, x: Names, y: Names, z: Names, options: EffectOptions = TOTAL_EFFECT
) -> Recovery:
    """Return whether adjusting for `z` in a selected sample gives the effect in the population."""
    return recovery(Question.of(graph, x, y, options), graph.mask(z))


def recovery(question: Question, z: int) -> Recovery:
    """A valid set recovers it if a part of the set separates the outcome from selection."""
    adjusted, selected, y = question.chosen(z), question.selected, question.y
    if found := fault(question, z):
        return Recovery(adjusted, False, False, frozenset(), found.sentence, found.witness)
    graph, z = question.backdoor, z & ~selected
    cut = Cuts(graph, y, selected, z).cheapest() if selected else 0
    if cut is None:
        path = connect(graph, y, selected, z).path_to(selected)
        assert path is not None
        path = as_drawn(question.graph, path)
        reason = f"It may differ in the population, since {path} links the outcome to selection."
        return Recovery(adjusted, True, False, frozenset(), reason, path.witness)
    held_fixed = graph.descendants(question.x) if question.options.direct else 0
    reason = "It is the same in the whole population: selection does not bias it."
    if external := question.chosen(cut & ~held_fixed):
        reason = (
            f"To carry it to the population, weight by the distribution of {listed(external)} "
            "there, from a census or the like."
        )
    witness = Witness(external | question.graph.selected)
    return Recovery(adjusted, True, True, external, reason, witness)


def unharmed_odds_ratio(question: Question) -> Statement | None:
    """Name a set given which selection leaves the causal odds ratio as it is, if one is found.

    That is so where selection depends on the exposure only through the outcome and the set, as in
    a case-control study (Didelez, Kreiner & Keiding 2010).
    """
    graph, selected = question.graph, question.selected
    several = (question.x | question.y).bit_count() > 2
    if question.options.direct or several or graph.kind not in ("dag", "admg"):
        return None
    everyone = replace(
        question, graph=graph.replace(selected=(), latent=graph.latent | graph.selected)
    )
    if not everyone.adjustable:
        return None
    cuts = Cuts(graph.bits, question.x, selected, everyone.allowed, question.y)
    if (screen := cuts.cheapest()) is None:
        return None
    z = everyone.cuts(keep=screen & ~question.y).cheapest()
    if z is None or connect(graph.bits, question.x, selected, z | question.y).nodes & selected:
        return None
    adjusted, x, y = question.chosen(z), question.say(question.x), question.say(question.y)
    given = f" given {listed(adjusted)}" if adjusted else ""
    sentence = (
        f"As in a case-control study, the odds ratio of {x} and {y}{given} is the causal one of "
        "the population. Risks and their differences are lost."
    )
    return Statement(sentence, Witness(adjusted | graph.selected))


def recovering_set(question: Question) -> int | None:
    """Return a valid set that recovers the population's effect, if any does."""
    if not question.adjustable:
        return None
    graph, pool = question.backdoor, question.widest & ~question.selected
    external = Cuts(graph, question.y, question.selected, pool).cheapest()
    return None if external is None else question.cuts(keep=external).cheapest()
