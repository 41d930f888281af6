"""Finding the header, and where the data start, in the first rows of text or of a sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, pairwise, takewhile, zip_longest
from typing import NamedTuple

from dagscope.data.read_options import ChoiceNeededError
from dagscope.data.reading import spelling
from dagscope.data.reading.account import Account, quoted
from dagscope.errors import DataError
from dagscope.prose import counted

HEAD_ROWS = 300
_MOST_TITLE_ROWS = 100
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%‰$€£¥₹]|°[cf]?|[kmµμ]g|[kcmµμ]m[²³]?|m[²³ls]|mmhg|k?hz|k?pa|bpm|eur|usd|gbp"
    r"|(year|yr|month|week|day|hour|minute|second)s?|[a-zµμ]+/[a-z]+[\d²³]?",
    re.I,
)


class Row(NamedTuple):
    number: int
    """The line or row of the file, from 1."""
    cells: list[str]
    """Without the spaces around them."""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def at(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


@dataclass(frozen=True)
class Layout:
    names: list[str]
    """Empty for a column with no name."""
    body: list[Row]
    """The data among the first rows; never empty."""


def columns_of(rows: list[Row]) -> Iterator[tuple[str, ...]]:
    return zip_longest(*(row.cells for row in rows), fillvalue="")


def is_decoration(cells: list[str]) -> bool:
    """Whether a row is empty, a ruled line or a code fence."""
    joined = "".join(cells)
    ruled = not joined.strip("-=_:+| ─") and any(len(cell) > 2 for cell in cells)
    return not joined or ruled or joined.startswith("```")


def is_comment(cells: list[str]) -> bool:
    first, *rest = cells
    if not first.startswith(("#", "//")) or first.startswith("# of ") or spelling.is_missing(first):
        return False
    marked = " " in first or first.startswith(("##", "//")) or not rest
    return marked and not any(map(spelling.is_number, rest))


def find_layout(head: list[Row], account: Account, ragged: bool) -> Layout:
    """`ragged` says that a row's length counts, as in text; a sheet's rows are all as long."""
    rows = [row for row in head if not is_decoration(row.cells)]
    if not rows:
        raise DataError(f"{account.name} is empty.")
    chosen = account.options.header_row
    if chosen is None:
        headers, body = _find_header(rows)
    else:
        headers = [row for row in rows if row.number == chosen]
        body = [row for row in rows if row.number > chosen]
        if chosen and not headers:
            raise ChoiceNeededError(f"Row {chosen} holds no column names.", "header_row")
    body = [row for row in body if not is_comment(row.cells)]
    if not body:
        raise DataError(f"{account.name} has no rows of data, only a header or a title.")
    account.chose(header_row=headers[0].number if headers else 0)
    if titles := [row for row in rows if row.number < (headers or body)[0].number]:
        start = quoted(" ".join(titles[0].cells))
        account.note(f"Skipped {counted(len(titles), 'title row')} above the table: {start}.")
    length = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if not headers:
        account.doubt("The first row looks like data, so the columns are named V1, V2 and so on.")
        return Layout([f"V{place + 1}" for place in range(length)], body)
    names = _names(headers, account)
    if ragged and length == len(names) + 1 and _first_labels_rows(body, account):
        names = ["", *names]
    elif ragged and length > len(names):  # Every row may end in a separator.
        names += [""] * (length - len(names)) * (not any(body[0].cells[len(names) :]))
    return Layout(names, body)


def _first_labels_rows(body: list[Row], account: Account) -> bool:
    """R writes no name over its row labels, and not even an empty cell."""
    if account.options.row_labels is not None:
        return account.options.row_labels
    return len({row.cells[0] for row in body}) == len(body) and any(r.cells[-1] for r in body)


def _find_header(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Return the header rows, of which there may be none or several, and the rows below."""
    sample = [row for row in rows if not is_comment(row.cells)][-40:]
    usual = sorted(row.filled for row in sample or rows)[len(sample) * 3 // 4]
    wide = [row for row in rows if row.filled > usual / 2]
    sample = [row for row in wide[1:] if not is_comment(row.cells)][-40:]
    numeric = _numeric_places(sample)

    while len(wide) > 1 and is_comment(wide[0].cells):
        if (
            _is_names(wide[0], numeric)
            and not _is_names(wide[1], numeric)
            and not is_comment(wide[1].cells)
        ):
            break  # NumPy writes its header as a comment.
        del wide[0]
    start = _after_preamble(wide[:_MOST_TITLE_ROWS], usual, numeric)
    below = [row for row in rows if row.number > start.number]
    if _is_data(start, below, numeric):
        return [], [start, *below]
    more = list(takewhile(lambda row: _adds_to_header(row, numeric), below[:3]))
    more = more if len(more) < min(3, len(below)) else []
    above = [row for row in rows if row.number == start.number - 1 and _heads_groups(row, start)]
    return [*above, start, *more], below[len(more) :]


def _numeric_places(rows: list[Row]) -> list[int]:
    places = []
    for place, column in enumerate(columns_of(rows)):
        cells = list(filterfalse(spelling.is_missing, column))
        if sum(map(spelling.is_number, cells)) * 2 >= max(1, len(cells)):
            places.append(place)
    return places


def _over_numbers(row: Row, numeric: list[int]) -> list[str]:
    return [row.at(place) for place in numeric if not spelling.is_missing(row.at(place))]


def _is_names(row: Row, numeric: list[int]) -> bool:
    """Whether the row has words where the columns have numbers. "<5" is no word."""
    cells = _over_numbers(row, numeric)
    figures = any(spelling.is_number(cell.lstrip("<>≤≥~ ")) for cell in cells)
    return len(cells) > len(numeric) / 2 and not figures


def _are_units(cells: list[str]) -> bool:
    return bool(cells) and sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)


