"""What fitting finds, in words. Free of heavy imports."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log

from dagscope.graph.edge import Edge, Witness
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed, p_value_text

MODELS = {
    "gaussian": "linear Gaussian model",
    "nested": "nested Markov model",
    "ordinary": "ordinary Markov model",
}


@dataclass(frozen=True)
class Fit:
    """`deviance` is against a model that fits any data. `p_value` is None where it says nothing."""

    model: str
    rows: int
    log_likelihood: float
    parameters: int
    deviance: float
    freedom: int
    p_value: float | None
    notes: tuple[str, ...] = ()

    @property
    def bic(self) -> float:
        """Lower is better."""
        return -2 * self.log_likelihood + self.parameters * log(self.rows)

    @property
    def sentence(self) -> str:
        if not self.freedom:
            return f"As a {MODELS[self.model]}, the graph fits any data."
        if self.p_value is None:
            return "The table is too sparse to judge the fit alone, but BIC can compare graphs."
        verdict = "fits the data badly" if self.p_value <= 0.05 else "is not refuted"
        return f"As a {MODELS[self.model]}, the graph {verdict} ({p_value_text(self.p_value)})."

    @property
    def figures(self) -> str:
        freedom = counted(self.freedom, "degree of freedom", "degrees of freedom")
        if self.freedom >= 10**9:
            freedom = "over a billion degrees of freedom"
        return (
            f"Deviance {self.deviance:,.1f} on {freedom}; "
            f"{counted(self.parameters, 'parameter')}; BIC {self.bic:,.1f}."
        )


@dataclass(frozen=True)
class Candidate:
    name: str
    fit: Fit
    weight: float  # Its posterior probability by BIC, if one of them is right and all were alike.

    @property
    def share(self) -> str:
        weight = self.weight
        return "over 99%" if weight > 0.99 else "under 1%" if weight < 0.01 else f"{weight:.0%}"


@dataclass(frozen=True)
class Ranking:
    candidates: tuple[Candidate, ...]  # Best first.
    notes: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        best = self.candidates[0]
        if tied := [each.name for each in self.candidates[1:] if each.weight > best.weight / 3]:
            return f"The data do not choose between {listed([best.name, *tied])}."
        return f"Of these graphs, the data favour {best.name}, with {best.share} of the weight."


@dataclass(frozen=True)
class Change:
    """One step of a search: an edge comes, goes, or takes the place of another."""

    removed: Edge | None
    added: Edge | None
    gain: float = 0  # By how much BIC falls.

    def applied(self, graph: Graph) -> Graph:
        edges = [edge for edge in graph.edges if edge != self.removed]
        edges += [self.added] if self.added else []
        two_headed = self.added and self.added.symbol == "<->"
        return graph.replace(edges=edges, kind="admg" if two_headed else graph.kind)

    @property
    def sentence(self) -> str:
        if self.removed and self.added:
            change = f"Change {self.removed} to {self.added}"
        else:
            change = f"Add {self.added}" if self.added else f"Remove {self.removed}"
        return f"{change}: BIC falls by {self.gain:,.1f}."

    @property
    def witness(self) -> Witness:
        edge = self.added or self.removed
        assert edge is not None
        gone, come = (frozenset(filter(None, [each])) for each in (self.removed, self.added))
        return Witness(frozenset((edge.a, edge.b)), gone, come)


@dataclass(frozen=True)
class Improvement:
    graph: Graph
    changes: tuple[Change, ...]
    before: Fit
    after: Fit
    stopped: bool = False  # At the limit of steps, with more to gain.

    @property
    def sentence(self) -> str:
        if not self.changes:
            return "No single change of an edge gives a better BIC."
        gain, many = self.before.bic - self.after.bic, len(self.changes) > 1
        return (
            f"{counted(len(self.changes), 'change')} lower{'s' * (not many)} BIC by {gain:,.1f}."
            + " The search stopped early; run it again from there." * self.stopped
        )


@dataclass(frozen=True)
class Factors:
    """`graph` is the given one with the new hidden nodes, less those that they `replace`."""

    indicators: Mapping[str, tuple[str, ...]]  # Of each factor.
    left_out: tuple[str, ...]
    replace: tuple[str, ...]
    graph: Graph
    fit: Fit | None  # Of the factors and their indicators alone.

    @property
    def sentence(self) -> str:
        if not self.indicators:
            return "No three variables behave as the measures of one hidden factor."
        return f"The tetrads point to {counted(len(self.indicators), 'hidden factor')}."

    @property
    def note(self) -> str:
        loads = [name for names in self.indicators.values() for name in names]
        shared = list(dict.fromkeys(name for name in loads if loads.count(name) > 1))
        notes = [
            f"{listed(shared)} {'measures' if len(shared) == 1 else 'measure'} more than one."
            * bool(shared),
            f"In no factor: {listed(self.left_out)}." * bool(self.left_out and self.indicators),
            f"They take the place of {listed(self.replace)}." * bool(self.replace),
            "This assumes linear relations.",
        ]
        return " ".join(filter(None, notes))
