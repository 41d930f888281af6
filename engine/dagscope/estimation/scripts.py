"""A script in Python or R that repeats an estimate with the usual packages.

Users' names and levels appear only inside string literals. The script gives each column a plain
name of its own, so that no formula has to quote one.
"""

import csv
import json
import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator
from string import Template
from typing import TYPE_CHECKING

from dagscope.errors import LimitError, QueryError
from dagscope.estimation import findings as methods
from dagscope.estimation.contrast import DIFFERENCE, RISK_RATIO, Level
from dagscope.estimation.dialects import DIALECTS
from dagscope.estimation.findings import Estimate, Term, Variable
from dagscope.files import PathLike, inert, replacing
from dagscope.queries.formula.tree import Formula, Probability, Product, Ratio, Sum

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

_LONGEST_FORMULA = 2_000
_TAKEN = {
    *keyword.kwlist, "function", "repeat", "next", "TRUE", "FALSE", "NULL", "Inf", "NaN", "NA",
    "C", "I", "P", "Q", "Intercept", "d", "np", "dict", "sum", "times", "values", "self", "formula",
    "cells", "cell", "each", "one", "row",
}  # fmt: skip


def write_table(dataset: "Dataset", variables: Iterable[Variable], path: PathLike) -> None:
    """Write the columns that scripts read, after the dataset's filters and other steps."""
    frame = dataset.frame[list(dict.fromkeys(each.column for each in variables))]
    for each in variables:
        column = frame[each.column]
        spelled = column.astype(object).map(lambda v: inert(str(v)), na_action="ignore")
        frame[each.column] = column.astype(float) if each.numeric else spelled
    with replacing(path) as stream:
        frame.rename(columns=inert).to_csv(stream, index=False, quoting=csv.QUOTE_NONNUMERIC)


def script(estimate: Estimate, language: str, file: str) -> str:
    if language.lower() not in DIALECTS:
        raise QueryError(f"There are scripts in Python and R, not in {language}.")
    return "\n".join(_Script(estimate, DIALECTS[language.lower()]).lines(file)) + "\n"


def _literal(value: Level | None) -> str:
    return json.dumps(inert(value), ensure_ascii=False) if isinstance(value, str) else repr(value)


