"""From the best-scoring graph to a PAG, by way of its MAG and the targeted tests."""

from dagscope.data.encoding import Encoded
from dagscope.data.tester import Tester
from dagscope.discovery.guided.evidence import doubts, tested
from dagscope.discovery.guided.fitting import best_fit
from dagscope.discovery.guided.permissions import Permissions
from dagscope.discovery.guided.pruning import prune, rules_without, separable
from dagscope.discovery.result import Discovery, in_order
from dagscope.discovery.settings import Settings
from dagscope.graph.graph import Graph
from dagscope.graph.projections import to_mag
from dagscope.progress import Progress, part_of, silent

_ATTEMPTS = 6  # To find a graph that does not get round the knowledge by a chain of edges.


def search(
    data: Encoded, tester: Tester, settings: Settings, progress: Progress = silent
) -> Discovery:
    """Return the PAG of the sparsest causal graph that explains the data."""
    permissions = Permissions(data.names, settings.knowledge)
    for attempt in range(_ATTEMPTS):
        share = part_of(progress, 0.8 * (attempt > 0), 0.8)
        fit = best_fit(data, tester, settings, permissions, share)
        mag = to_mag(fit.graph)
        if not permissions.tighten(fit.graph, mag):
            break
    cuts = fit.telling(mag, separable(mag, tester, settings, part_of(progress, 0.8, 0.9)))
    mag = prune(mag, cuts, fit.holds, settings, part_of(progress, 0.9, 0.95))
    progress("Orienting the edges", 0.95)
    rules = rules_without(mag, {})
    settings.knowledge.orient(marks := rules.marks)
    rules.complete_pag(settings.selection and any(mag.bits.neighbours))
    tests = tested(mag, marks.steps, tester, settings)
    return Discovery(
        Graph(sorted(data.names), in_order(marks.edges()), "pag"),
        settings,
        separations=tuple(test for test in tests if test.p_value > settings.alpha),
        steps=tuple(marks.steps),
        conflicts=tuple(marks.conflicts.values()),
        notes=(*fit.notes, *doubts(tests, settings.alpha)),
    )
