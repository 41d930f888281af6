"""The tests behind the marks: each pair that the collider rules relied on is put to the data."""

from collections.abc import Iterable, Iterator

from dagscope.data.tester import Tester, padded
from dagscope.discovery.result import Separation
from dagscope.discovery.settings import Settings
from dagscope.graph.bits import members
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.orientation import Step
from dagscope.prose import counted, listed, p_value_text
from dagscope.queries.cuts import Cuts

_PLAIN = 1e-3  # Times alpha, and shared among the tests: a p-value that is no accident.


def tested(
    mag: Graph, steps: Iterable[Step], tester: Tester, settings: Settings
) -> list[Separation]:
    """Test the ends of each triple or path that set a mark, given a set that separates them."""
    bits, names = mag.bits, mag.nodes
    ends = {(s.path[0], s.path[-1]) for s in steps if s.rule in ("R0", "R1", "R4", "R7")}
    depth = min(tester.depth, len(names) if settings.depth is None else settings.depth)
    questions = []
    for x, y in sorted({tuple(sorted(bits.index[name] for name in pair)) for pair in ends}):
        given = Cuts(bits, 1 << x, 1 << y, bits.everything).closest()
        if given is not None and given.bit_count() <= depth:
            questions.append((x, y, *members(given)))
    if not questions:
        return []
    found = tester.outcomes(padded(questions))
    tests = []
    for number in tester.trusted(found).nonzero()[0].tolist():
        a, b, *held = (names[node] for node in questions[number])
        p_value = float(found.p_value[number])
        tests.append(Separation(min(a, b), max(a, b), tuple(sorted(held)), p_value))
    return tests


def doubts(tests: list[Separation], alpha: float) -> Iterator[Statement]:
    """Say where the data plainly deny a separation."""
    if failed := [test for test in tests if test.p_value < alpha * _PLAIN / len(tests)]:
        x, y, given, p_value = min(failed, key=lambda test: test.p_value)
        yield Statement(
            f"For {counted(len(failed), 'pair')} with no edge, a test still finds a relation, so "
            f"marks near them are less sure. The plainest is {x} with {y} given {listed(given)} "
            f"({p_value_text(p_value)}). A lower penalty gives more edges.",
            Witness.of(name for test in failed for name in test[:2]),
        )
