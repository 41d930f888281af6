"""A question about an effect, put as a question of separation.

A set is valid for adjustment if the graph is amenable, the set holds no forbidden node, and it
separates exposures from outcomes in the proper back-door graph (Perković et al. 2018).
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from dagscope.errors import QueryError
from dagscope.graph.bits import BitGraph, closure, members, step
from dagscope.graph.edge import Edge, Mark
from dagscope.graph.graph import Graph, Names
from dagscope.graph.kinds import KINDS
from dagscope.graph.reach import connect
from dagscope.graph.visibility import visible_edges
from dagscope.prose import listed
from dagscope.queries.cuts import Cuts
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.relatives import arrows_where, sure_arrows

CAUSAL_KINDS = ("dag", "admg", "mag", "pag", "cpdag")
TOTAL_EFFECT = EffectOptions()


@dataclass(frozen=True)
class Question:
    """The effect of the nodes `x` on the nodes `y`. Sets of nodes are masks of `graph.bits`."""

    graph: Graph
    x: int
    y: int
    options: EffectOptions

    @staticmethod
    def of(graph: Graph, x: Names, y: Names, options: EffectOptions = TOTAL_EFFECT) -> "Question":
        """Raise `QueryError` if the graph cannot be asked this, saying why."""
        noun = KINDS[graph.kind].noun
        if graph.kind not in CAUSAL_KINDS:
            raise QueryError(
                f"{noun.capitalize()} describes dependence, not causes, so it has no effects."
            )
        if options.direct and graph.kind in ("mag", "pag"):
            raise QueryError(
                f"An arrow in {noun} means 'causes, directly or not', so it cannot single out a "
                "direct effect."
            )
        exposures, outcomes = graph.require(x), graph.require(y)
        if not (exposures and outcomes):
            raise QueryError("An effect needs an exposure and an outcome.")
        if both := set(exposures) & set(outcomes):
            raise QueryError(f"{listed(both)} cannot be both exposure and outcome.")
        for name in exposures + outcomes:
            role = "an exposure" if name in exposures else "an outcome"
            if name in graph.latent:
                raise QueryError(f"{name} is hidden, but {role} must be measured.")
            if name in graph.selected:
                raise QueryError(f"{name} is selected, so it does not vary and cannot be {role}.")
        graph.require([*sorted(options.include | options.exclude), *options.costs])
        return Question(graph, graph.bits.mask(exposures), graph.bits.mask(outcomes), options)

    def names(self, mask: int) -> tuple[str, ...]:
        return self.graph.bits.names(mask)

    def say(self, mask: int) -> str:
        """Return the nodes as they stand in a sentence."""
        return listed(sorted(self.names(mask)))

    def chosen(self, mask: int) -> frozenset[str]:
        """Return a set as the user would adjust for it: the selected nodes go without saying."""
        return frozenset(self.names(mask & ~self.selected))

    def unrestricted(self) -> "Question":
        """Return the same question with nothing that must be included or excluded."""
        if not (self.options.include or self.options.exclude):
            return self
        return replace(
            self, options=replace(self.options, include=frozenset(), exclude=frozenset())
        )

    def hiding(self, names: Collection[str]) -> "Question":
        """Return the same question with these variables hidden too, and so not adjusted for."""
        if not names:
            return self
        latent, adjusted = self.graph.latent.union(names), self.graph.adjusted.difference(names)
        return replace(self, graph=self.graph.replace(latent=latent, adjusted=adjusted))

    @property
    def hidden(self) -> int:
        return self.graph.latent_mask

    @property
    def selected(self) -> int:
        return self.graph.selected_mask

    @cached_property
    def onward(self) -> BitGraph:
        """An arrow for each way in which an edge may be causal, so a line gives two."""
        graph = self.graph
        return graph.bits if graph.kind in ("dag", "admg") else arrows_where(graph, _may_cause)

    @cached_property
    def causal(self) -> int:
        """The nodes after the exposures on paths that may carry the effect; 0 if none does."""
        if self.options.direct:
            return step(self.onward.children, self.x) & self.y
        return _between(self.onward, self.x, self.y)

    @cached_property
    def forbidden(self) -> int:
        """The nodes that may depend on the effect itself."""
        return self.onward.descendants(self.causal)

    @cached_property
    def backdoor(self) -> BitGraph:
        """The graph less the first arrow of each path that carries the effect."""
        return self.graph.bits.without_arrows(self.x, self.causal)

    @cached_property
    def undecided(self) -> Edge | None:
        """An edge that leaves every set invalid ("not amenable"), if there is one."""
        graph = self.graph
        if graph.kind in ("dag", "admg"):
            return None
        if self.options.direct:  # Its other end is needed as a cause, or forbidden as an effect.
            edges = (edge for name in self.names(self.causal) for edge in graph.incident(name))
            return next((e for e in edges if e.symbol == "---" and e.b not in self.outcomes), None)
        starts = [
            edge
            for name in self.exposures
            for edge in graph.incident(name)
            if edge.mark_a is not Mark.ARROW and self.causal >> graph.index[edge.b] & 1
        ]
        if unclear := [edge for edge in starts if edge.symbol != "-->"]:
            return unclear[0]
        if graph.kind == "cpdag" or not starts:
            return None
        visible = visible_edges(graph)
        return next((edge for edge in starts if edge not in visible), None)

    @cached_property
    def exposures(self) -> tuple[str, ...]:
        return self.names(self.x)

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        return self.names(self.y)

    @cached_property
    def eligible(self) -> int:
        """The nodes that a valid set could hold."""
        barred = self.x | self.y | self.forbidden | self.hidden | self.selected
        return self.graph.bits.everything & ~barred

    @cached_property
    def allowed(self) -> int:
        """The eligible nodes that the user has not excluded."""
        return self.eligible & ~self.graph.bits.mask(self.options.exclude)

    @cached_property
    def forced(self) -> int:
        """The nodes that every set holds: the selected ones, and those the user includes."""
        return self.selected | self.graph.bits.mask(self.options.include)

    @cached_property
    def widest(self) -> int:
        """The set that is valid if any is: all that is allowed and comes before the rest."""
        return self.forced | self.allowed & self.backdoor.anterior(self.x | self.y | self.forced)

    @cached_property
    def adjustable(self) -> bool:
        return self.is_valid(self.widest)

    @cached_property
    def overrestricted(self) -> bool:
        """Whether a set is valid, but none with what must be included and excluded."""
        return not self.adjustable and self.unrestricted().adjustable

    def is_valid(self, z: int) -> bool:
        """Return whether adjusting for `z`, among the selected, gives the effect."""
        if self.undecided or self.selected & self.forbidden or z & ~self.selected & ~self.eligible:
            return False
        return not connect(self.backdoor, self.x, self.y, z | self.selected).nodes & self.y

    def cuts(self, keep: int = 0) -> Cuts:
        """Return the minimal valid sets that hold `keep` too. The question must be `adjustable`.

        Among equals, those nearest the outcome come first: they give the more precise estimate.
        """
        return Cuts(self.backdoor, self.y, self.x, self.allowed, self.forced | keep)


def _may_cause(graph: Graph, edge: Edge) -> bool:
    return edge.mark_a is not Mark.ARROW


def _between(graph: BitGraph, x: int, y: int) -> int:
    """Return the nodes after `x` on directed paths to `y` that do not return to `x`."""
    return closure(graph.children, x) & closure(graph.parents, y & ~x, ~x) & ~x


def causal_edges(graph: Graph, direct: bool = False) -> frozenset[Edge]:
    """Return the arrows that surely carry the effect of the graph's exposures on its outcomes."""
    if graph.kind not in CAUSAL_KINDS or not (graph.exposure and graph.outcome):
        return frozenset()
    bits = sure_arrows(graph)
    x, y = bits.mask(graph.exposure), bits.mask(graph.outcome)
    heads = y & ~x if direct else _between(bits, x, y)
    return frozenset(
        Edge(graph.nodes[tail], "-->", head)
        for tail in members(x if direct else x | heads)
        for head in bits.names(bits.children[tail] & heads)
    )
