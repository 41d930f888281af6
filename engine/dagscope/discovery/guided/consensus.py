"""Choosing among graphs that fit about equally well.

The best score often rests on a lucky edge or two. The graph that agrees most with all the good
ones has fewer wrong marks, and unlike a vote on each mark, it has a legal PAG.
"""

from collections import Counter
from collections.abc import Sequence

from dagscope.graph.classes import orient_pag
from dagscope.graph.edge import Mark
from dagscope.graph.graph import Graph

_CLAIM = 0.9  # So a decided mark beats a circle only if 95% of the graphs have it.


def most_typical(graphs: Sequence[Graph]) -> int:
    """Return the place of the graph whose PAG differs from the others' in the fewest marks.

    The first has the best score, and a few more votes for it. Each mark that a PAG decides counts
    against it as well: among equals, the one that claims less is wrong less often.
    """
    votes = Counter(graphs)
    votes[graphs[0]] += len(graphs) // 6
    if len(votes) == 1:
        return 0
    ends = {
        graph: [
            (end.a, end.b, end.mark_b)
            for edge in orient_pag(graph).edges()
            for end in (edge, edge.mirrored())
        ]
        for graph in votes
    }
    agreeing = Counter[tuple[object, ...]]()
    for graph, count in votes.items():
        for end in ends[graph]:
            agreeing[end] += count
            agreeing[end[:2]] += count

    def distance(graph: Graph) -> float:  # Less that of the empty graph.
        return sum(
            votes.total() * (1 + _CLAIM * (end[2] is not Mark.CIRCLE))
            - agreeing[end]
            - agreeing[end[:2]]
            for end in ends[graph]
        )

    return graphs.index(min(votes, key=distance))
