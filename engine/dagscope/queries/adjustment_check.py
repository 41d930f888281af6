"""Whether the set that someone has in mind is valid, and the least change that would make it so."""

from dataclasses import dataclass
from itertools import chain, combinations, islice

from dagscope.graph.bits import members
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph, Names
from dagscope.prose import listed
from dagscope.queries.adjustment_faults import fault
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.effect_question import TOTAL_EFFECT, Question

MOST_TRIALS = 64


@dataclass(frozen=True)
class Fix:
    """A change that makes a set valid. `smallest` is False if a shorter one was not ruled out."""

    adjusted: frozenset[str]
    add: frozenset[str]
    drop: frozenset[str]
    smallest: bool

    @property
    def sentence(self) -> str:
        if not self.drop:
            also = " too" if self.adjusted != self.add else ""
            return f"Adjust for {listed(self.add)}{also}."
        if not self.add:
            return f"Stop adjusting for {listed(self.drop)}."
        return f"Adjust for {listed(self.add)} in place of {listed(self.drop)}."

    @property
    def witness(self) -> Witness:
        return Witness(self.add | self.drop)


@dataclass(frozen=True)
class AdjustmentCheck:
    """The verdict on one set. An invalid one has a `fix`, unless no set is valid."""

    adjusted: frozenset[str]
    valid: bool
    sentence: str
    witness: Witness
    fix: Fix | None = None


def check_adjustment(
    graph: Graph, x: Names, y: Names, z: Names, options: EffectOptions = TOTAL_EFFECT
) -> AdjustmentCheck:
    """Return whether adjusting for `z` gives the effect of `x` on `y`; if not, why, and a fix."""
    return check(Question.of(graph, x, y, options), graph.mask(z))


def check(question: Question, z: int) -> AdjustmentCheck:
    adjusted = question.chosen(z)
    if found := fault(question, z):
        fix = _smallest_fix(question, z & ~question.selected) if question.adjustable else None
        return AdjustmentCheck(adjusted, False, found.sentence, found.witness, fix)
    sentence = (
        f"Adjusting for {listed(adjusted)} closes every biasing path."
        if adjusted
        else "No biasing path is open."
    )
    return AdjustmentCheck(adjusted, True, sentence, Witness(adjusted))


def _smallest_fix(question: Question, z: int) -> Fix:
    """Try each choice of nodes to drop, adding the fewest that each then needs.

    Dropping an allowed node can help only if it does not come before `x`, `y` or a forced node.
    """
    kept = z & question.allowed
    loose = [1 << node for node in members(kept & ~question.widest)]
    drops = (sum(some) for size in range(len(loose)) for some in combinations(loose, size))
    best, changes, tried = 0, len(question.graph.nodes) + 1, 0
    for drop in chain([sum(loose)], islice(drops, MOST_TRIALS)):
        if drop.bit_count() >= changes:
            break
        tried += 1
        cut = question.cuts(keep=kept & ~drop).cheapest()
        if cut is not None and (count := ((cut ^ kept) & ~question.forced).bit_count()) < changes:
            best, changes = cut, count
    before, after = question.chosen(z), question.chosen(best)
    return Fix(after, after - before, before - after, smallest=tried <= MOST_TRIALS)
