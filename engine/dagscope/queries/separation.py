"""Whether one set of variables is separated from another given a third."""

from typing import NamedTuple

from dagscope.errors import QueryError
from dagscope.graph.graph import Graph, Names
from dagscope.graph.reach import connect, reach
from dagscope.prose import listed
from dagscope.queries.chains import reading_of, searchable


class Sides(NamedTuple):
    """A checked question, as masks. `given` holds the selected nodes too."""

    x: int
    y: int
    given: int


def sides(graph: Graph, x: Names, y: Names, given: Names = ()) -> Sides:
    """Raise `QueryError` if a side is empty, two sets overlap or a hidden node is given."""
    left, right = graph.mask(x), graph.mask(y)
    if not (left and right):
        raise QueryError("Choose at least one variable on each side.")
    if left & right:
        raise QueryError(f"{listed(graph.bits.names(left & right))} cannot be on both sides.")
    return Sides(left, right, _held(graph, left | right, given))


def _held(graph: Graph, ends: int, given: Names) -> int:
    held = graph.mask(given) | graph.selected_mask
    if ends & held:
        both = graph.bits.names(ends & held)
        if selected := graph.selected.intersection(both):
            raise QueryError(
                f"{listed(selected)} cannot be asked about: what is selected is always given."
            )
        raise QueryError(f"{listed(both)} cannot be both asked about and given.")
    if hidden := held & graph.latent_mask:
        names = listed(graph.bits.names(hidden))
        raise QueryError(f"{names} cannot be given: what is hidden is not measured.")
    return held


def is_separated(graph: Graph, x: Names, y: Names, given: Names = (), reading: str = "lwf") -> bool:
    """Return whether `given` and the selected nodes block every path from `x` to `y`.

    d-separation or its counterpart for the kind of graph, in linear time. `reading` matters for
    chain graphs alone: "lwf" or "amp".
    """
    return separates(graph, sides(graph, x, y, given), reading)


def separates(graph: Graph, asked: Sides, reading: str = "lwf") -> bool:
    x, y, given = asked
    bits, fixed = searchable(graph, reading, given)
    if bits.anterior(y).bit_count() < bits.anterior(x).bit_count():
        x, y = y, x  # The search ends sooner from the side with fewer causes.
    return not connect(bits, x, y, fixed).nodes & y


def still_connected(
    graph: Graph, x: Names, given: Names = (), reading: str = "lwf"
) -> frozenset[str]:
    """Return the other nodes, hidden ones too, that `given` does not separate from `x`."""
    sources = graph.mask(x)
    held = _held(graph, sources, given)
    bits, fixed = searchable(graph, reading, held)
    if reading_of(graph, reading) == "lwf":
        # Past what leads to `x` or is given, a walk that has come in by an arrow cannot turn back.
        near = sources | connect(bits, sources, 0, fixed).nodes & graph.bits.everything & ~held
        onward, beyond = graph.bits.forward_only(lines=True), ~bits.anterior(sources | held)
        met = near | reach(onward, near, 0, -1, beyond).nodes
    else:
        met = reach(bits, sources, bits.anterior(fixed), ~fixed).nodes
    return frozenset(graph.bits.names(met & graph.bits.everything & ~held & ~sources))
