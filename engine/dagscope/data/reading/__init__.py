"""Reading tables as people save them.

Each format yields columns of numbers or of raw text; `assembly` then treats them all alike.
"""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from dagscope.data import markers
from dagscope.data.dataset import Dataset
from dagscope.data.limits import MOST_BYTES
from dagscope.data.read_options import ChoiceNeededError, ReadOptions
from dagscope.data.reading import delimited, packages, workbook
from dagscope.data.reading.account import Account
from dagscope.data.reading.assembly import assemble, with_chosen_types
from dagscope.data.reading.sources import Pasted, TextFile
from dagscope.data.storage import digest
from dagscope.errors import DagscopeError, DataError, FileError, LimitError
from dagscope.files import PathLike
from dagscope.progress import Progress, silent

__all__ = ["Outline", "Pasted", "Reading", "outline", "read_table", "understand"]

Source = PathLike | Pasted
_DEFAULTS = ReadOptions()
_FOR_ALL = frozenset(
    {"missing", "not_missing", "row_labels", "frequency", "day_first", "keep_case"}
)
_FOR_GRIDS = _FOR_ALL | {"decimal", "header_row", "matrix", "sample_size"}
_FOR_SHEETS, _FOR_TEXT = _FOR_GRIDS | {"sheet"}, _FOR_GRIDS | {"separator", "short_rows"}


@dataclass(frozen=True)
class Outline:
    choices: frozenset[str]
    """The fields of `ReadOptions` that the format has a use for."""
    sheets: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    """The start of a text, as it stands."""


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    found: ReadOptions
    """The options, with what the reader chose in place of None where the choice arose."""
    notes: tuple[str, ...]
    doubts: tuple[str, ...]
    """What the user should check. `dataset.notes` has these too."""
    partial: bool
    """Whether the file goes on past the rows that were asked for."""


def read_table(source: Source, options: ReadOptions = _DEFAULTS, **choices: Any) -> Dataset:
    """Read a file or `Pasted` text. `choices` are fields of `ReadOptions`, such as `sheet=`.

    Raises a `DagscopeError` that names the cause if the table is unreadable or ambiguous.
    """
    return understand(source, replace(options, **choices)).dataset


def understand(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    most_rows: int | None = None,
    progress: Progress = silent,
) -> Reading:
    """Read a table and say how. For a quick look, text may stop soon after `most_rows`."""
    name = "Pasted table" if isinstance(source, Pasted) else Path(source).name
    account = Account(name, options, most_rows, progress)
    try:
        if isinstance(source, Pasted):
            table = delimited.read(source, account)
        elif _is_workbook(path := Path(source)):
            table = workbook.read(path, account)
        elif kind := packages.format_of(path, _start(path)):
            table = packages.read(path, kind, account)
        else:
            table = delimited.read(TextFile(path, account), account)
    except OSError as error:
        raise FileError(f"Cannot open {source}: {error.strerror or error}.") from error
    except MemoryError:
        raise DataError(f"There is not enough free memory to read {name}.") from None
    dataset = table if isinstance(table, Dataset) else assemble(table, account)
    dataset = with_chosen_types(dataset, account)
    for step in markers.suspects(dataset):
        account.doubt(markers.doubt(step))
    notes, doubts = account.sentences()
    dataset = replace(dataset, name=name, notes=doubts + notes, origin=digest(dataset))
    return Reading(dataset, account.found, notes, doubts, account.partial)


def outline(source: Source, options: ReadOptions = _DEFAULTS) -> Outline:
    """Return what can be said of a source even if its table cannot be read. Never raises."""
    try:
        if isinstance(source, Pasted):
            text: Pasted | TextFile = source
        elif _is_workbook(path := Path(source)):
            return Outline(_FOR_SHEETS, workbook.sheet_names(path))
        elif kind := packages.format_of(path, _start(path)):
            return Outline(_FOR_ALL | ({"encoding"} if kind not in ("por", "parquet") else set()))
        else:
            text = TextFile(path, Account("", options, None, silent))
        with text.open() as (lines, _):
            start = tuple(line.rstrip("\n")[:1000] for line in islice(lines, 100))
    except ChoiceNeededError:
        return Outline(_FOR_TEXT | {"encoding"})
    except (OSError, DagscopeError):
        return Outline(frozenset())
    return Outline(_FOR_TEXT if text is source else _FOR_TEXT | {"encoding"}, lines=start)


def _is_workbook(path: Path) -> bool:
    return _start(path).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _start(path: Path) -> bytes:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise FileError(f"{path} is a pipe or device. Save the table as a file first.")
    if path.stat().st_size > MOST_BYTES:
        raise LimitError(f"{path.name} is larger than the limit of {MOST_BYTES >> 30} GB.")
    with path.open("rb") as stream:
        return stream.read(16)
