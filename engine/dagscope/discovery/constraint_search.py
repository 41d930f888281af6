"""Classic FCI, FCI+, RFCI and PC: one skeleton, a second search or none, and the rules."""

from collections.abc import Callable, Iterator

from dagscope.data.tester import Tester
from dagscope.discovery.colliders import collider_test
from dagscope.discovery.fci_plus import search_hierarchies
from dagscope.discovery.possible_dsep import search_possible_d_sep
from dagscope.discovery.result import Discovery, Separation, in_order
from dagscope.discovery.rfci import check_triples, path_questions
from dagscope.discovery.settings import Settings
from dagscope.discovery.skeleton import Skeleton, as_masks
from dagscope.graph.bits import members
from dagscope.graph.edge import Edge, Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.orientation import Orientation
from dagscope.graph.rules import Rules, Walk
from dagscope.progress import Progress, part_of, silent
from dagscope.prose import counted, listed, p_value_text


def constraint_search(tester: Tester, settings: Settings, progress: Progress = silent) -> Discovery:
    skeleton = Skeleton(tester, settings)
    skeleton.search_neighbours(part_of(progress, 0, 0.5))
    cut_short = set(skeleton.bounded)
    if settings.method == "classic":
        search_possible_d_sep(skeleton, part_of(progress, 0.5, 0.9))
    unfinished, skeleton.bounded = skeleton.bounded, cut_short
    if settings.method == "fci+" or (settings.method == "classic" and unfinished):
        progress("Testing pairs given their hierarchies", 0.9)
        search_hierarchies(skeleton, unfinished if settings.method == "classic" else None)
    progress("Orienting the edges", 0.95)
    orient = _orient_as_rfci if settings.method == "rfci" else _orient
    return _result(skeleton, orient(skeleton, settings), settings, unfinished)


def _orient(
    skeleton: Skeleton, settings: Settings, consulted: Callable[[Walk], object] | None = None
) -> Rules:
    """Apply the knowledge and the rules. `consulted` hears of each discriminating path.

    Where marks conflict the first one stands, so the nodes go in an order that the data give:
    then renaming a column changes nothing.
    """
    order, verdict = skeleton.by_strength(), collider_test(skeleton, settings.collider_rule)

    def is_collider(places: Walk) -> bool | None:
        path = tuple([order[place] for place in places])
        if consulted and len(path) > 3:
            consulted(path)
        return verdict(path)

    names = [skeleton.tester.names[node] for node in order]
    rules = Rules(Orientation(names, as_masks(skeleton.adjacent[order][:, order])), is_collider)
    settings.knowledge.orient(rules.marks)
    if settings.method == "pc":
        rules.complete_cpdag()
    else:
        rules.complete_pag(settings.selection)
    rules.note_false_colliders()
    return rules


def _orient_as_rfci(skeleton: Skeleton, settings: Settings) -> Rules:
    """Orient, and start again if a test on a discriminating path removes one of its edges."""
    while True:
        check_triples(skeleton)
        paths: set[Walk] = set()
        rules = _orient(skeleton, settings, paths.add)
        questions = {question for path in paths for question in path_questions(skeleton, path)}
        if not skeleton.remove_minimally(sorted(questions)):
            return rules


def _result(
    skeleton: Skeleton, rules: Rules, settings: Settings, unfinished: set[tuple[int, int]]
) -> Discovery:
    names, placed = skeleton.tester.names, rules.marks.nodes
    edges = in_order(rules.marks.edges())
    if settings.method == "pc":
        edges = [e if e.symbol in ("-->", "<--") else Edge(e.a, "---", e.b) for e in edges]
    bounded = sorted(pair for pair in unfinished | skeleton.bounded if skeleton.adjacent[pair])
    return Discovery(
        Graph(names, edges, "cpdag" if settings.method == "pc" else "pag"),
        settings,
        separations=tuple(
            Separation(names[x], names[y], tuple([names[node] for node in given]), p_value)
            for (x, y), (given, p_value) in skeleton.separating.items()
        ),
        marginal=skeleton.marginal.tobytes(),
        steps=tuple(rules.marks.steps),
        conflicts=tuple(rules.marks.conflicts.values()),
        ambiguous=tuple(
            (placed[a], placed[b], placed[c])
            for (a, b), ends in rules.ambiguous.items()
            for c in members(ends)
            if placed[a] < placed[c]
        ),
        bounded=tuple((names[x], names[y]) for x, y in bounded),
        notes=tuple(_notes(skeleton, bounded)),
    )


def _notes(skeleton: Skeleton, bounded: list[tuple[int, int]]) -> Iterator[Statement]:
    tester, names = skeleton.tester, skeleton.tester.names
    for (x, y), (given, p_value) in sorted(skeleton.overruled.items()):
        yield Statement(
            f"The edge between {names[x]} and {names[y]} stays because it is required: the data "
            f"show no relation given {listed(names[v] for v in given)} ({p_value_text(p_value)}).",
            Witness.of([names[x], names[y]]),
        )
    if finished := [pair for pair in bounded if pair not in skeleton.bounded]:
        yield Statement(
            f"For {counted(len(finished), 'edge')}, Possible-D-SEP held more than "
            f"{tester.budget:,} sets. The smallest were tried, and the search of FCI+, "
            "which is also complete, took over.",
            Witness.of(names[node] for pair in finished for node in pair),
        )
    if cut_short := [pair for pair in bounded if pair in skeleton.bounded]:
        yield Statement(
            f"For {counted(len(cut_short), 'edge')} there were too many sets to try them all. "
            "A longer search might remove some of these edges.",
            Witness.of(names[node] for pair in cut_short for node in pair),
        )
    if tester.powerless:
        yield Statement(
            f"{counted(tester.powerless, 'test')} had too few rows to show independence, "
            "and removed no edge."
        )
