"""Whether two graphs imply the same independences, and one that tells them apart if not."""

from dataclasses import dataclass
from itertools import combinations

from dagscope.errors import LimitError, QueryError
from dagscope.graph.bits import members
from dagscope.graph.classes import rules_for
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.legality import faults
from dagscope.graph.member import as_drawn
from dagscope.graph.projections import to_mag
from dagscope.graph.reach import connect
from dagscope.graph.rules import Rules, Walk
from dagscope.prose import listed
from dagscope.queries.separation import is_separated, sides
from dagscope.queries.separators import minimal_separators

MAX_CHAIN_NODES = 300


@dataclass(frozen=True)
class Difference:
    """`x` and `y` are independent given `given` in only one graph: the first if `in_first`."""

    x: str
    y: str
    given: frozenset[str]
    in_first: bool


@dataclass(frozen=True)
class Comparison:
    """The verdict, and what is to be said of each graph, with witnesses in that graph."""

    verdict: str
    reason: str
    difference: Difference | None
    first: tuple[Statement, ...]
    second: tuple[Statement, ...]

    @property
    def sentence(self) -> str:
        return f"{self.verdict} {self.reason}"

    @property
    def equivalent(self) -> bool:
        return self.difference is None


def markov_equivalent(g: Graph, h: Graph) -> bool:
    """Return whether the graphs, of any kinds, have the same observed nodes and independences."""
    return set(g.observed) == set(h.observed) and _difference(g, h) is None


def compare(
    g: Graph, h: Graph, titles: tuple[str, str] = ("the first graph", "the second graph")
) -> Comparison:
    """Compare the independences among the variables that both graphs measure.

    Raises `QueryError` if there are fewer than two of those.
    """
    shared = set(g.observed) & set(h.observed)
    if len(shared) < 2:
        raise QueryError(
            f"The graphs need two measured variables in common, and have {listed(shared, 'none')}. "
            "Names must match exactly."
        )
    found = _difference(*(e.replace(latent=e.latent | {*e.observed} - shared) for e in (g, h)))
    whole = len(shared) == len(g.observed) == len(h.observed)
    scope = "" if whole else f" on the {len(shared):,} measured variables they share"
    if found is None:
        verdict = f"Markov equivalent{scope}."
        reason = "The two imply the same independences, so no test of those can tell them apart."
    else:
        holds, fails = titles if found.in_first else titles[::-1]
        verdict = f"Not Markov equivalent{scope}."
        reason = (
            f"{found.x} and {found.y} are independent{_condition(found)} in {holds}, "
            f"but not in {fails}."
        )
    if "chain" in (g.kind, h.kind):
        reason += " Chain graphs are read as LWF here."
    for graph, title in zip((g, h), titles, strict=True):
        if graph.kind in ("pag", "cpdag") and faults(graph):
            noun = KINDS[graph.kind].title
            reason += f" Since {title} is not a legal {noun}, a graph that is close stands in."
    return Comparison(verdict, reason, found, _remarks(g, h, found), _remarks(h, g, found))


def _condition(found: Difference) -> str:
    return f" given {listed(found.given)}" if found.given else ""


def _remarks(graph: Graph, other: Graph, found: Difference | None) -> tuple[Statement, ...]:
    remarks = [_standing(graph, found)] if found else []
    theirs, their_edges = set(other.observed), set(other.edges)
    if alone := [name for name in graph.observed if name not in theirs]:
        sentence = f"Measured only here, so treated as hidden: {listed(alone)}."
        remarks.append(Statement(sentence, Witness.of(alone)))
    if edges := [edge for edge in graph.edges if edge not in their_edges]:
        sentence = f"Drawn only here: {listed(map(str, edges))}."
        remarks.append(Statement(sentence, Witness.of(edges=edges)))
    return tuple(remarks)


def _standing(graph: Graph, found: Difference) -> Statement:
    x, y, nodes = found.x, found.y, Witness.of((found.x, found.y, *found.given))
    if is_separated(graph, x, y, found.given):
        return Statement(f"{x} and {y} are independent{_condition(found)}.", nodes)
    sentence = f"{x} and {y} may be dependent{_condition(found)}"
    asked = sides(graph, x, y, found.given)
    if graph.kind == "chain" or not (path := connect(graph.bits, *asked).path_to(asked.y)):
        return Statement(f"{sentence}.", nodes)
    path = as_drawn(graph, path)
    return Statement(f"{sentence}: {path} is open.", nodes | path.witness)


def _difference(g: Graph, h: Graph) -> Difference | None:
    return _unlike_in_chains(g, h) if "chain" in (g.kind, h.kind) else _unlike_in_mags(g, h)


def _unlike_in_mags(g: Graph, h: Graph) -> Difference | None:
    """Equivalent MAGs share their adjacencies, and their colliders on unshielded triples and on
    discriminating paths (Spirtes & Richardson 1997). The orientation rules ask about just the
    polynomially many that matter, and up to the first disagreement they ask the same of both."""
    order = sorted(g.observed)
    mags = [to_mag(graph).replace(nodes=order) for graph in (g, h)]
    one, other = (mag.bits for mag in mags)

    def apart(a: int, b: int, in_first: bool) -> Difference:
        x, y = sorted((order[a], order[b]))
        return Difference(x, y, next(minimal_separators(mags[not in_first], x, y)), in_first)

    for a in range(len(order)):
        for b in members(one.adjacent(a) ^ other.adjacent(a)):
            return apart(a, b, in_first=not one.adjacent(a) >> b & 1)
    rules, check, disputed = rules_for(one), rules_for(other).is_collider, list[Walk]()

    def is_collider(path: Walk) -> bool | None:
        if (verdict := rules.is_collider(path)) != check(path) and not disputed:
            disputed.append(path)
        return verdict

    Rules(rules.marks, is_collider).complete_pag(selection=False)  # R5-R7 ask nothing.
    return apart(disputed[0][0], disputed[0][-1], in_first=True) if disputed else None


def _unlike_in_chains(g: Graph, h: Graph) -> Difference | None:
    """All independences of a graph follow from one for each pair that can be separated, given the
    pair's anterior (Lauritzen & Sadeghi 2018). So it is enough to try those in the other graph."""
    if len(g.observed) > MAX_CHAIN_NODES:
        raise LimitError(f"A chain graph can be compared up to {MAX_CHAIN_NODES} variables.")
    for one, other in ((g, h), (h, g)):
        bits, observed = one.bits, one.bits.mask(one.observed)
        above = {name: bits.anterior(bits.mask([name, *one.selected])) for name in one.observed}
        for x, y in combinations(sorted(one.observed), 2):
            given = set(bits.names((above[x] | above[y]) & observed)) - {x, y}
            if is_separated(one, x, y, given) and not is_separated(other, x, y, given):
                for name in sorted(given):
                    fewer = given - {name}
                    if is_separated(one, x, y, fewer) and not is_separated(other, x, y, fewer):
                        given = fewer
                return Difference(x, y, frozenset(given), one is g)
    return None
