"""Telling the formats apart, and a graph from a table of data."""

import re
from pathlib import Path

from dagscope.errors import DagscopeError, FileError
from dagscope.files import PathLike, decode
from dagscope.formats import dagitty, dagitty_old
from dagscope.formats.catalog import format_of_suffix, network_format_of_suffix

_SHARED_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".tab", ".dat")  # Tables of data have them too.
_SAMPLE_BYTES = 1 << 16
_ARROW = re.compile(r"->|<-|[→←↔]|@-@|\s(?:--|---|o-o|—)\s|\[(?:exposure|outcome|latent)")
_OWN_TABLE = re.compile(r"(from[,\t]to[,\t]edge\b)|\w+: (?:row causes|column causes|pcalg marks)")
_NETWORK = re.compile(
    r"<(?P<xmlbif>bif)\b|<(?P<xdsl>smile)\b|\A\s*(?:#.*\s+)*+(?P<uai>bayes|markov)\s"
    r"|^[ \t]*(?:(?P<bif>network|variable)\s[^{\n]*|(?P<hugin>net|node\s+\w+))\s*\{",
    re.IGNORECASE | re.MULTILINE,
)


def network_format(text: str) -> str | None:
    """Return the format of a Bayesian network or Markov field whose opening words the text has."""
    found = _NETWORK.search(text[:_SAMPLE_BYTES])
    return found.lastgroup if found else None


def holds_network(path: PathLike) -> bool:
    """Tell by the suffix or, for .xml, which GraphML has too, by the start of the file."""
    if Path(path).suffix.lower() != ".xml":
        return network_format_of_suffix(path) is not None
    return network_format(_start(path)[0]) in ("xmlbif", "xdsl")


def is_project(path: PathLike) -> bool:
    return format_of_suffix(path) == "project"


def holds_graph(path: PathLike) -> bool:
    """Tell whether to open a file as a graph or project, rather than as a table of data.

    It goes by the start of the file, so it is quick however large that is.
    """
    if Path(path).suffix.lower() not in _SHARED_SUFFIXES:
        return format_of_suffix(path) is not None or holds_network(path)
    text, whole = _start(path)
    return bool(text) and is_graph_text(text, whole)


def _start(path: PathLike) -> tuple[str, bool]:
    """Return the first lines, and whether they are all. Of a fault, the file's reader tells."""
    try:
        with Path(path).open("rb") as stream:
            sample = stream.read(_SAMPLE_BYTES)
        if len(sample) < _SAMPLE_BYTES:
            return decode(sample, ""), True
        end = max(sample.rfind(b"\n"), sample.rfind(b">")) + 1  # Never within a letter.
        text = decode(sample[: end + sample.startswith(b"\xff\xfe")], "")
        return text.rpartition("\n")[0] or text, False
    except (OSError, DagscopeError):
        return "", False


def is_graph_text(text: str, whole: bool = True) -> bool:
    """Tell whether pasted text is meant as a graph. It may still have errors."""
    sample = plain_lines(text[:_SAMPLE_BYTES])
    if len(text) > _SAMPLE_BYTES:
        sample, whole = sample.rpartition("\n")[0] or sample, False
    return bool(_announced(sample, None) or _tabular(sample, whole) or _typed(sample))


def plain_lines(text: str) -> str:
    """Return `text` with no byte order mark or Markdown fence, and with line feeds for endings."""
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^```\w*", "", text)
    return re.sub(r"\r\n?", "\n", text) if re.match(r'(?:"[^"]*"|[^\n\r])*+\r', text) else text


def format_of(text: str, path: Path) -> str:
    """Return the format of text that is known to be a graph."""
    by_suffix = format_of_suffix(path)
    if found := _announced(text, by_suffix):
        return found
    if by_suffix not in (None, "tetrad", "edges"):
        return str(by_suffix)
    if found := _tabular(text, True) or _typed(text):
        return found
    from dagscope.formats import cells, edges, matrix

    rows = cells.read_rows(text, most=50)
    if matrix.is_meant(rows):
        return "matrix"
    if edges.has_header(rows) or (by_suffix == "edges" and edges.are_pairs(rows)):
        return "edges"
    raise FileError(
        f"{path.name} holds no graph in a known format. If it is a table of data, load it as data. "
        "A list of edges needs columns called from and to."
    )


def _announced(text: str, by_suffix: str | None) -> str | None:
    """Return the format whose opening words the text has."""
    if table := _OWN_TABLE.match(text):
        return "edges" if table[1] else "matrix"
    if header := dagitty.HEADER.match(text):
        word = header[1].lower()
        if word not in ("graph", "digraph") or by_suffix == "dagitty":
            return "dagitty"
        dot_words = re.search(r"\b(?:node|edge)\s*\[|\bsubgraph\b|\bstrict\b", text)
        return "dot" if word == "digraph" or by_suffix == "dot" or dot_words else "dagitty"
    if text.lstrip().startswith("<") and re.search(r"<(?:\w+:)?graphml\b", text[:5000]):
        return "graphml"
    if re.search(r"^[ \t]*graph nodes:", text, re.MULTILINE | re.IGNORECASE):
        return "tetrad"
    return "dagitty" if dagitty.OPENING.search(text) or re.search(r"dagitty\s*\(", text) else None


def _tabular(text: str, whole: bool) -> str | None:
    from dagscope.formats import cells, edges, matrix

    try:
        rows = cells.read_rows(text, most=None if len(text) < _SAMPLE_BYTES else 200)
    except DagscopeError:
        return None
    if matrix.matches(rows, whole and len(text) < _SAMPLE_BYTES):
        return "matrix"
    return "edges" if edges.matches(rows, cells.separator(text) == " ") else None


def _typed(text: str) -> str | None:
    """Recognise text with no opening words: bare arrows, or DAGitty's old format."""
    lines = [line for line in text[:_SAMPLE_BYTES].split("\n") if line.strip()]
    if lines and all(re.match(r"\s*\d+\.\s+\S.*\s[<o-]-[>o-]\s", line) for line in lines):
        return "tetrad"
    arrows = sum(bool(_ARROW.search(line) or "pos=" in line) for line in lines)
    # A table whose cells have arrows in them has none in its header, and separators throughout.
    table = len(lines) > 2 and not _ARROW.search(lines[0]) and "[" not in lines[0]
    if arrows > len(lines) / 4 and not (table and all(re.search("[,;\t]", x) for x in lines)):
        return "dagitty"
    old = dagitty_old.matches(text) and re.search(r" [EOAU]\s| @-?[\d.]+,", text[:_SAMPLE_BYTES])
    return "dagitty" if old else None
