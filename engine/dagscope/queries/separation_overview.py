"""The answers to show at each step while a question of separation is being put."""

from collections.abc import Iterator
from dataclasses import dataclass

from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph, as_names
from dagscope.prose import counted, listed
from dagscope.queries.pages import Page, streamed
from dagscope.queries.paths import PathReport, paths
from dagscope.queries.relatives import Relatives, relatives
from dagscope.queries.separation import still_connected
from dagscope.queries.separation_question import Question
from dagscope.queries.separation_report import Fix, Separation, explain_separation
from dagscope.queries.separators import minimal_separators


@dataclass(frozen=True)
class Overview:
    """What is `connected` to the first side and, once there is a second, the `answer`."""

    answer: Separation | None
    connected: Statement
    relatives: tuple[Relatives, ...]


def overview(graph: Graph, question: Question, reading: str = "lwf") -> Overview:
    x, _, given = question
    near = still_connected(graph, x, given, reading)
    number = counted(len(near), "variable is", "variables are") if near else "Nothing is"
    sentence = f"{number} {'still ' * bool(given)}connected to {listed(x)}."
    return Overview(
        explain_separation(graph, *question, reading) if question.complete else None,
        Statement(sentence, Witness.of(near)),
        relatives(graph, x, reading),
    )


def first_paths(
    graph: Graph, question: Question, only_open: bool, reading: str, limit: int
) -> Iterator[PathReport | Page[PathReport]]:
    return streamed(paths(graph, *question, only_open, reading), limit)


def first_separators(
    graph: Graph, question: Question, reading: str, limit: int
) -> Iterator[Fix | Page[Fix]]:
    """Stream the minimal separators, each as the change that makes it the given set."""
    x, y, given = question
    found = minimal_separators(graph, x, y, reading=reading)
    return streamed((Fix.between(given, as_names(each)) for each in found), limit)
