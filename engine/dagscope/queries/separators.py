"""The sets of measured variables that separate two sides."""

from collections.abc import Iterator

from dagscope.errors import QueryError
from dagscope.graph.graph import Graph, Names
from dagscope.prose import listed
from dagscope.queries.chains import AmpCuts, reading_of, searchable
from dagscope.queries.cuts import Cuts
from dagscope.queries.separation import Sides, sides


def minimal_separators(
    graph: Graph, x: Names, y: Names, include: Names = (), exclude: Names = (), reading: str = "lwf"
) -> Iterator[frozenset[str]]:
    """Yield each set that separates `x` from `y` and has no part that would do; small ones first.

    Every set holds `include` and avoids `exclude`. Selected nodes go without saying.
    """
    bits, asked = graph.bits, sides(graph, x, y, include)
    observed, barred = bits.mask(graph.observed), graph.mask(exclude)
    if both := bits.names(asked.given & barred):
        raise QueryError(f"{listed(both)} cannot be both given and left out.")
    cuts = cuts_of(graph, asked, observed & ~barred, reading)
    return (frozenset(bits.names(cut & observed)) for cut in cuts.small_first())


def cuts_of(graph: Graph, asked: Sides, allowed: int, reading: str = "lwf") -> Cuts | AmpCuts:
    """Return the minimal separators that hold `asked.given`, for a graph of any kind."""
    if reading_of(graph, reading) == "amp":
        return AmpCuts(graph.bits, asked.x, asked.y, allowed, asked.given)
    return Cuts(searchable(graph, reading)[0], asked.x, asked.y, allowed, asked.given)
