"""The answer to a question of separation in plain words, with its reason and a way to change it."""

from dataclasses import dataclass
from itertools import islice

from dagscope.errors import LimitError
from dagscope.graph.bits import members
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.prose import listed
from dagscope.queries.chains import reading_of
from dagscope.queries.pages import first
from dagscope.queries.paths import PathReport, judge, member_path, open_path, paths
from dagscope.queries.separation import Sides, separates, sides
from dagscope.queries.separators import cuts_of

_NO_PATH_FOUND = Statement("The search for an open path to show stopped early.")


@dataclass(frozen=True)
class Fix:
    """A small change to the given set that separates the sides. `given` is the set after it."""

    add: tuple[str, ...]
    remove: tuple[str, ...]
    given: tuple[str, ...]

    @staticmethod
    def between(old: tuple[str, ...], new: tuple[str, ...]) -> "Fix":
        add = tuple(name for name in new if name not in old)
        return Fix(add, tuple(name for name in old if name not in new), new)

    @property
    def sentence(self) -> str:
        steps = {"add": self.add, "remove": self.remove}
        words = ", and ".join(f"{verb} {listed(names)}" for verb, names in steps.items() if names)
        return f"To separate them, {words}"

    @property
    def witness(self) -> Witness:
        return Witness.of(self.add + self.remove)


@dataclass(frozen=True)
class Separation:
    """`sentence` is the verdict and `reason` says why.

    Connected sides have an open `path`, and either a `fix` or the `obstacle` to any. `separated`
    is None where the marks of an illegal PAG or CPDAG give both answers.
    """

    separated: bool | None
    sentence: str
    reason: str
    witness: Witness
    path: PathReport | None = None
    fix: Fix | None = None
    obstacle: Statement | None = None

    @property
    def verdict(self) -> str:
        return {True: "Separated", False: "Not separated", None: "Unsure"}[self.separated]


def explain_separation(
    graph: Graph, x: Names, y: Names, given: Names = (), reading: str = "lwf"
) -> Separation:
    """Return whether `given` separates `x` from `y`, why, and if not, what would."""
    asked, names = sides(graph, x, y, given), graph.bits.names
    held = names(asked.given & ~graph.selected_mask)
    left, right = listed(names(asked.x)), listed(names(asked.y))
    condition = f" given {listed(held)}" if held else ""
    if graph.selected:
        condition += f", among cases selected on {listed(graph.selected)}"
    claim = (
        f"{left} {'is' if asked.x.bit_count() == 1 else 'are'} independent of {right}{condition}"
    )
    separated = separates(graph, asked, reading)
    if doubt := _doubt(graph, asked, separated):
        reason = f"The marks of this {graph.kind.upper()} contradict each other: {doubt}"
        return Separation(None, f"The graph cannot say whether {claim}.", reason, doubt.witness)
    if separated:
        why = _why_separated(graph, asked, reading)
        return Separation(True, f"{claim}.", why.sentence, why.witness)
    path = _open_path(graph, asked, reading)
    why = Statement(path.sentence, path.witness) if path else _NO_PATH_FOUND
    try:
        fix = _fix(graph, asked, reading)
        obstacle = None if fix else _obstacle(graph, asked, path, reading)
    except LimitError as error:
        fix, obstacle = None, Statement(str(error))
    sentence = f"{left} can be associated with {right}{condition}."
    return Separation(False, sentence, why.sentence, why.witness, path, fix, obstacle)


def _doubt(graph: Graph, asked: Sides, separated: bool) -> Statement | None:
    """Say so if the paths, read by their marks, disagree with the one graph that was searched."""
    if graph.kind not in ("pag", "cpdag"):
        return None
    x, y, given = map(graph.bits.names, asked)
    found = first(islice(paths(graph, x, y, given, only_open=True), 1), None)
    if separated and found.items:
        shown = found.items[0].path
        return Statement(f"{shown} looks open, yet settling the rest can block it.", shown.witness)
    if not (found.items or found.stopped) and (path := member_path(graph, asked)):
        return Statement(f"no path looks open, yet settling them can open {path}.", path.witness)
    return None


def _why_separated(graph: Graph, asked: Sides, reading: str) -> Statement:
    x, y, given = map(graph.bits.names, asked)
    shortest = first(paths(graph, x, y, given, reading=reading), 1)
    if not shortest.items:
        sure = " that could carry dependence" * (graph.kind in ("pag", "cpdag"))
        return Statement(f"No path{sure} joins them.")
    path = shortest.items[0]
    if not shortest.more and not shortest.stopped:
        return Statement(f"The only path, {path.path}, is blocked: {path.reason}.", path.witness)
    sentence = f"Every path is blocked. The shortest is {path.path}, where {path.reason}."
    return Statement(sentence, path.witness)


def _open_path(graph: Graph, asked: Sides, reading: str) -> PathReport | None:
    x, y, given = map(graph.bits.names, asked)
    try:
        path = open_path(graph, x, y, given, reading=reading)
    except LimitError:
        return None
    return judge(graph, path, given, reading) if path else None


def _fix(graph: Graph, asked: Sides, reading: str) -> Fix | None:
    """Take the fewer changes: only to add, or to start afresh and keep what does no harm."""
    bits = graph.bits
    observed, selected = bits.mask(graph.observed), graph.selected_mask
    afresh = cuts_of(graph, asked._replace(given=selected), observed, reading)
    if (other := afresh.cheapest(lambda node: not asked.given >> node & 1)) is None:
        return None
    for node in members(asked.given & ~other):
        if separates(graph, asked._replace(given=other | 1 << node), reading):
            other |= 1 << node
    wider = cuts_of(graph, asked, observed, reading).cheapest() if asked.given & ~other else None
    best = min(other, wider or other, key=lambda cut: (cut ^ asked.given).bit_count())
    return Fix.between(bits.names(asked.given & observed), bits.names(best & observed))


def _obstacle(graph: Graph, asked: Sides, shown: PathReport | None, reading: str) -> Statement:
    """No set will do: show a path that is open even given all that could help."""
    bits, start = graph.bits, "No set of measured variables separates them"
    selected = graph.selected_mask
    helpful = bits.anterior(asked.x | asked.y | selected) & bits.mask(graph.observed)
    widest = asked._replace(given=helpful & ~(asked.x | asked.y) | selected)
    stubborn = None if reading_of(graph, reading) else _open_path(graph, widest, reading)
    if stubborn is None or (shown and shown.path == stubborn.path and not stubborn.openers):
        return Statement(f"{start}.", shown.witness if shown else Witness())
    if colliders := [name for name in stubborn.openers if name not in graph.selected]:
        return Statement(
            f"{start}: blocking the other paths opens {stubborn.path} at {listed(colliders)}.",
            stubborn.path.witness,
        )
    return Statement(f"{start}: nothing can block {stubborn.path}.", stubborn.path.witness)
