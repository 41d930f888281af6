"""Entropic inequalities, derived for each small part of a graph that can have any."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, ClassVar

from dagscope.constraints.constraint import Constraint, Gap, Scope
from dagscope.constraints.inequalities.deletions import Deletion, deletions
from dagscope.constraints.inequalities.margins import Margin, Shape, confounded, projections
from dagscope.constraints.inequalities.notation import PLUS, among, conditional, primed, times, verb
from dagscope.constraints.inequalities.rings import districts, given_causes, rings, triangles
from dagscope.constraints.maths import Maths, names, number, sign
from dagscope.graph.bits import step
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph
from dagscope.prose import listed

if TYPE_CHECKING:
    from dagscope.constraints.inequalities.shannon import Term, Terms

_MOST_VARIABLES, _MOST_CAUSES, _MOST_PARTS = 4, 4, 100


@dataclass(frozen=True)
class Entropic(Constraint):
    assumes: ClassVar[str] = "discrete"
    margin: Margin
    terms: "Terms"

    @property
    def used(self) -> int:
        """The variables of the margin that it speaks of."""
        return step([t.a | t.b | t.given for t in self.terms], (1 << len(self.terms)) - 1)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.margin.named(self.used) + self.margin.given

    @property
    def formula(self) -> Maths:
        left = [self._written(term) for term in self.terms if term.factor > 0]
        right = [self._written(term) for term in self.terms if term.factor < 0]
        return PLUS.join(left) + sign("≤") + PLUS.join(right or [number(0)])

    @property
    def sentence(self) -> str:
        named, everyone = self.margin.named, listed(self.margin.named(self.used))
        left = [term for term in self.terms if term.factor > 0]
        right = [term for term in self.terms if term.factor < 0]
        if len(right) != 1:
            claim = f"The graph limits how much information {everyone} can have in common."
            return among(self.margin.given, claim)
        limit = verb(named(right[0].a | right[0].b), "holds", "share" if right[0].b else "hold")
        if len(left) == 1:
            _, a, b, given = left[0]
            known = f" beyond {listed(named(given))}" * bool(given)
            subject = f"What {listed(named(a))} can tell of {listed(named(b))}{known} is"
        else:
            subject = f"These links among {everyone} add up to"
        return among(self.margin.given, f"{subject} no more than the information that {limit}.")

    @property
    def witness(self) -> Witness:
        return self.margin.witness

    def implied_by(self, graph: Graph) -> bool:
        return self.margin.holds_in(graph)

    def _written(self, term: "Term") -> Maths:
        named = self.margin.named
        inside = names(*named(term.a)) + (sign(":") + names(*named(term.b)) if term.b else Maths())
        given = primed(named(term.given) + self.margin.given)
        return times(abs(term.factor), conditional("I" if term.b else "H", [inside], given))


def listed_entropic(graph: Graph, scope: Scope) -> Iterator[Entropic | Gap]:
    wanted = set(scope.about)
    yield from unsearched(graph, scope)
    found = parts(graph, scope)
    yield from derived(each for each in found if not wanted or wanted & {*each.names, *each.given})


def unsearched(graph: Graph, scope: Scope) -> Iterator[Gap]:
    """Yield what the search for `parts` left out."""
    return (each for each in deletions(graph, Scope(scope.about), True) if isinstance(each, Gap))


def derived(margins: Iterable[Margin]) -> Iterator[Entropic | Gap]:
    """Yield the inequalities of the smallest margins, then of larger ones while work allows."""
    if not (chosen := list(islice(margins, _MOST_PARTS + 1))):
        return
    from dagscope.constraints.inequalities.shannon import BUDGET, derive

    seen, work, unfinished = set[str](), dict[Shape, int](), set[str]()
    for margin in sorted(chosen[:_MOST_PARTS], key=lambda each: (len(each.names), len(each.given))):
        large = len(margin.names) > _MOST_VARIABLES or len(margin.shape.causes) > _MOST_CAUSES
        if large or (len(margin.names) == _MOST_VARIABLES and sum(work.values()) > BUDGET):
            unfinished.update(margin.names)
            continue
        derivation = derive(margin.shape)
        work[margin.shape] = derivation.work * (len(margin.names) == _MOST_VARIABLES)
        unfinished.update(() if derivation.complete else margin.names)
        for terms in derivation.inequalities:
            if (text := (each := Entropic(margin, terms)).formula.text) not in seen:
                seen.add(text)
                yield each
    if len(chosen) > _MOST_PARTS:
        yield Gap(
            f"Only {_MOST_PARTS} parts of the graph were worked out. Choose a variable for more."
        )
    if unfinished:
        yield Gap(
            f"Inequalities that take four or more of {listed(unfinished)} at once were not all "
            "derived: the work grows too fast.",
            Witness.of(unfinished),
        )


def parts(graph: Graph, scope: Scope) -> Iterator[Margin]:
    """Yield the e-separations, the rings, and each district of a small part with its parents."""
    if not confounded(graph):
        return
    bits, candidates = projections(graph)[0], list[Margin | None]()
    selected = bits.mask(graph.selected)
    for upstream in (True, False):
        for each in deletions(graph, Scope(scope.about), upstream):
            if isinstance(each, Deletion):
                candidates.append(_of_deletion(graph, each))
    for district in districts(graph):
        candidates += rings(graph, district)
        family = (district | step(bits.parents, district)) & ~selected
        if family.bit_count() == _MOST_VARIABLES and (whole := given_causes(graph, family, family)):
            candidates.append(whole)
    yield from filter(None, dict.fromkeys(candidates))
    for district in districts(graph):
        yield from (each for each in triangles(graph, district) if each not in candidates)


def _of_deletion(graph: Graph, each: Deletion) -> Margin | None:
    """What is given counts as a variable of the margin if it is an effect of the others."""
    bits = graph.bits
    kept = bits.mask([*each.a, *each.b, *each.deleted])
    kept |= bits.descendants(kept) & bits.mask(each.given)
    return Margin.of(graph, bits.names(kept), each.given)
