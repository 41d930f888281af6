"""Values that come from the data, and the constraints that data can test."""

from pandas import DataFrame
from pandas.api.types import is_numeric_dtype

from dagscope.constraints.checking import check_model
from dagscope.constraints.listing import list_constraints
from dagscope.constraints.verdict import ModelCheck
from dagscope.data.independence import independence_test
from dagscope.errors import QueryError
from dagscope.graph.edge import Statement
from dagscope.lessons.values import Asked, Value, number, verdict, words


def rows(asked: Asked) -> Value:
    return number(asked.data.rows, "0")


def share(asked: Asked) -> Value:
    """Of the rows with the given states, those that have the others too."""
    data = asked.data
    hits = among = _among(asked, *asked.event)
    for name, state in asked.event.items():
        if not (data.frame[name].astype(str) == state).any():
            raise QueryError(f"No row has {name} = {state}.")
        hits = hits[hits[name].astype(str) == state]
    return number(len(hits) / len(among), "1%", Statement(f"{len(hits):,} of {len(among):,}"))


def independent(asked: Asked, x: str, y: str) -> Value:
    found = independence_test(asked.data, x, y, asked.given)
    reason = Statement(found.sentence, found.witness)
    return verdict(found.independent, "independent", "dependent", reason)


def correlation(asked: Asked, x: str, y: str) -> Value:
    found = independence_test(asked.data, x, y, asked.given, "fisher-z")
    return number(found.effect, "2", Statement(found.sentence, found.witness))


def slope(asked: Asked, x: str, y: str) -> Value:
    """Of a plain regression, in the rows with the given states."""
    among = _among(asked, x, y)
    if not all(is_numeric_dtype(among[name]) for name in (x, y)):
        raise QueryError(f"A slope needs numbers in {x} and {y}.")
    return number(among[x].cov(among[y]) / among[x].cov(among[x]))


def _among(asked: Asked, *known: str) -> DataFrame:
    """Return the rows with the given states that have values for the `known` variables."""
    data = asked.data
    data.require(*known, *asked.observed)
    among = data.frame.dropna(subset=list(known))
    for name, state in asked.observed.items():
        among = among[among[name].astype(str) == state]
    if among.empty:
        raise QueryError("No row has the given states.")
    return among


def constraints(asked: Asked, *families: str) -> Value:
    found = list_constraints(asked.graph, families)
    return number(len(found.entries), "0", Statement(found.sentence))


def constraint(asked: Asked, family: str) -> Value:
    """The first of its family."""
    for entry in list_constraints(asked.graph, family, limit=1).entries:
        return words(entry.formula.text, Statement(entry.sentence, entry.witness))
    return words("none")


def fits(asked: Asked, *families: str) -> Value:
    found = _checked(asked, families)
    reason = Statement(f"{found.sentence} {found.reason}", found.witness)
    return verdict(not found.rejected, "passes", "fails", reason)


def excess(asked: Asked, family: str) -> Value:
    """How far the data lie beyond the family's worst constraint."""
    if not (checks := _checked(asked, (family,)).checks):
        raise QueryError(f"The graph has no constraint of the family {family} to test.")
    worst = max(checks, key=lambda check: check.effect)
    return number(worst.effect, "2", Statement(worst.sentence, worst.witness))


def _checked(asked: Asked, families: tuple[str, ...]) -> ModelCheck:
    return check_model(asked.graph, asked.data, families=families)
