"""Which column holds which node's data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from dagscope.data.dataset import Data, Dataset, as_dataset
from dagscope.data.limits import MOST_COLUMNS
from dagscope.data.steps import Bin, Log, Rank
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed

_SPACING = re.compile(r"[\s_]+|(?<!\d)[.-]+(?!$)|[.-]+(?=\D)")
_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\s*$")
_UNIT = re.compile(
    r"(in )?(%|°[cf]|[$€£]|usd|eur|gbp|y|yrs?|years?|months?|weeks?|days?|h|hours?|min|minutes?|s"
    r"|ms|[kmµμnp]?g|lbs?|[kcm]?m|in|[md]?l|mmhg|bpm|kcal|[mµμnp]?mol|i?u|y/n|yes/no)(/\w+)*",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?<=...)(ing|ers?|ed|ion|ity|ment|es?|s)$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+|\d+")


@dataclass(frozen=True)
class Matching:
    columns: Mapping[str, str]
    """Node -> column. Hidden and selected nodes have none."""
    without_data: tuple[str, ...]
    """Observed nodes with no column."""
    spare: tuple[str, ...]
    """Columns with no node."""

    @property
    def sentence(self) -> str:
        if not self.without_data:
            if not self.columns:
                return "The graph has no observed variables yet."
            return "Every observed variable has its column."
        if not self.columns:
            return "No column has the name of a variable in the graph."
        verb = "has" if len(self.without_data) == 1 else "have"
        matched = counted(len(self.columns), "variable has its column", "variables have a column")
        return f"{matched}; {listed(self.without_data, most=5)} {verb} none."

    @property
    def witness(self) -> Witness:
        return Witness.of(self.without_data)

    def near(self, node: str) -> tuple[str, ...]:
        """Return up to three spare columns whose names resemble the node's, best first."""
        scored = sorted((-_likeness(node, column), column) for column in self.spare)
        return tuple(column for score, column in scored[:3] if score <= -0.7)

    @staticmethod
    def likely(near: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
        """Given what is `near` some nodes, return node -> column where there is no rival."""
        wanted = Counter(column for columns in near.values() for column in columns)
        return {n: found[0] for n, found in near.items() if len(found) == 1 == wanted[found[0]]}

    def advice(self, node: str) -> Statement:
        """Say what can be done for a node without data."""
        near = self.near(node)
        offer = f"Is it {near[0]}? Match them" if near else "Match it to one"
        words = f"{node} has no column in the data. {offer}, or mark {node} as hidden."
        return Statement(words, Witness.of([node]))


def match(dataset: Dataset, graph: Graph) -> Matching:
    """Match by the user's choices, then exact names, then despite case, spacing or a unit."""
    nodes = [n for n in graph.nodes if n not in graph.latent and n not in graph.selected]
    found = _pairs(dataset, nodes)
    taken = set(found.values())
    return Matching(
        {node: found[node] for node in nodes if node in found},
        tuple(node for node in nodes if node not in found),
        tuple(column for column in dataset.columns if column not in taken),
    )


def for_graph(data: Data, graph: Graph, keep_spare: bool = False) -> Dataset:
    """Return the matched columns under their nodes' names, in the order of the nodes.

    Nodes without data are simply absent; `match(...).advice(node)` says what to do about one.
    With `keep_spare`, as for a search, the other columns follow under their own names.
    """
    dataset = as_dataset(data)
    return dataset.select(names_in_graph(dataset, graph, keep_spare))


def names_in_graph(dataset: Dataset, graph: Graph, keep_spare: bool = False) -> dict[str, str]:
    """Return column -> the name that `for_graph` gives it."""
    matching = match(dataset, graph)
    names = {column: node for node, column in matching.columns.items()}
    return names | node_names(matching.spare, graph.nodes) if keep_spare else names


def changed_units(dataset: Dataset, graph: Graph, nodes: Iterable[str]) -> str:
    """Say which of the `nodes` have had their values replaced by logs or ranks; "" if none."""
    units = {Log: "natural logarithms", Rank: "ranks"}
    last = {step.column: type(step) for step in dataset.steps if type(step) in (*units, Bin)}
    columns = match(dataset, graph).columns if last else {}
    kinds = {node: last.get(columns[node]) for node in nodes if node in columns}
    return " ".join(
        f"The values of {listed(names)} are {unit}."
        for kind, unit in units.items()
        if (names := [node for node in kinds if kinds[node] is kind])
    )


def with_nodes_for(dataset: Dataset, graph: Graph, columns: Iterable[str]) -> tuple[Dataset, Graph]:
    """Add a node for each of these columns that has none, and match the two."""
    spare = set(match(dataset, graph).spare)
    names = node_names((column for column in columns if column in spare), graph.nodes)
    new = set(names.values())
    kept = {c: node for c, node in dataset.matches.items() if c not in names and node not in new}
    matches = kept | {column: node for column, node in names.items() if node != column}
    changed = dataset if matches == dataset.matches else dataset.with_matches(matches)
    return changed, graph.replace(nodes=(*graph.nodes, *names.values()))


def node_names(columns: Iterable[str], nodes: Iterable[str]) -> dict[str, str]:
    """Return a name for each column that none of the `nodes` has: its own, where possible."""
    taken, names = set(nodes), {column: column for column in columns}
    for column in names:
        while names[column] in taken or (names[column] != column and names[column] in names):
            names[column] += " (data)"
        taken.add(names[column])
    return names


def matched(dataset: Dataset, column: str, node: str) -> Dataset:
    """Return the dataset with `column` tied to `node`, or to no node if that is ""."""
    dataset.require(column)
    others = {c: n for c, n in dataset.matches.items() if n != node or not node}
    return dataset.with_matches(others | {column: node})


def renamed(dataset: Dataset, graph: Graph, names: Mapping[str, str]) -> Dataset:
    """Return the dataset whose columns follow the nodes of `graph` to their new `names`."""
    columns = _pairs(dataset, list(graph.nodes))
    moved = {columns[old]: new for old, new in names.items() if old in columns}
    return dataset.with_matches({**dataset.matches, **moved}) if moved else dataset


def _pairs(dataset: Dataset, nodes: list[str]) -> dict[str, str]:
    known = set(nodes)
    found = {node: column for column, node in dataset.matches.items() if node in known}
    keys: tuple[Callable[[str], str], ...] = (str, str.casefold, _plain, _unitless)
    for key in keys:
        if len(found) == len(known):
            break
        taken = set(found.values())
        free = [c for c in dataset.columns if c not in taken and dataset.matches.get(c) != ""]
        columns = _unique(free, key)
        open_nodes = _unique([node for node in nodes if node not in found], key)
        pairs = ((node, columns[k]) for k, node in open_nodes.items() if k in columns)
        found |= {a: b for a, b in pairs if key is not _unitless or not (_unit(a) and _unit(b))}
    return found


def _unique(names: list[str], key: Callable[[str], str]) -> dict[str, str]:
    """Return key -> name, for the keys that only one name has."""
    keys = list(map(key, names))
    times = Counter(keys)
    return {k: name for k, name in zip(keys, names, strict=True) if k and times[k] == 1}


@lru_cache(2 * MOST_COLUMNS)  # The window matches anew at each edit of the graph.
def _plain(name: str) -> str:
    return _SPACING.sub("", unicodedata.normalize("NFKC", name).casefold())


def _unit(name: str) -> str:
    """Return the end of a name such as "Age (years)"; nothing for one such as "Age (mother)"."""
    found = _BRACKETED.search(name)
    return found[0] if found and _UNIT.fullmatch(found[1].strip()) else ""


@lru_cache(2 * MOST_COLUMNS)
def _unitless(name: str) -> str:
    return _plain(name.removesuffix(_unit(name)))


def _initials(name: str) -> str:
    words = _WORD.findall(name.removesuffix(_unit(name)))
    return "".join(word[0] for word in words).casefold() if len(words) > 1 else ""


def _likeness(node: str, column: str) -> float:
    a, b = _unitless(node), _unitless(column)
    words = [{word.casefold() for word in _WORD.findall(name)} for name in (node, column)]
    numbers = [{word for word in each if word.isdigit()} for each in words]
    if not a or not b or (all(numbers) and numbers[0] != numbers[1]):  # X1 is not X11.
        return 0.0
    ratio = SequenceMatcher(None, a, b).ratio()
    within = all(words) and (words[0] <= words[1] or words[1] <= words[0])
    begins = min(len(a), len(b)) >= 3 and (a.startswith(b) or b.startswith(a))
    if within or begins or a == _initials(column) or b == _initials(node):
        return 0.8 + ratio / 5
    return max(ratio, 0.7) if _ENDING.sub("", a) == _ENDING.sub("", b) else ratio
