"""From raw columns to a dataset: the same steps for every format."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

import numpy as np
import pandas as pd

from dagscope.data.columns import ColumnType, categories, guess_type, is_numeric, is_whole, numbers
from dagscope.data.dataset import Dataset, frame_of
from dagscope.data.markers import sure_code
from dagscope.data.read_options import IGNORED, ChoiceNeededError
from dagscope.data.reading import spelling
from dagscope.data.reading.account import Account, RawTable, quoted
from dagscope.data.reading.cells import convert
from dagscope.data.reading.counts import expanded
from dagscope.data.reading.layout import is_comment, is_decoration
from dagscope.data.steps import Retype
from dagscope.errors import DataError
from dagscope.prose import counted

_NO_NAME = re.compile(r"|Unnamed: \d+|\.\.\.\d+|row\.?names|__index_level_0__")
_SUMMARY = re.compile(r"((?i:(grand |sub)?totals?|sum|summe|gesamt|mean)|Average|Median|SD):?")


def assemble(table: RawTable, account: Account) -> Dataset:
    account.progress("Looking at the columns", 0.9)
    if not table.typed:
        _drop_rows(table.columns, _remarks(table, account))
    names = unique_names(table.names, account)
    columns, reasons = table.columns, {}
    for place, name in enumerate(names):
        if place not in table.types and columns[place].dtype.kind == "O":
            columns[place], reasons[name] = convert(name, categories(columns[place]), account)
        columns[place] = _without_codes(name, columns[place], account)
    if empty := _drop_rows(columns, _empty_rows(columns)):
        account.note(f"Skipped {counted(empty, 'empty row')}.")
    if not columns or not len(columns[0]):
        raise DataError(f"{account.name} has no rows of data.")

    if account.options.matrix is None and _names_its_rows(names, columns):
        account.doubt(
            "The rows are named like the columns, but are read as data. A covariance or "
            "correlation matrix has its names first, in the same order down as across."
        )

    unnamed = [bool(_NO_NAME.fullmatch(name.strip())) for name in table.names]
    kept = [p for p in range(len(names)) if not (unnamed[p] and _is_empty(columns[p]))]
    labels = account.options.row_labels
    if labels is None:
        labels = len(kept) > 1 and unnamed[kept[0]] and _can_label(columns[kept[0]])
    account.chose(row_labels=labels)
    if labels:
        account.note("The first column only labels the rows, so it is no variable.")
        del kept[0]
    if not kept:
        raise DataError(f"{account.name} has no column besides its row labels.")
    for place in kept:
        if not table.names[place].strip():
            account.doubt("A column with no name is now called {}.", names[place])

    frame = frame_of({names[p]: _narrowed(columns[p]) for p in kept})
    frame = expanded(frame, account)
    types = {names[place]: kind for place, kind in table.types.items() if names[place] in frame}
    for name, column in cast(Iterable[tuple[str, pd.Series]], frame.items()):
        if _is_empty(column):
            reasons[name] = "it is empty"
            account.note(f"{IGNORED}, because it is empty: {{}}.", name)
        if reasons.get(name):
            types[name] = "ignored"
        elif name not in types:
            types[name], reasons[name] = guess_type(name, column, coded=True)
            if reasons[name] and name not in account.options.types:
                account.note(f"{IGNORED}, because {reasons[name]}: {{}}.", name)
    return Dataset(
        frame, types, reasons={name: reasons[name] for name in types if reasons.get(name)}
    )


def with_chosen_types(dataset: Dataset, account: Account) -> Dataset:
    for name, kind in account.options.types.items():
        order = () if isinstance(kind, str) else tuple(kind)
        try:
            dataset = dataset.then(
                Retype(name, cast(ColumnType, "ordinal" if order else kind), order)
            )
        except DataError as error:
            raise ChoiceNeededError(str(error), "types") from error
        if kind == "ordinal" and not is_numeric(column := dataset.frame[name]):
            levels = " < ".join(map(str, categories(column).categories[:6]))
            account.doubt(f"{name} is ordered as {levels}. If that is wrong, give the order.")
    return dataset


def unique_names(given: list[str], account: Account) -> list[str]:
    tidy = [
        " ".join(unicodedata.normalize("NFC", name.replace("\0", "")).split()) for name in given
    ]
    reserved, names = set(tidy), dict[str, None]()
    copies: dict[str, int] = {}
    for place, stem in enumerate(tidy):
        name = stem or f"Column {place + 1}"
        while name in names or (name != stem and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem or 'Column'} ({copies[stem]})"
        if stem and name != stem:
            account.doubt("Columns that repeat an earlier name are now called {}.", name)
        names[name] = None
    return list(names)


def _remarks(table: RawTable, account: Account) -> list[int]:
    """Return the rows that are no data: repeated headers, comments, and totals or footnotes."""
    texts = {p: c.array for p, c in enumerate(table.columns) if c.dtype == "category"}
    if not texts or len(table.columns) < 2:
        return []
    place, first = next(iter(texts.items()))
    levels = [text.strip() for text in first.categories.tolist()]
    odd = [
        code
        for code, text in enumerate(levels)
        if text and (text == table.names[place] or text.startswith(("#", "//", "---", "===")))
    ]

    def cells(row: int) -> list[str]:
        values = (column.iat[row] for column in table.columns)
        return ["" if pd.isna(value) else str(value).strip() for value in values]

    found = {}
    for row in np.flatnonzero(np.isin(first.codes, odd))[:1000].tolist():
        line = cells(row)
        if line == table.names or is_decoration(line) or (is_comment(line) and len(odd) < 20):
            found[row] = line
    for row in range(len(first) - 1, max(0, len(first) - 30), -1):
        line = cells(row)
        if filled := [p for p, cell in enumerate(line) if cell]:
            column, text = texts.get(filled[0]), line[filled[0]]
            lone = len(filled) == 1 and len(line) > 2 and " " in text
            remark = _SUMMARY.fullmatch(text) or (lone and not spelling.is_number(text))
            if column is None or not remark or (column.codes == column.codes[row]).sum() > 1:
                break
            found[row] = line
    for _, line in sorted(found.items()):
        if any(map(spelling.is_number, line)):
            account.doubt("Skipped what seems to sum up the rows: {}.", quoted(" ".join(line)))
        elif not is_decoration(line):
            account.note("Skipped what is no row of data: {}.", quoted(" ".join(line)))
    return list(found)


def _names_its_rows(names: list[str], columns: list[pd.Series]) -> bool:
    folded = {name.casefold() for name in names}
    texts = (c for c in columns if len(c) <= len(names) + 2 and c.dtype.kind == "O")
    return any(
        len(folded & {str(cell).casefold() for cell in c}) > max(1, len(c) / 2) for c in texts
    )


def _is_empty(column: pd.Series) -> bool:
    return bool(pd.isna(column.iat[0])) and not column.count()


def _empty_rows(columns: list[pd.Series]) -> list[int]:
    rows = np.flatnonzero(columns[0].isna()) if columns else np.empty(0, int)
    for column in columns[1:]:
        if len(rows):
            rows = rows[column.take(rows).isna()]
    return list(rows)


def _drop_rows(columns: list[pd.Series], rows: list[int]) -> int:
    if rows:
        keep = np.ones(len(columns[0]), bool)
        keep[rows] = False
        for place, column in enumerate(columns):
            columns[place] = pd.Series(column.array[keep], copy=False)
    return len(rows)


def _without_codes(name: str, column: pd.Series, account: Account) -> pd.Series:
    """Blank the user's numeric markers, infinities, and codes that can only be markers."""
    if not is_numeric(column) or column.empty:
        return column
    codes = []
    for marker in account.options.missing:
        with suppress(ValueError):
            codes.append(float(marker.replace(",", ".")))
    if codes:
        column = column.mask(column.isin(codes))
    values = column.to_numpy() if isinstance(column.dtype, np.dtype) else numbers(column)
    if np.isinf([np.fmin.reduce(values), np.fmax.reduce(values)]).any():
        account.doubt("Infinite values in {} count as missing.", name)
        column = column.mask(np.isinf(values))
    if (code := sure_code(column)) and str(code) not in account.options.not_missing:
        account.doubt(
            f"In {{}}, {code} counts as missing, since no other value is negative or near it. "
            "If it is real, list it as not missing.",
            name,
        )
        return column.mask(column == code)
    return column


def _can_label(column: pd.Series) -> bool:
    if is_numeric(column) and not is_whole(column):
        return False
    return column.nunique() > 0.9 * len(column) or column.iloc[:3].tolist() == [0, 1, 2]


def _narrowed(column: pd.Series) -> pd.Series:
    """Make whole numbers integers, however the file wrote them."""
    if column.dtype.kind != "f" or np.isnan(numbers(column)[:256]).any() or not is_whole(column):
        return column
    return column.astype(np.int64) if np.abs(numbers(column)).max() < 2**53 else column
