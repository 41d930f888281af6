"""Values that follow from the graph alone."""

from dagscope.errors import QueryError
from dagscope.formats.dagitty import parse_graph
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import ROLES, Graph
from dagscope.lessons.values import Asked, Value, number, verdict, words
from dagscope.prose import counted, listed
from dagscope.queries.adjustment import adjustment_sets
from dagscope.queries.adjustment_check import check_adjustment
from dagscope.queries.effect import analyse_effect
from dagscope.queries.effect_findings import ADJUSTMENT
from dagscope.queries.equivalence import compare
from dagscope.queries.explanation import explain_edge, explain_gap
from dagscope.queries.front_door import front_door_sets, why_no_front_door
from dagscope.queries.identification import identify
from dagscope.queries.instruments import check_instrument
from dagscope.queries.separation_report import explain_separation
from dagscope.queries.separators import minimal_separators
from dagscope.queries.views import VIEWS, derive

VIEW_NAMES = ("drawn", *VIEWS, "found")


def separated(asked: Asked, x: str, y: str) -> Value:
    found = explain_separation(asked.graph, x, y, asked.given, asked.state.project.reading)
    reason = Statement(f"{found.sentence} {found.reason}", found.witness)
    return verdict(found.separated, "independent", "dependent", reason)


def separator(asked: Asked, x: str, y: str) -> Value:
    if (names := next(minimal_separators(asked.graph, x, y, asked.given), None)) is None:
        found = explain_separation(asked.graph, x, y, asked.given)
        return words("no set", found.obstacle or Statement(found.reason, found.witness))
    return words(listed(names), separated(asked.giving(names), x, y).reason)


def adjusts(asked: Asked, x: str, y: str) -> Value:
    found = check_adjustment(asked.graph, x, y, asked.given, asked.state.project.effect)
    return verdict(found.valid, "unbiased", "biased", Statement(found.sentence, found.witness))


def adjustment(asked: Asked, x: str, y: str) -> Value:
    options = asked.state.project.effect
    if (names := next(adjustment_sets(asked.graph, x, y, options), None)) is None:
        cards = analyse_effect(asked.graph, x, y, options).cards
        found = (each for card in cards if card.title == ADJUSTMENT for each in card.findings)
        return words("no set", next((Statement(f.sentence, f.witness) for f in found), None))
    return words(listed(names), adjusts(asked.giving(names), x, y).reason)


def effect(asked: Asked, x: str, y: str) -> Value:
    found = analyse_effect(asked.graph, x, y, asked.state.project.effect).verdict
    reason = Statement(f"{found.sentence} {found.reason}", found.witness)
    return Value(found.answer.value, found.sentence, reason)


def identifiable(asked: Asked, x: str, y: str) -> Value:
    found = identify(asked.graph, x, y, asked.given)
    reason = Statement(found.sentence, found.witness)
    return verdict(found.identifiable, "identifiable", "not identifiable", reason)


def formula(asked: Asked, x: str, y: str) -> Value:
    found = identify(asked.graph, x, y, asked.given)
    return words(
        found.equation.text if found.equation else "no formula",
        Statement(found.sentence, found.witness),
    )


def front_door(asked: Asked, x: str, y: str, *mediators: str) -> Value:
    doors = list(front_door_sets(asked.graph, x, y))
    if door := next((each for each in doors if each.mediators == set(mediators)), None):
        return verdict(True, "a front door", "", Statement(door.sentence, door.witness))
    rule = (
        f"{listed(mediators, 'The empty set')} will not do. A front door is a smallest set that "
        f"lies on every causal path from {x} to {y}, and shares no open back door with {x}."
    )
    reason = Statement(rule) if doors else why_no_front_door(asked.graph, x, y)
    return verdict(False, "", "no front door", reason)


def instrument(asked: Asked, x: str, y: str, *z: str) -> Value:
    if len(z) != 1:
        raise QueryError("Choose one variable as the instrument.")
    found = check_instrument(asked.graph, x, y, z, asked.given)
    reason = Statement(found.sentence, found.witness)
    return verdict(found.valid, "an instrument", "no instrument", reason)


