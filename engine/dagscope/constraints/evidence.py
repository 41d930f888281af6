"""What data say about a question of separation, beside what the graph says."""

from dataclasses import dataclass, replace
from itertools import product
from math import comb
from typing import TYPE_CHECKING

from dagscope.data.choices import Offer
from dagscope.errors import DataError
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.prose import listed
from dagscope.queries.pages import Page, first
from dagscope.queries.separation import sides
from dagscope.queries.separation_question import Question
from dagscope.queries.separation_report import explain_separation

if TYPE_CHECKING:
    from dagscope.data.dataset import Data, Dataset
    from dagscope.data.independence import Independence
    from dagscope.data.plots import Plot

MAX_PAIRS = 9
_OVERALL_ALPHA = 0.05
_OUTCOMES = {  # The gravest first.
    "conflict": "The graph rules that out: an edge or a hidden cause may be missing from it.",
    "unsure": "",
    "unseen": "The graph allows a relation, so it may be weak, cancel out, or not be there.",
    "allowed": "The graph allows that.",
    "agree": "That is what the graph predicts.",
}
_BY_CHANCE = (
    "The graph rules that out, but it makes many such claims, and one may fail like this by "
    "chance. The Constraints tab tests them together."
)


@dataclass(frozen=True)
class Evidence:
    """One pair's test, and whether the graph separates that pair."""

    test: "Independence"
    separated: bool

    @property
    def outcome(self) -> str:
        """One of "conflict", "agree" (neither has a relation), "allowed", "unseen", "unsure"."""
        if not self.test.independent:
            return "conflict" if self.separated else "allowed"
        if not self.test.reliable:
            return "unsure"
        return "agree" if self.separated else "unseen"

    @property
    def sentence(self) -> str:
        return f"{self.test.sentence} {_OUTCOMES[self.outcome]}".rstrip()

    @property
    def witness(self) -> Witness:
        return self.test.witness


def weigh_evidence(
    graph: Graph,
    data: "Data",
    x: Names,
    y: Names,
    given: Names = (),
    test: str = "auto",
    alpha: float = 0.01,
    reading: str = "lwf",
) -> Page[Evidence]:
    """Test each pair of an `x` and a `y`, up to `MAX_PAIRS`; the pairs share `alpha` equally.

    Columns are matched to nodes by name. The data are taken to hold the selected cases alone.
    Raises `DataError` if one of the variables is hidden or has no column.
    """
    from dagscope.data.independence import independence_test

    xs, ys, held = map(graph.bits.names, sides(graph, x, y, given))
    held = tuple(name for name in held if name not in graph.selected)
    dataset = _columns(graph, data, xs + ys + held)
    pairs = first(product(xs, ys), MAX_PAIRS)
    found = (
        Evidence(
            independence_test(dataset, a, b, held, test, alpha / len(pairs.items)),
            bool(explain_separation(graph, a, b, held, reading).separated),
        )
        for a, b in pairs.items
    )
    return Page(tuple(found), pairs.more)


def _columns(graph: Graph, data: "Data", names: tuple[str, ...]) -> "Dataset":
    from dagscope.data.dataset import as_dataset
    from dagscope.data.matching import match

    if hidden := graph.latent.intersection(names):
        raise DataError(f"The data cannot speak of what is hidden: {listed(hidden)}.")
    dataset = as_dataset(data)
    matching = match(dataset, graph)
    if missing := [name for name in names if name in matching.without_data]:
        raise DataError(matching.advice(missing[0]).sentence)
    return dataset.select({matching.columns[name]: name for name in names})


@dataclass(frozen=True)
class Testimony:
    """The evidence, ready to show. It holds no test, so the window need not load their code.

    `outcome` is the gravest among the pairs, and the `plot` is of a pair that has it. It is
    "slight" for a conflict that would not stand if every unlinked pair were tested.
    """

    outcome: str
    statements: tuple[Statement, ...]
    method: str
    offers: tuple[Offer, ...]
    plot: "Plot | None"


def testimony(
    graph: Graph, data: "Data", question: Question, test: str, alpha: float, reading: str
) -> Testimony:
    page = weigh_evidence(graph, data, *question, test, alpha, reading)
    order = list(_OUTCOMES)
    found = sorted(page.items, key=lambda each: (order.index(each.outcome), each.test.p_value))
    lead = found[0].test
    method = f"{lead.choice.sentence} A relation counts at p ≤ {lead.alpha:.2g}."
    if page.more:
        pairs = len(question.x) * len(question.y)
        method += f" Only the first {MAX_PAIRS} of {pairs:,} pairs were tested."
    outcome, sentences = found[0].outcome, [each.sentence for each in found]
    if outcome == "conflict" and lead.p_value * _unlinked_pairs(graph) > _OVERALL_ALPHA:
        outcome, sentences[0] = "slight", f"{lead.sentence} {_BY_CHANCE}"
    return Testimony(
        outcome,
        tuple(Statement(words, each.witness) for words, each in zip(sentences, found, strict=True)),
        method,
        lead.choice.offers,
        _plot(_columns(graph, data, (lead.x, lead.y, *lead.given)), lead),
    )


def _unlinked_pairs(graph: Graph) -> int:
    seen = set(graph.observed)
    linked = {frozenset((a, b)) for a, _, b in graph.edges if a in seen and b in seen}
    return comb(len(seen), 2) - len(linked)


def _plot(dataset: "Dataset", test: "Independence") -> "Plot | None":
    """Show what the test saw: for a partial correlation, the residuals that it correlates."""
    import numpy as np
    import pandas as pd

    from dagscope.data.encoding import encode
    from dagscope.data.plots import pair_plot

    if dataset.covariance is not None:
        return None
    if not test.given:
        return pair_plot(dataset, test.x, test.y)
    if test.test not in ("fisher-z", "rank"):
        plot = pair_plot(dataset, test.x, test.y, test.given[0])
        rest = f" The plot does not hold {listed(test.given[1:])} fixed; the test does."
        return replace(plot, sentence=plot.sentence + rest * (len(test.given) > 1))
    encoded = encode(dataset, test.test).complete_rows()
    columns = (encoded.ranked if test.test == "rank" else encoded).standardised
    ends, held = (
        columns[[encoded.names.index(name) for name in names]].T
        for names in ((test.x, test.y), test.given)
    )
    titles = [f"{name}, adjusted" for name in (test.x, test.y)]
    left = pd.DataFrame(ends - held @ np.linalg.lstsq(held, ends)[0], columns=titles)
    ranks = "the ranks of " * (test.test == "rank")
    sentence = (
        f"What is left of {ranks}{test.x} and {test.y} after adjusting for {listed(test.given)}, "
        "in standard deviations."
    )
    return replace(pair_plot(left, *titles), sentence=sentence)
