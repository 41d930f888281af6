"""Instrumental sets (Brito & Pearl 2002): as many instruments as exposures, for a joint effect.

One conditioning set serves them all, as two-stage least squares needs. Given it, they are separated
from the outcome apart from the effect, and their covariances with the exposures have full rank.
An exposure that is not confounded may be its own instrument.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from dagscope.errors import LimitError
from dagscope.graph.bits import members
from dagscope.graph.edge import Path, Statement, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.reach import reach
from dagscope.queries.effect_question import Question
from dagscope.queries.generic_model import GenericModel
from dagscope.queries.instruments import (
    assumptions,
    candidates,
    condition,
    instrument_question,
    linkable,
    nearest_set,
)

MAX_TRIES = 5_000


@dataclass(frozen=True)
class InstrumentalSet:
    """The `witness` has a path from each instrument to each exposure that it is linked to."""

    instruments: frozenset[str]
    given: frozenset[str]
    sentence: str
    witness: Witness
    assumptions: tuple[Statement, ...]


def instrumental_sets(graph: Graph, x: Names, y: Names) -> Iterator[InstrumentalSet]:
    """Yield each instrumental set for the joint total effect of `x` on `y`, near ones first.

    The search is hard in general: it raises `LimitError` after `MAX_TRIES` failures in a row.
    """
    return _Search(instrument_question(graph, x, y)).sets()


class _Search:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._model = GenericModel(question.graph.bits)
        self._tries = count(1)
        self._useful: list[int] = []

    def sets(self) -> Iterator[InstrumentalSet]:
        """Take in one candidate at a time, and complete it with those that came before."""
        question, x, linked = self._question, self._question.x, 0
        for z in linkable(question, candidates(question, also=x & ~question.forbidden)):
            if (held := self._held(z)) is not None:
                linked |= self._ends(z, held)
                if linked == x:  # Else some exposure has no instrument yet.
                    yield from self._completed(z, held, x.bit_count() - 1, len(self._useful))
                self._useful.append(z)

    def _completed(self, z: int, held: int, lacking: int, end: int) -> Iterator[InstrumentalSet]:
        if not lacking:
            self._tries = count(1)
            if z != self._question.x:  # That would be plain adjustment.
                yield self._described(z, held)
            return
        for place in range(lacking - 1, end):
            if next(self._tries) > MAX_TRIES:
                raise LimitError(
                    f"The search for instrumental sets stopped after {MAX_TRIES:,} tries; "
                    "there may be sets that it did not reach."
                )
            more = z | self._useful[place]
            if (needed := self._held(more)) is not None:
                yield from self._completed(more, needed, lacking - 1, place)

    def _held(self, z: int) -> int | None:
        """Return a set given which `z` may be part of an instrumental set, if there is one."""
        held = nearest_set(self._question, z)
        if held is None or not self._ends(z, held):
            return None
        rank = self._model.rank(z | held, self._question.x | held)
        return held if rank == (z | held).bit_count() else None

    def _ends(self, z: int, held: int) -> int:
        graph = self._question.backdoor
        return (z | reach(graph, z, graph.ancestors(held), ~held).nodes) & self._question.x

    def _described(self, z: int, held: int) -> InstrumentalSet:
        question, graph = self._question, self._question.backdoor
        links: list[Path] = []
        for node in members(z & ~question.x):
            reached = reach(graph, 1 << node, graph.ancestors(held), ~held)
            links += filter(None, (reached.path_to(1 << end) for end in members(question.x)))
        given = question.chosen(held)
        among = " among the selected" if question.selected else ""
        own = question.say(z & question.x)
        remark = f" Nothing confounds {own}, which needs no other instrument." * bool(
            z & question.x
        )
        return InstrumentalSet(
            question.chosen(z),
            given,
            f"{{{', '.join(sorted(question.names(z)))}}} is an instrumental set"
            f"{condition(question, held)}{among}: it moves {question.say(question.x)} in enough "
            f"ways to tell their effects apart, and nothing else links it to "
            f"{question.say(question.y)}.{remark}",
            Witness.of(given | question.chosen(z), (e for link in links for e in link.edges)),
            assumptions(question, z, held, links),
        )