def _comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def _plain_names(variables: Iterable[Variable]) -> dict[str, str]:
    """A name ends in _1, _2, ... only where the script derives a column from it."""
    names: dict[str, str] = {}
    for each in variables:
        letters = unicodedata.normalize("NFKD", each.name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", letters))[:30].strip("_")
        stem = re.sub(r"_+(?=\d)", "", stem if stem[:1].isalpha() else f"v{stem}")
        name, number = stem, 1
        while name in _TAKEN or name in names.values():
            name = f"{stem}{(number := number + 1)}"
        names[each.name] = name
    return names


class _Script:
    def __init__(self, estimate: Estimate, dialect: dict[str, str]) -> None:
        self._estimate, self._dialect = estimate, dialect
        self._contrast, self._plan, self._recipe = estimate.contrast, estimate.plan, estimate.recipe
        self._variables = {each.name: each for each in estimate.recipe.variables}
        self._names = _plain_names(estimate.recipe.variables)
        self._x, self._y = self._names[self._contrast.exposure], self._names[self._contrast.outcome]
        self._binary = self._contrast.event is not None

    def lines(self, file: str) -> Iterator[str]:
        estimate, method = self._estimate, self._recipe.method
        yield _comment(f"{estimate.label}. {estimate.sentence}")
        yield _comment(f"DAGscope gives {estimate.estimate:.7g}, from {estimate.rows} rows.")
        imports = self._dialect["models"]
        if method in (methods.TWO_STAGE, methods.CURVED_FIRST, methods.SERIES):
            imports, body = self._dialect["instruments"], self._two_stages()
        elif method in (methods.FREQUENCIES, methods.LINEAR):
            imports, body = "", self._plug_in()
        elif method == methods.WALD:
            body = self._wald()
        elif method == methods.WITHIN_STRATA or self._contrast.level is None:
            body = self._slope()
        else:
            body = self._two_groups()
        picks = (
            self._say("pick", name=self._names[name], column=_literal(each.column))
            for name, each in self._variables.items()
        )
        source = json.dumps(file, ensure_ascii=False)
        yield self._say("read", imports=imports, file=source, columns=",\n".join(picks))
        yield from self._conversions()
        yield ""
        yield from body
        yield self._say("print")

    def _say(self, piece: str, **parts: object) -> str:
        return Template(self._dialect[piece]).substitute(parts)

    def _set(self, name: str, value: str) -> str:
        return self._say("set", name=name, value=value)

    def _column(self, name: str) -> str:
        return self._say("column", name=name)

    def _mean(self, value: str) -> str:
        return self._say("mean", value=value)

    def _conversions(self) -> Iterator[str]:
        """Every column is read as text. Make each a number, a 0/1 column or a category."""
        contrast, recipe = self._contrast, self._recipe
        curved = {n for term in recipe.terms + recipe.exposure_terms if len(term) > 1 for n in term}
        curved |= {contrast.exposure} if recipe.degree > 1 else set()
        for name, each in self._variables.items():
            column = self._column(self._names[name])
            value = self._say("number", value=column) if each.numeric else column
            if name == contrast.outcome and self._binary:
                value = self._indicator(value, contrast.event)
            elif name == contrast.exposure and each.levels:
                if recipe.separate or recipe.method == methods.WITHIN_STRATA:
                    yield self._set("level", f"{value} == {_literal(contrast.level)}")
                    yield self._set("reference", f"{value} == {_literal(contrast.reference)}")
                    value = self._say("indicator", value="level")
                elif recipe.method != methods.FREQUENCIES:
                    value = self._in_steps(value)
            elif each.levels and name != contrast.outcome:
                value = self._other(each, value, column)
            if value != column:
                yield self._set(column, value)
            if name in curved and not each.levels:
                yield self._set(column, f"{column} - {self._mean(column)}")

    def _indicator(self, value: str, level: Level | None) -> str:
        return self._say("indicator", value=f"{value} == {_literal(level)}")

    def _in_steps(self, value: str) -> str:
        """The exposure as a number, of which one unit is the step from reference to level."""
        level, reference = self._contrast.level, self._contrast.reference
        if not (isinstance(level, float) and isinstance(reference, float)):
            return self._indicator(value, level)
        return value if level - reference == 1 else f"{value} / {level - reference!r}"

    def _other(self, variable: Variable, value: str, column: str) -> str:
        instrumented = self._plan.instruments and variable.name in self._plan.held
        if instrumented and variable.numeric:
            return value
        if len(variable.levels) == 2:
            return self._indicator(value, variable.levels[1])
        return self._say("category", value=column)

    def _terms(self, terms: Iterable[Term], *more: str) -> str:
        def written(term: Term) -> str:
            if len(term) > len(set(term)):
                return self._say("power", name=self._names[term[0]], degree=len(term))
            return ":".join(self._names[name] for name in term)

        varying = (t for t in terms if all(len(self._variables[n].levels) != 1 for n in t))
        return " + ".join([*map(written, varying), *more]) or "1"

    def _fit(self, target: str, terms: str, logistic: bool, mask: str = "") -> str:
        data = self._say("rows", mask=mask) if mask else "d"
        kind = "logistic" if logistic else "linear"
        return self._say(kind, formula=f"{target} ~ {terms}", data=data)

    def _predict(self, fit: str, data: str = "d") -> str:
        return self._say("predict", fit=fit, data=data)

    def _arms(
        self,
        into: str,
        target: str,
        by: str,
        masks: tuple[str, str],
        logistic: bool,
        separate: bool,
    ) -> Iterator[str]:
        """Predict `target` for all rows, in either group, as `into`0 and `into`1."""
        terms = self._recipe.terms
        if not separate:
            both = " | ".join(masks)
            yield self._set("fit", self._fit(target, self._terms(terms, by), logistic, both))
        for side, mask in enumerate(masks):
            if separate:
                yield self._set("fit", self._fit(target, self._terms(terms), logistic, mask))
            data = "d" if separate else self._say("at", name=by, value=side)
            yield self._set(f"{into}{side}", self._predict("fit", data))

    def _compare(self, means: Iterable[str]) -> Iterator[str]:
        yield from (self._set(f"mean{side}", mean) for side, mean in enumerate(means))
        ways = {DIFFERENCE: "mean1 - mean0", RISK_RATIO: "mean1 / mean0"}
        odds = "(mean1 / (1 - mean1)) / (mean0 / (1 - mean0))"
        yield self._set("estimate", ways.get(self._contrast.measure, odds))

    def _two_groups(self) -> Iterator[str]:
        recipe, masks, y = self._recipe, ("reference", "level"), self._column(self._y)
        yield from self._arms("y", self._y, self._x, masks, self._binary, recipe.separate[0])
        each = ["y0", "y1"]
        if recipe.method == methods.DOUBLY_ROBUST:
            for side, mask in enumerate(masks):
                member = f"{self._x}_{side}"
                yield self._set(self._column(member), self._say("indicator", value=mask))
                yield self._set("fit", self._fit(member, self._terms(recipe.exposure_terms), True))
                chance = self._say(
                    "at least", value=self._predict("fit"), least=methods.LEAST_CHANCE
                )
                yield self._set(f"p{side}", chance)
                each[side] = f"y{side} + {mask} * ({y} - y{side}) / p{side}"
        elif recipe.method == methods.TWO_MODELS:
            yield self._set("mixed", f"{self._mean('reference')} * y0 + {self._mean('level')} * y1")
            each = [f"mixed[{mask}]" for mask in masks]
        yield from self._compare(map(self._mean, each))

    def _slope(self) -> Iterator[str]:
        contrast, slope = self._contrast, self._say("coefficient", name=self._x)
        mask = "" if contrast.level is None else "reference | level"
        terms = self._terms(self._recipe.terms, self._x)
        yield self._set("fit", self._fit(self._y, terms, self._binary, mask))
        if self._recipe.method == methods.WITHIN_STRATA:
            slope = self._say("exp", value=slope)
        elif self._binary:
            yield self._set("p", self._predict("fit"))
            slope, risk = f"{slope} * {self._mean('p * (1 - p)')}", self._mean("p")
            base = risk if contrast.measure == RISK_RATIO else f"({risk} * (1 - {risk}))"
            slope = self._say("exp", value=f"{slope} / {base}") if contrast.ratio else slope
        else:
            yield self._say("interval", name=self._x)
        yield self._set("estimate", slope)

    def _wald(self) -> Iterator[str]:
        name, masks = self._names[self._plan.instruments[0]], ("off", "on")
        yield from (self._set(mask, f"{self._column(name)} == {n}") for n, mask in enumerate(masks))
        yield from self._arms("y", self._y, name, masks, self._binary, self._recipe.separate[0])
        yield from self._arms("x", self._x, name, masks, True, self._recipe.separate[1])
        yield self._set("estimate", self._mean("(y1 - y0) / (x1 - x0)"))

    def _two_stages(self) -> Iterator[str]:
        plan, recipe, x = self._plan, self._recipe, self._column(self._x)
        exposures = (self._contrast.exposure, *plan.held)
        own = [name for name in exposures if name in plan.instruments]
        curves: list[str] = []
        for name, knots in recipe.knots:
            made = [f"{self._names[name]}_{number}" for number in range(1, len(knots) - 1)]
            curves += made
            parts = {
                "knots": ", ".join(map(repr, knots)),
                "columns": ", ".join(map(_literal, made)),
            }
            yield self._say("spline", name=self._names[name], **parts)
        powers = {n: f"{self._x}_{n}" for n in range(2, recipe.degree + 1)}
        for degree, name in powers.items():
            yield self._set(self._column(name), f"{x} ** {degree}")
        yield self._say(
            "two stages",
            y=self._y,
            given=" + ".join(dict.fromkeys(["1", self._terms((n,) for n in (*plan.given, *own))])),
            x=self._terms(((n,) for n in exposures if n not in own), *powers.values()),
            z=self._terms(((n,) for n in plan.instruments if n not in own), *curves),
        )
        slope = self._say("coefficient", name=self._x)
        for degree, name in powers.items():
            lower = self._mean(f"{x} ** {degree - 1}")
            slope += f" + {degree} * {self._say('coefficient', name=name)} * {lower}"
        if not powers:
            if recipe.anderson_rubin:
                yield "# This is the usual interval. DAGscope's follows Anderson and Rubin."
            yield self._say("interval", name=self._x)
        yield self._set("estimate", slope)

    def _plug_in(self) -> Iterator[str]:
        formula, contrast = self._plan.formula, self._contrast
        assert formula is not None
        if formula.size > _LONGEST_FORMULA:
            raise LimitError("The formula is too long to write out as a script.")
        if self._recipe.method == methods.LINEAR:
            yield self._say("normal", formula=self._exponent(formula), x=self._x, y=self._y)
            return
        free = [
            self._names[n] for n in sorted(formula.free - {contrast.exposure, contrast.outcome})
        ]
        arguments = ", ".join([self._x, *free])
        yield self._say("frequencies", y=self._y, arguments=arguments, formula=self._value(formula))
        if free:
            yield self._say("average", x=self._x, names=", ".join(map(_literal, free)))
        function, levels = "averaged" if free else "formula", (contrast.reference, contrast.level)
        yield from self._compare(f"{function}({_literal(level)})" for level in levels)

    def _value(self, formula: Formula) -> str:
        def values(names: Iterable[str]) -> str:
            items = (f"{self._names[name]}={self._names[name]}" for name in names)
            return self._say("values", items=", ".join(items))

        match formula:
            case Probability(of, given):
                return f"P({values(of)}, {values(given)})"
            case Product(factors):
                return f"times({', '.join(map(self._value, factors)) or 1})"
            case Ratio(above, below):
                return f"({self._value(above)} / {self._value(below)})"
        assert isinstance(formula, Sum)
        body = self._value(formula.body)
        for name in formula.over:
            body = self._say("sum", name=self._names[name], body=body)
        return body

    def _exponent(self, formula: Formula) -> str:
        def names(some: Iterable[str]) -> str:
            return self._say("names", items=", ".join(_literal(self._names[name]) for name in some))

        match formula:
            case Probability(of, given):
                return f"P({names(of)}, {names(given)})"
            case Product(factors):
                return " + ".join(map(self._exponent, factors)) or "0"
            case Ratio(above, below):
                return f"{self._exponent(above)} - ({self._exponent(below)})"
        assert isinstance(formula, Sum)
        over = [name for name in formula.over if name in formula.body.free]
        return f"summed({names(over)}, {self._exponent(formula.body)})"