def _after_preamble(wide: list[Row], usual: int, numeric: list[int]) -> Row:
    """Skip lines such as "Exported:, 3 March" that are wide enough to pass for a table's."""
    first = wide[0]
    for place, row in enumerate(wide[1:], 1):
        if row.filled < usual or row.cells == first.cells:
            continue
        if numeric and not _is_names(row, numeric):
            continue
        earlier = wide[:place]
        if all(r.cells[0].endswith(":") for r in earlier):
            return row
        # An unnamed first column does not make a header narrow.
        narrow = all(r.filled + (not r.cells[0]) < row.filled for r in earlier)
        apart = row.number > earlier[-1].number + 1 and place < 15
        unlike = len(row.cells) - len(first.cells) not in (0, 1) and first.filled != row.filled
        if not numeric:
            return row if unlike or (narrow and apart) else first
        data = sum(sum(map(spelling.is_number, r.cells)) >= max(2, len(numeric)) for r in earlier)
        dated = place == 1 and not data and spelling.is_number(first.cells[-1])
        is_title = narrow or (data < 2 and (apart or unlike or dated))
        return row if is_title and (apart or not _are_units(_over_numbers(row, numeric))) else first
    return first


def _is_data(first: Row, below: list[Row], numeric: list[int]) -> bool:
    cells = {
        place: first.at(place) for place in numeric if not spelling.is_missing(first.at(place))
    }
    if not all(map(spelling.is_number, cells.values())):
        return False
    others = [row for row in below if row.cells != first.cells]
    if len(below) - len(others) > max(2, len(below) / 5):  # Too often for a repeated header.
        return True
    seen = [Counter(row.at(place) for row in others) for place in range(len(first.cells))]
    familiar = [
        cell in counts
        for place, (cell, counts) in enumerate(zip(first.cells, seen, strict=True))
        if place not in numeric and 0 < len(counts) <= len(others) / 4
    ]
    if not cells:
        return bool(familiar) and all(familiar)
    if familiar:
        return any(familiar) or len(others) < 20
    # Years, or pandas' 0, 1, 2, can be names.
    whole = [int(cell) for cell in cells.values() if cell.isdecimal() and len(cell) < 9]
    steps = {b - a for a, b in pairwise(whole)}
    years = min(steps, default=0) > 0 and 1800 < whole[0] < whole[-1] < 2200
    counts_up = len(whole) == len(cells) > 2 and (steps == {1} or years)
    return not counts_up or all(cell in seen[place] for place, cell in cells.items())


def _adds_to_header(row: Row, numeric: list[int]) -> bool:
    """Whether a row under the names holds units or descriptions."""
    cells = _over_numbers(row, numeric)
    return (len(cells) > 1 and _is_names(row, numeric)) or _are_units(cells)


def _heads_groups(row: Row, names: Row) -> bool:
    """Whether the row above the names is needed to complete them or tell them apart."""
    given = [cell for cell in names.cells if cell]
    completes = any(cell and not names.at(place) for place, cell in enumerate(row.cells))
    return row.filled > 1 and (completes or len(set(given)) < len(given))


def _names(headers: list[Row], account: Account) -> list[str]:
    top, *rest = headers
    names = [*top.cells]
    if is_comment(names):
        names = [names[0].lstrip("#/ "), *names[1:]]
    if not rest:
        return names
    lower = rest[0]
    places = range(max(len(names), len(lower.cells)))
    given = [cell for cell in names if cell]
    gaps = any(lower.at(place) and not top.at(place) for place in places[1:])
    if not gaps and len(set(given)) == len(given):
        for row in rest:
            start = quoted(" ".join(row.cells))
            if _are_units([cell for cell in row.cells if cell]):
                account.note(f"Skipped row {row.number}, which holds units: {start}.")
            else:
                account.doubt(
                    f"Skipped row {row.number}, which seems to describe the columns: {start}. "
                    "If it holds their names, make it the header row."
                )
        return names
    account.note(f"The names are taken from rows {top.number} and {lower.number}.")
    repeated = Counter(lower.cells)
    names, group = [], ""
    for place in places:
        group, name = top.at(place) or group, lower.at(place)
        names.append(f"{group} {name}" if name and repeated[name] > 1 else name or top.at(place))
    return names
