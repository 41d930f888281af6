"""The one immutable mixed graph."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from dagscope.errors import UnknownNodeError
from dagscope.graph.bits import BitGraph
from dagscope.graph.edge import Edge
from dagscope.graph.member import member_edges
from dagscope.graph.validity import check_roles, checked_edge, validate

Names = str | Iterable[str]
ROLES = ("latent", "selected", "exposure", "outcome", "adjusted")
_OF_EDGES = ("index", "member_edges", "bits", "_incident")


def as_names(names: Names) -> tuple[str, ...]:
    """Return one name or many as a tuple without repeats. Sets come out sorted."""
    if isinstance(names, str):
        return (names,)
    unordered = isinstance(names, set | frozenset)
    return tuple(sorted(names, key=str) if unordered else dict.fromkeys(names))


def followed(names: Iterable[str], new_names: Mapping[str, str]) -> tuple[str, ...]:
    """Return `names` after a renaming. One whose variable is gone gives way to its namesake."""
    displaced = set(new_names.values()) - new_names.keys()
    return tuple(new_names.get(name, name) for name in names if name not in displaced)


class Graph:
    """Variables, the edges between them and their roles, for every kind in `KINDS`.

    Without `nodes`, the variables are those that the edges name. Graphs are equal whatever the
    order of their nodes and edges. Raises `GraphError` if the rules of the kind are broken.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    kind: str
    latent: frozenset[str]
    selected: frozenset[str]
    exposure: frozenset[str]
    outcome: frozenset[str]
    adjusted: frozenset[str]

    def __init__(
        self,
        nodes: Iterable[str] | None = None,
        edges: Iterable[Sequence[str]] = (),
        kind: str = "dag",
        latent: Names = (),
        selected: Names = (),
        exposure: Names = (),
        outcome: Names = (),
        adjusted: Names = (),
    ) -> None:
        checked = tuple(dict.fromkeys(map(checked_edge, edges)))
        if nodes is None:
            nodes = dict.fromkeys(name for a, _, b in checked for name in (a, b))
        roles = zip(ROLES, (latent, selected, exposure, outcome, adjusted), strict=True)
        vars(self).update(
            {role: frozenset(as_names(names)) for role, names in roles},
            nodes=tuple(nodes),
            edges=checked,
            kind=kind,
        )
        validate(self)

    @property
    def roles(self) -> dict[str, frozenset[str]]:
        return {role: getattr(self, role) for role in ROLES}

    @cached_property
    def observed(self) -> tuple[str, ...]:
        """The nodes that are neither hidden nor selected."""
        unobserved = self.latent | self.selected
        return tuple(node for node in self.nodes if node not in unobserved)

    @cached_property
    def latent_mask(self) -> int:
        return self.mask(self.latent)

    @cached_property
    def selected_mask(self) -> int:
        return self.mask(self.selected)

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {node: number for number, node in enumerate(self.nodes)}

    @cached_property
    def member_edges(self) -> tuple[Edge, ...]:
        """The edges; for a PAG or CPDAG, those of one graph that it stands for."""
        return tuple(member_edges(self))

    @cached_property
    def bits(self) -> BitGraph:
        """The `member_edges` as bit masks, to search."""
        return BitGraph.of(self.nodes, self.index, self.member_edges)

    def incident(self, node: str) -> Sequence[Edge]:
        """Return the edges at `node`, each read from `node`."""
        return self._incident[node]

    def edges_between(self, a: str, b: str) -> tuple[Edge, ...]:
        """Return the edges that join `a` and `b`, read from `a`. Only a bow has two."""
        return tuple(edge for edge in self.incident(a) if edge.b == b)

    def require(self, names: Names) -> tuple[str, ...]:
        """Return `names` as a tuple. Raises `UnknownNodeError` for one that is not a node."""
        found = as_names(names)
        for name in found:
            if name not in self.index:
                spellings = {node.casefold(): node for node in self.nodes}
                close = get_close_matches(str(name).casefold(), spellings, n=1)
                hint = f" Did you mean {spellings[close[0]]}?" if close else ""
                raise UnknownNodeError(f"The graph has no variable called {name}.{hint}")
        return found

    def mask(self, names: Names) -> int:
        """Return `names` as a set of `bits`. Raises `UnknownNodeError` as `require` does."""
        index, found = self.index, 0
        for name in (names,) if isinstance(names, str) else names:
            if name not in index:
                self.require([name])
            found |= 1 << index[name]
        return found

    def arguments(self) -> dict[str, Any]:
        """Return the constructor's arguments for this graph."""
        return {"nodes": self.nodes, "edges": self.edges, "kind": self.kind, **self.roles}

    def replace(self, **changes: Any) -> "Graph":
        """Return a copy with other values for some of the constructor's arguments."""
        if changes.keys() - ROLES:
            return Graph(**(self.arguments() | changes))
        copy = object.__new__(Graph)  # The edges need no new check, and their tables still hold.
        roles = {role: frozenset(as_names(names)) for role, names in changes.items()}
        tables = {name: vars(self)[name] for name in _OF_EDGES if name in vars(self)}
        vars(copy).update(self.arguments() | roles | tables)
        check_roles(copy)
        return copy

    def subgraph(self, names: Names, **changes: Any) -> "Graph":
        """Return the graph on `names` alone, with their edges and roles unless `changes` says."""
        kept = frozenset(self.require(names))
        fields = {
            "nodes": [node for node in self.nodes if node in kept],
            "edges": [edge for edge in self.edges if edge.a in kept and edge.b in kept],
            **{role: holders & kept for role, holders in self.roles.items()},
        }
        return self.replace(**(fields | changes))

    def renamed(self, new_names: Mapping[str, str]) -> "Graph":
        name = {node: new_names.get(node, node) for node in self.nodes}
        return self.replace(
            nodes=name.values(),
            edges=[edge.renamed(new_names) for edge in self.edges],
            **{role: [name[node] for node in holders] for role, holders in self.roles.items()},
        )

    @cached_property
    def _incident(self) -> dict[str, list[Edge]]:
        incident: dict[str, list[Edge]] = {node: [] for node in self.nodes}
        for edge in self.edges:
            incident[edge.a].append(edge)
            incident[edge.b].append(edge.mirrored())
        return incident

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        return self.kind, frozenset(self.nodes), frozenset(self.edges), *self.roles.values()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A graph is immutable; use replace().")

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Graph) and self._identity == other._identity)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __getstate__(self) -> dict[str, object]:
        return self.arguments()  # The caches need not travel to a worker.

    def __repr__(self) -> str:
        roles = "".join(f", {role}={sorted(names)}" for role, names in self.roles.items() if names)
        edges = [tuple(edge) for edge in self.edges]
        return f"Graph(nodes={list(self.nodes)}, edges={edges}, kind={self.kind!r}{roles})"