def edge(asked: Asked, view: str, a: str, b: str) -> Value:
    """Its data are the symbols as read from `a`, such as "o->" or "--> <->", or "none"."""
    graph = _shown(asked, view)
    found = sorted(graph.edges_between(*graph.require([a, b])) if a != b else ())
    if view == "found":
        from dagscope.discovery.why import why

        run = asked.state.project.run
        told = [why(run, a, b)] if run else []
        reasons = [Statement(each.sentence, each.witness) for each in told]
    elif found:
        reasons = [explain_edge(asked.graph, view, each.canonical()) for each in found]
    elif view == "drawn":
        reasons = [Statement(f"No edge joins {a} and {b}.")]
    else:
        reasons = [explain_gap(asked.graph, view, a, b)]
    witness = Witness()
    for each in reasons:
        witness |= each.witness
    reason = Statement(" ".join(each.sentence for each in reasons), witness)
    symbols = " ".join(each.symbol for each in found) or "none"
    return Value(symbols, listed(map(str, found), "no edge"), reason)


def joined(asked: Asked, view: str, a: str, b: str) -> Value:
    found = edge(asked, view, a, b)
    return verdict(found.data != "none", "joined", "not joined", found.reason)


def edges(asked: Asked, view: str) -> Value:
    """Its data are their number."""
    found = _shown(asked, view).edges
    return Value(len(found), listed(map(str, found), "no edges", most=12))


def equivalent(asked: Asked, other: str) -> Value:
    titles = "your graph", "the other"
    found = compare(asked.graph, parse_graph(dagitty_text(other)), titles)
    return verdict(found.equivalent, "equivalent", "not equivalent", Statement(found.sentence))


def some_dag(asked: Asked) -> Value:
    """Whether a DAG on the measured variables alone has the same independences."""
    pag = derive(asked.graph, "pag").graph
    telling = [each for each in pag.edges if each.symbol in ("<->", "---", "--o")]
    reason = (
        f"Every graph with these independences has {telling[0]}, which no DAG can have."
        if telling
        else "No edge of the PAG needs a hidden or a selected variable."
    )
    return verdict(not telling, "some DAG", "no DAG", Statement(reason, Witness.of(edges=telling)))


def confounded(asked: Asked) -> Value:
    """Whether a hidden variable is a common cause of two measured ones."""
    pairs = [each for each in derive(asked.graph, "admg").graph.edges if each.symbol == "<->"]
    none = Statement("No hidden variable is a common cause of two measured ones.")
    reason = explain_edge(asked.graph, "admg", pairs[0]) if pairs else none
    return verdict(pairs, "confounded", "not confounded", reason)


def count(asked: Asked, *names: str) -> Value:
    said = f"That is {counted(len(names), 'variable')}"
    return number(len(names), "0", Statement(f"{said}, and not the number that was asked for."))


def has(asked: Asked, role: str, name: str) -> Value:
    if role not in ROLES:
        raise QueryError(f"There is no role called {role}. There are {listed(ROLES)}.")
    holds = asked.graph.require(name)[0] in asked.graph.roles[role]
    word = role.replace("latent", "hidden")
    reason = Statement(f"{name} is {'not ' * (not holds)}marked as {word}.", Witness.of([name]))
    return verdict(holds, word, f"not {word}", reason)


def variables(asked: Asked) -> Value:
    total = len(asked.graph.nodes)
    return number(total, "0", Statement(f"The graph has {counted(total, 'variable')}."))


def showing(asked: Asked, view: str) -> Value:
    on = checked_view(view) in asked.state.views
    reason = Statement(f"That view is {'not ' * (not on)}showing.")
    return verdict(on, "showing", "not showing", reason)


def checked_view(view: str) -> str:
    if view.lower() not in VIEW_NAMES:
        known = listed(VIEW_NAMES, most=len(VIEW_NAMES))
        raise QueryError(f"There is no view called {view}. There are {known}.")
    return view.lower()


def dagitty_text(text: str) -> str:
    """Bare statements are those of a DAG."""
    kind, brace, _ = text.partition("{")
    return text if brace and kind.strip().isalpha() else f"dag {{ {text}\n}}"


def _shown(asked: Asked, view: str) -> Graph:
    if checked_view(view) != "found":
        return derive(asked.graph, view.lower()).graph
    if (found := asked.state.project.found) is None:
        raise QueryError("No search has been run.")
    return found.graph
