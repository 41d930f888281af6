"""Working out an expression, or a text with live values, in one state of the window."""

import re
from inspect import signature
from math import isclose, prod
from typing import Literal, NamedTuple

from dagscope.errors import QueryError
from dagscope.graph.edge import Statement
from dagscope.lessons.expressions import Call, Expression, Sum, parse, split
from dagscope.lessons.values import Asked, State, Value, function, number, verdict, words
from dagscope.prose import listed


class Span(NamedTuple):
    text: str
    look: Literal["", "bold", "value"] = ""


Text = tuple[Span, ...]


def plain(text: Text) -> str:
    return "".join(span.text for span in text)


def filled(template: str, state: State) -> Text:
    """A blank line parts paragraphs, which come out as one line each. `**` sets bold."""
    spans, bold = [], False
    for part in split(template.strip()):
        if isinstance(part, Expression):
            spans.append(Span(evaluate(part, state).text, "" if part.why else "value"))
            continue
        lines = "\n".join(re.sub(r"\s+", " ", each) for each in re.split(r"\n\s*\n", part))
        for place, piece in enumerate(lines.split("**")):
            bold ^= place > 0
            spans.append(Span(piece, "bold" if bold else ""))
    return tuple(span for span in spans if span.text)


def judged(condition: str, state: State) -> tuple[bool, Statement]:
    """Return whether it holds, and the engine's reason."""
    value = evaluate(parse(condition), state)
    if not isinstance(value.data, bool):
        raise QueryError(f"“{condition}” is neither true nor false. Compare it with <, > or =.")
    return value.data, value.reason or Statement("")


def evaluate(expression: Expression, state: State) -> Value:
    value = _sum(expression.left, state)
    if expression.relation:
        value = _compared(value, expression.relation, _sum(expression.right, state))
    if expression.negated:
        if not isinstance(value.data, bool):
            raise QueryError(f"“not” needs something true or false, and {value.text} is neither.")
        value = verdict(not value.data, "yes", "no", value.reason)
    if expression.format:
        value = number(_amount(value), expression.format, value.reason)
    if expression.why and value.reason:
        value = Value(value.data, value.reason.sentence, value.reason)
    return value


def _sum(terms: Sum, state: State) -> Value:
    products = [(sign, [_term(term, state) for term in product]) for sign, product in terms]
    if len(products) == len(products[0][1]) == 1:
        return products[0][1][0]
    return number(sum(sign * prod(map(_amount, product)) for sign, product in products))


def _compared(left: Value, relation: str, right: Value) -> Value:
    if relation == "=" and isinstance(left.data, str) and isinstance(right.data, str):
        return verdict(left.data == right.data, "yes", "no", left.reason or right.reason)
    a, b = _amount(left), _amount(right)
    found = "=" if isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) else "<" if a < b else ">"
    return verdict(found == relation, "yes", "no", left.reason or right.reason)


def _amount(value: Value) -> float:
    if isinstance(value.data, str):
        raise QueryError(f"“{value.text}” is no number.")
    return value.data


def _term(term: Call | float | str, state: State) -> Value:
    if isinstance(term, str):
        return words(term)
    if not isinstance(term, Call):
        return Value(term, f"{term:g}")
    asked, answer = Asked(state, term.about, term.given), function(term.name)
    names = asked.named(term.about)
    try:
        signature(answer).bind(asked, *names)
    except TypeError:
        wanted = ", ".join(list(signature(answer).parameters)[1:])
        raise QueryError(f"“{term.source}” does not fit {term.name}({wanted}).") from None
    value = answer(asked, *names)
    if unread := [item for items in asked.unread.values() for item in items]:
        raise QueryError(f"In “{term.source}”, {term.name} cannot take {listed(unread)} there.")
    return value
