"""Classic FCI slowed down for a class: test by test, then rule by rule."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, groupby

from dagscope.arrays import Ints
from dagscope.data.dataset import Data
from dagscope.data.encoding import encode
from dagscope.data.independence import prepare
from dagscope.data.screening import screen
from dagscope.data.tester import Outcomes, Tester
from dagscope.discovery.constraint_search import constraint_search
from dagscope.discovery.oracle import Oracle
from dagscope.discovery.result import Discovery, Frame, Separation
from dagscope.discovery.settings import Settings
from dagscope.discovery.why import argue, conflict, evidence
from dagscope.errors import LimitError
from dagscope.graph.edge import Edge, Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.orientation import Orientation
from dagscope.prose import listed

MAX_VARIABLES = 15
MAX_TESTS = 100_000


class _Recorder(Tester):
    """Passes the questions on, and keeps each test once, under the stage that first asked it."""

    def __init__(self, tester: Tester) -> None:
        super().__init__(tester.names, tester.budget, tester.depth)
        self._tester, self.stage, self.fewest_rows = tester, "", tester.fewest_rows
        self.tests: dict[tuple[object, ...], tuple[str, Separation, bool]] = {}

    def enter(self, stage: str, done: float) -> None:
        self.stage = stage

    def outcomes(self, questions: Ints) -> Outcomes:
        if len(self.tests) + len(questions) > MAX_TESTS:
            raise LimitError(
                f"A replay shows up to {MAX_TESTS:,} tests, and this search needs more. "
                "Use fewer variables, or limit the depth."
            )
        found = self._tester.outcomes(questions)
        answers = questions.tolist(), found.p_value.tolist(), self.trusted(found).tolist()
        for question, p_value, reliable in zip(*answers, strict=True):
            x, y, *given = (self.names[node] for node in question if node >= 0)
            test = Separation(min(x, y), max(x, y), tuple(sorted(given)), p_value)
            self.tests.setdefault(test[:3], (self.stage, test, reliable))
        return found


def replay(source: Data | Graph, settings: Settings | None = None) -> tuple[Frame, ...]:
    """Return the steps of classic FCI on data, or on a graph as an oracle, whatever the method
    in `settings`. Raises `LimitError` past `MAX_VARIABLES`."""
    settings = replace(settings or Settings(), method="classic")
    if isinstance(source, Graph):
        settings.knowledge.check(source.observed)
        tester: Tester = Oracle(source)
        choice = None
    else:
        screening = screen(source)
        settings.knowledge.check((*screening.dataset.columns, *screening.excluded))
        _, tester, choice = prepare(encode(screening.dataset, settings.test), settings.test)
    if len(tester.names) > MAX_VARIABLES:
        raise LimitError(
            f"A replay takes up to {MAX_VARIABLES} variables; there are {len(tester.names):,}."
        )
    settings = replace(settings, knowledge=settings.knowledge.restricted(tester.names))
    recorder = _Recorder(tester)
    found = replace(constraint_search(recorder, settings, recorder.enter), choice=choice)
    return (*_tests(found, recorder), *_rules(found))


def _tests(found: Discovery, recorder: _Recorder) -> Iterator[Frame]:
    pairs = combinations(found.pag.nodes, 2)
    graph = found.pag.replace(edges=[Edge(a, "o-o", b) for a, b in pairs])
    opening = "FCI starts with an edge between every two variables, and tries to remove each."
    yield Frame("Start", opening, Witness(), graph, True)
    for stage, test, reliable in recorder.tests.values():
        edge = Edge(test.x, "o-o", test.y)
        if not graph.edges_between(test.x, test.y):
            continue
        removal = found.separation(test.x, test.y)
        sentence = evidence(found, removal if removal and removal.untested else test)
        witness = Witness.of((*test[:2], *test.given), [edge])
        if removes := removal is not None and set(removal.given) == set(test.given):
            graph = graph.replace(edges=[each for each in graph.edges if each != edge])
            sentence += " The edge goes."
        elif not reliable:
            sentence = f"Given {listed(test.given)}, the rows are too few to test {edge}."
        elif test.p_value > found.settings.alpha and removal is not None:
            continue  # The set that was kept has a larger p-value, and its own frame.
        elif test.p_value > found.settings.alpha:
            sentence += " The edge stays, because it is required."
        yield Frame(stage, sentence, witness, graph, removes)


def _rules(found: Discovery) -> Iterator[Frame]:
    pag, index = found.pag, found.pag.index
    marks = Orientation(pag.nodes, [sum(1 << index[e.b] for e in pag.incident(n)) for n in index])
    for _, group in groupby(found.steps, lambda step: (step.rule, frozenset(step.path))):
        for step in group:
            marks.set(index[step.other], index[step.at], step.mark, step.rule, ())
        graph = pag.replace(edges=marks.edges())
        argument = argue(replace(found, pag=graph), step)
        yield Frame("Orienting the edges", argument.sentence, argument.witness, graph, True)
    closing = Statement("No rule applies any more: this is the PAG. Its circles stay undecided.")
    for statement in (*(conflict(found, step) for step in found.conflicts), closing):
        yield Frame("Result", statement.sentence, statement.witness, pag, False)
