"""A mechanism or a potential as a spreadsheet, to type in and to paste into."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import isfinite

from dagscope.errors import ModelError
from dagscope.models.editing import with_mechanism, with_potential
from dagscope.models.mechanisms import (
    Equation,
    Linear,
    Logistic,
    NoisyOr,
    Potential,
    Table,
    Weighted,
    ranked,
)
from dagscope.models.model import BayesianNetwork, MarkovField, Model
from dagscope.models.results import Joint
from dagscope.prose import counted, listed

Cells = Mapping[tuple[int, int], float]
"""New numbers, by row and column."""
_BLANK = ("", "-", "–")


@dataclass(frozen=True)
class Sheet:
    """Each row of `values` has a label under each of the `keys`; the `legend` explains them."""

    scope: tuple[str, ...]
    keys: tuple[str, ...]
    labels: Sequence[tuple[str, ...]]
    columns: tuple[str, ...]
    values: Sequence[Sequence[float]]
    legend: str
    shares: bool = False  # Whether each row sums to 1.

    @property
    def first_column(self) -> int:
        """Where typing begins. Of two states, people think of the chance of the higher."""
        return ranked(self.columns)[1] if self.shares and len(self.columns) == 2 else 0


def sheet_of(model: Model, scope: tuple[str, ...]) -> Sheet:
    """Return the mechanism of the one variable in `scope`, or the potential on all of them."""
    if isinstance(model, MarkovField):
        return _potential_sheet(model, _whole_potential(model, scope))
    assert isinstance(model, BayesianNetwork)
    (name,) = scope
    mechanism = model.mechanisms[name]
    if isinstance(mechanism, Equation):
        raise ModelError(f"{name} has an equation, not a table of numbers.")
    if not isinstance(mechanism, Table):
        return _weights_sheet(model, name, mechanism)
    labels = list(product(*(model.states[parent] for parent in mechanism.parents)))
    given = f", given {listed(mechanism.parents, most=4)}" * bool(mechanism.parents)
    legend = f"The probability of each state of {name}{given}."
    return Sheet(scope, mechanism.parents, labels, model.states[name], mechanism.rows, legend, True)


def joint_sheet(joint: Joint) -> Sheet:
    """Return an answer as a sheet, whose columns are the states of the last target."""
    *others, last = joint.targets
    rows: dict[tuple[str, ...], dict[str, float]] = {}
    for given, cells in joint.rows.items():
        for states, probability in cells.items():
            rows.setdefault((*given, *states[:-1]), {})[f"{last} = {states[-1]}"] = probability
    keys, columns = (*joint.given, *others), tuple(next(iter(rows.values())))
    values = [list(row.values()) for row in rows.values()]
    return Sheet((*keys, last), keys, list(rows), columns, values, joint.sentence)


def _whole_potential(model: MarkovField, scope: tuple[str, ...]) -> Potential:
    """A file may have several on the same variables, or none. Return their product."""
    same = [each for each in model.potentials if set(each.variables) == set(scope)]
    names = same[0].variables if same else scope
    values = dict.fromkeys(product(*(model.states[name] for name in names)), 1.0)
    for each in same:
        order = [each.variables.index(name) for name in names]
        cells = product(*(model.states[name] for name in each.variables))
        for cell, value in zip(cells, each.values, strict=True):
            values[tuple(cell[at] for at in order)] *= value
    return Potential(names, tuple(values.values()))


def _potential_sheet(model: MarkovField, potential: Potential) -> Sheet:
    *keys, last = names = potential.variables
    columns, values = model.states[last], potential.values
    rows = [values[at : at + len(columns)] for at in range(0, len(values), len(columns))]
    what = f"pairing of {listed(keys)} (down) with {last} (across)" if keys else f"state of {last}"
    legend = f"How much each {what} is favoured. Only the ratios matter."
    labels = list(product(*(model.states[name] for name in keys)))
    return Sheet(names, tuple(keys), labels, columns, rows, legend)


def _weights_sheet(model: Model, name: str, mechanism: Weighted) -> Sheet:
    states = [model.states[name][place] for place in ranked(model.states[name])]
    terms = "each parent times its coefficient"
    match mechanism:
        case Linear(_, intercept, sd):
            others = [("Intercept", intercept), ("Noise (standard deviation)", sd)]
            legend = f"{name} is the intercept, plus {terms}, plus normal noise."
        case NoisyOr(_, leak):
            others = [("Leak (no cause at all)", leak)]
            legend = f"The probability that each parent alone brings about {name} = {states[1]}."
        case Logistic(_, bias, cuts):
            steps = (f"Step up to {state}" for state in states[2:])
            others = [("Intercept", bias), *zip(steps, cuts, strict=True)]
            least = f"{name} = {states[1]}{' or above' * bool(cuts)}"
            legend = f"The log odds of {least} are the intercept, plus {terms}."
    labels, values = zip(*mechanism.weights.items(), *others, strict=True)
    heading = "Probability" if isinstance(mechanism, NoisyOr) else "Value"
    return Sheet((name,), ("",), list(zip(labels)), (heading,), list(zip(values)), legend)


def with_cells(model: Model, sheet: Sheet, cells: Cells) -> Model:
    """Return the model with new numbers in a sheet of it. Raises `ModelError`.

    Where only part of a row of probabilities is given, the rest of it makes up the difference.
    """
    rows, changes = list(sheet.values), dict[int, dict[int, float]]()
    for (row, column), value in cells.items():
        changes.setdefault(row, {})[column] = value
    for row, new in changes.items():
        plain = [new.get(column, old) for column, old in enumerate(rows[row])]
        rows[row] = _balanced(plain, new) if sheet.shares and len(new) < len(plain) else plain
    flat = [value for row in rows for value in row]
    if isinstance(model, MarkovField):
        return with_potential(model, Potential(sheet.scope, tuple(flat)))
    assert isinstance(model, BayesianNetwork)
    name = sheet.scope[0]
    old = model.mechanisms[name]
    if isinstance(old, Table):
        return with_mechanism(model, name, Table(old.parents, tuple(map(tuple, rows))))
    weights = dict(zip(old.parents, flat, strict=False))
    first, *rest = flat[len(weights) :]
    if isinstance(old, Logistic):
        return with_mechanism(model, name, Logistic(weights, first, tuple(rest)))
    new_one = Linear(weights, first, *rest) if isinstance(old, Linear) else NoisyOr(weights, first)
    return with_mechanism(model, name, new_one)


def _balanced(row: list[float], given: Mapping[int, float]) -> list[float]:
    """The cells to the right give way first, so that a row can be typed from left to right."""
    if (wrong := next((p for p in given.values() if not 0 <= p <= 1), None)) is not None:
        raise ModelError(
            f"{wrong:g} is no probability: it must lie between 0 and 1, as 0.3 or 30%."
        )
    if sum(given.values()) > 1 + 1e-9:
        raise ModelError(f"These add up to {sum(given.values()):.4g} in one row, which is over 1.")
    others = [place for place in range(len(row)) if place not in given]
    after = [place for place in others if place > max(given)]
    yielding = after if after and sum(row[: max(given) + 1]) <= 1 + 1e-12 else others
    had = sum(row[place] for place in yielding)
    left = max(1 - (sum(row) - had), 0)
    for place in yielding:
        row[place] = round(left * (row[place] / had if had else 1 / len(yielding)), 14)
    return row


def read_number(text: str) -> float:
    """Read 0.25, 0,25, 25%, 1/4 or 1,250.5. Raises `ModelError`."""
    plain = text.strip().replace("−", "-")
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain)
    if grouped and not grouped[2] and plain.count(",") == 1:
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise ModelError(f"“{plain}” may mean {whole} or {decimal}. Write it as one of those.")
    plain = plain.replace(",", "" if grouped else ".")
    top, slash, bottom = plain.removesuffix("%").partition("/")
    try:
        number = float(top) / (float(bottom) if slash else 1) / (100 if plain.endswith("%") else 1)
        if isfinite(number):
            return number
    except (ValueError, ZeroDivisionError):
        pass
    typed = text.strip()[:40]
    raise ModelError(f"“{typed}” is not a number." if typed else "A number is needed here.")


def pasted_cells(sheet: Sheet, text: str, places: Sequence[tuple[int, int]]) -> Cells:
    """Return where text from a spreadsheet goes, when the cells at `places` are selected.

    One number fills them all, and a block starts at the first. A whole table may bring its
    headings and labels, which then decide where each number goes. Raises `ModelError`.
    """
    block = _split(text)
    if not block:
        raise ModelError("There are no numbers to paste.")
    height, width, widest = len(sheet.values), len(sheet.columns), max(map(len, block))
    if len(block) == widest == 1:
        return dict.fromkeys(places, read_number(block[0][0]))
    columns = list(range(width))
    headed = len(block) == height + 1 and (named := _places(sheet.columns, block[0][-width:]))
    if headed:
        columns, block = named, block[1:]
    top, left = (0, 0) if headed or (len(block), widest) == (height, width) else min(places)
    rows = list(range(top, top + len(block)))
    if widest > width and len(block) == height:
        keys = ["\t".join(line[:-width]) for line in block]
        if labelled := _places(["\t".join(label) for label in sheet.labels], keys):
            rows, left, block = labelled, 0, [line[-width:] for line in block]
    if max(rows) >= height or left + max(map(len, block)) > width:
        raise ModelError(
            f"What you pasted has {counted(len(block) + bool(headed), 'row')} and "
            f"{counted(widest, 'column')}; from this cell there is room for {height - top} by "
            f"{width - left}. Any headings and labels must be those of this table."
        )
    return {
        (row, columns[left + number]): read_number(cell)
        for row, line in zip(rows, block, strict=True)
        for number, cell in enumerate(line)
        if cell not in _BLANK
    }


def _split(text: str) -> list[list[str]]:
    """Cells lie between tabs or semicolons. Failing those, between commas or spaces."""
    lines = [line for line in text.splitlines() if line.strip("\t; ")]
    if separator := next((mark for mark in "\t;" if mark in text), None):
        return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
    decimal_commas = "." not in text and not re.search(r",\S*,|,\s|[^\d],|,[^\d]", text)
    return [re.findall(r"\S+" if decimal_commas else r"[^\s,]+", line) for line in lines]


def _places(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """Return the place of each of their labels among ours, if they are the same in any order."""
    for spelling in (str, str.casefold):
        known = {spelling(label): place for place, label in enumerate(ours)}
        found = [known.get(spelling(label), -1) for label in theirs]
        if sorted(found) == list(range(len(ours))):
            return found
    return []
