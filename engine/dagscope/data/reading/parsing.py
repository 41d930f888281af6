"""Handing delimited text to pandas' parser without letting it guess or lose anything."""

import io
import os
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from dagscope.data.limits import check_size
from dagscope.data.reading import spelling
from dagscope.data.reading.account import Account, raw_text
from dagscope.data.reading.layout import Layout, columns_of
from dagscope.errors import DataError

_BLOCK = 2**18
# pandas sets up each missing marker for each column, and again for each chunk that saves memory.
_WIDE, _LARGE = 300, 2**28  # Columns, and bytes.


class Parser:
    """Columns of plain numbers come out as numbers, and all others as their raw text."""

    def __init__(self, layout: Layout, separator: str, decimal: str, account: Account) -> None:
        self._layout, self._separator, self._account = layout, separator, account
        self._decimal = decimal
        self._places = range(len(layout.names))
        kept = {marker.lower() for marker in account.options.not_missing}
        self._markers = spelling.spellings(spelling.MISSING_AMONG_NUMBERS - kept)
        blank, plain = set(self._markers), spelling.PLAIN[decimal].fullmatch
        columns = zip(self._places, columns_of(layout.body), strict=False)
        odd = {place: set(filterfalse(plain, cells)) for place, cells in columns}
        self._texts = {place for place, cells in odd.items() if not cells <= blank}
        if len(self._places) >= _WIDE:  # A column with a rarer marker is read again, as text.
            self._markers = sorted(blank & {"", "NA"}.union(*odd.values()))
        # Asking for text costs time, so it is asked for only where pandas would infer otherwise.
        self._forced = {
            place
            for place in self._texts
            if not any(row.at(place)[:1].isalpha() for row in layout.body[:20])
        }

    def batches(self, batches: Callable[[], Iterable[list[str]]]) -> list[pd.Series]:
        """Parse lines that are known to be sound. `batches` may be called again."""
        while True:
            forced = len(self._forced)
            pieces: list[list[pd.Series]] = [[] for _ in self._places]
            for batch in batches():
                text = io.BytesIO("".join(batch).encode(errors="replace"))
                columns = self._parse(text, skipinitialspace=True, skip_blank_lines=False)
                if columns is None or len(columns[0]) != len(batch):
                    raise DataError(f"{self._account.name} has a quotation mark that never closes.")
                for column, piece in zip(pieces, columns, strict=True):
                    column.append(piece)
            if len(self._forced) == forced:
                return [_joined(column) for column in pieces]

    def whole_file(self, path: Path, encoding: str) -> list[pd.Series] | None:
        """Parse a file at pandas' full speed; None unless every row proves to be whole.

        pandas refuses a long row, so none is short if the separators add up.
        """
        skipped, width = self._layout.body[0].number - 1, len(self._places)
        if width < 2 or (census := self._census(path, skipped)) is None:
            return None
        marks, has_quotes = census
        per_row = width if self._separator == " " else width - 1
        check_size(0 if has_quotes else marks // per_row, width)
        while True:
            forced = len(self._forced)
            columns = self._parse(
                path.resolve(), skiprows=skipped, encoding=encoding, compression=None,
                skipinitialspace=has_quotes,
            )  # fmt: skip
            if columns is None:
                return None
            if len(self._forced) == forced:
                break
            del columns
        for place in self._texts if has_quotes else ():
            cells = columns[place].array
            inside = [self._gaps_inside(text) for text in cells.categories.tolist()]
            if -1 in inside:
                return None
            marks -= int(np.take(inside, cells.codes).sum()) if any(inside) else 0
        return columns if marks == per_row * len(columns[0]) else None

    def _gaps_inside(self, text: str) -> int:
        if self._separator == " ":
            return len(f"[{text}]".split()) - 1
        stray_quote = self._separator == "\t" and "\n" in text and "\t" in text
        return -1 if stray_quote else text.count(self._separator)

    def _census(self, path: Path, skipped: int) -> tuple[int, bool] | None:
        """Count the separators (for spaces, the words), and see whether there are quotes."""
        marks, has_quotes = 0, False
        with path.open("rb", buffering=0) as raw:
            size, spaced = path.stat().st_size, self._separator == " "
            with path.open("rb") as start:
                raw.seek(sum(len(start.readline(_BLOCK)) for _ in range(skipped)))
            in_word = False
            while block := raw.read(_BLOCK):
                if b"\0" in block:
                    return None
                has_quotes = has_quotes or b'"' in block
                letters = np.frombuffer(block, np.uint8)
                if spaced:
                    ink = letters > 32
                    marks += np.count_nonzero(ink[1:] > ink[:-1]) + (ink[0] > in_word)
                    in_word = ink[-1]
                else:
                    marks += int(np.count_nonzero(letters == ord(self._separator)))
                if raw.tell() // _BLOCK % 64 == 0:
                    self._account.progress("Reading the rows", 0.2 * raw.tell() / size)
        return int(marks), has_quotes

    def _parse(self, source: Path | io.BytesIO, **settings: Any) -> list[pd.Series] | None:
        """A column that comes out as the wrong thing joins `_forced`, for the next attempt."""
        size = source.stat().st_size if isinstance(source, Path) else 0
        numeric = [place for place in self._places if place not in self._texts]
        settings["na_values"] = (
            dict.fromkeys(numeric, self._markers) if self._texts else self._markers
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                frame: Any = pd.read_csv(
                    source,
                    sep=r"\s+" if self._separator == " " else self._separator,
                    decimal=self._decimal,
                    names=self._places,
                    header=None,
                    index_col=False,
                    dtype=dict.fromkeys(self._forced, object) or None,
                    keep_default_na=False,
                    low_memory=len(self._places) < _WIDE or size > _LARGE,
                    **settings,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning, UnicodeError):
                return None
        columns = [column for _, column in frame.items()]
        del frame
        texts = []
        for place, column in enumerate(columns):
            if place in self._forced or (place in self._texts and column.dtype == "str"):
                texts.append(place)
            elif place in self._texts or column.dtype.kind not in "if":
                self._texts.add(place)
                self._forced.add(place)

        def encode(place: int) -> None:
            columns[place] = raw_text(columns[place])

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(encode, texts))
        return columns


def _joined(pieces: list[pd.Series]) -> pd.Series:
    """Join a column's pieces and let go of them, so that the table is never held twice."""
    if len(pieces) == 1:
        return pieces[0]
    if pieces[0].dtype == "category":
        whole = pd.Series(union_categoricals(pieces))
    else:
        whole = pd.concat(pieces, ignore_index=True)
    pieces.clear()
    return whole
