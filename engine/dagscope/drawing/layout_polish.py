"""The finish on a layout: move one node at a time while that makes the figure clearer."""

from collections.abc import Container, Iterable

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Floats
from dagscope.drawing.spacing import MARGIN, POINTED, Places, Sizes
from dagscope.graph.edge import Edge

_CLEARANCE = 14.0
_EDGE_ROOM = 62.0
_ANGLE = 0.42  # In radians.
_CALL = 5000  # The work that NumPy's overhead is worth, for each weighing.
_SLIDES = np.array([by * side for by in (20, 45, 80, 130, 200) for side in (1, -1)])

Vectors = NDArray[np.complex128]


def _rings(radii: Iterable[float], spots: int) -> Vectors:
    """Return places around 0, each ring starting at its top."""
    turns = np.exp(2j * np.pi * (np.arange(spots) / spots - 0.25))
    return np.concatenate([radius * turns for radius in radii])


_NEARBY, _AROUND, _ANYWHERE = (
    _rings((25, 70), 8),
    _rings((50, 130), 8),
    _rings((70, 120, 170, 230, 300), 12),
)


class Sketch:
    """Nodes joined by straight lines, and how cluttered they look. A crossing costs 1.

    Arrows should not run against `forward`. Nodes that `places` lacks count once they are added.
    """

    def __init__(
        self, places: Places, edges: Iterable[Edge], sizes: Sizes, forward: complex = 0
    ) -> None:
        pointed = {
            frozenset((e.a, e.b)): e for e in sorted(edges, key=lambda e: e.symbol in POINTED)
        }
        self._names = list(dict.fromkeys([*places, *(n for e in pointed.values() for n in e[::2])]))
        self._index = index = {name: number for number, name in enumerate(self._names)}
        self._at = np.array([places.get(name, 0) for name in index], dtype=complex)
        self._size = np.array([sizes[name] for name in index], dtype=complex)
        self._present = np.array([name in places for name in index])
        ends = [(index[a], index[b], symbol in POINTED) for a, symbol, b in pointed.values()]
        self._a, self._b, self._pointed = np.array(ends, dtype=int).reshape(-1, 3).T
        self._forward = forward
        self._touch = 2.8 if any("o" in edge.symbol for edge in pointed.values()) else 1.7
        self.work = 0  # Tests so far of an edge against a node or an edge.

    @property
    def places(self) -> Places:
        return {n: complex(self._at[k]) for n, k in self._index.items() if self._present[k]}

    def total(self) -> float:
        return sum(map(self._cost, range(len(self._at))))

    def put(self, name: str, at: complex) -> None:
        self._at[self._index[name]], self._present[self._index[name]] = at, True

    def add(self, name: str, wanted: complex | None = None) -> complex:
        """Put a node, which has a neighbour here, at `wanted` or a clearer place near them."""
        node = self._index[name]
        middle = complex(self._at[self._neighbours(node)].mean())
        self.put(name, middle if wanted is None else wanted)
        self._move(node, middle + _ANYWHERE)
        return complex(self._at[node])

    def polish(self, slide: complex | None, most_work: int, fixed: Container[str] = ()) -> None:
        """Improve the places, moving nodes only in the direction `slide` if there is one."""
        restless = list(range(len(self._at)))
        while restless:
            disturbed = set()
            for node in restless:
                if self.work > most_work:
                    return
                if self._names[node] not in fixed and (
                    self._move(node, self._moves(node, slide))
                    or (slide and self._swap(node, slide))
                ):
                    disturbed |= {node, *self._neighbours(node).tolist()}
            restless = sorted(disturbed)

    def _neighbours(self, node: int) -> NDArray[np.intp]:
        ends = np.concatenate((self._b[self._a == node], self._a[self._b == node]))
        return np.asarray(ends[self._present[ends]])

    def _move(self, node: int, choices: Vectors) -> bool:
        spots = np.concatenate((self._at[node : node + 1], choices))
        costs = self._clutter(node, spots)
        costs[0] -= 0.02
        best = int(costs.round(6).argmin())  # Rounded, so that a tie goes the same way everywhere.
        self._at[node] = spots[best]
        return best > 0

    def _moves(self, node: int, slide: complex | None) -> Vectors:
        at, ends = self._at[node], self._at[self._neighbours(node)]
        middle, ends = ends.mean(), ends[:6]
        if slide:
            levels = ((np.append(ends, middle) - at) / slide).real
            return np.asarray(at + slide * np.concatenate((levels, _SLIDES)))
        level = at.real + 1j * ends.imag, ends.real + 1j * at.imag
        return np.concatenate((at + _NEARBY, middle + _AROUND, *level))

    def _swap(self, node: int, slide: complex) -> bool:
        """Exchange `node` with the next in its layer, if that helps."""
        offsets = (self._at - self._at[node]) / slide
        after = np.flatnonzero((offsets.real > 0) & (np.abs(offsets.imag) < 1))
        if not after.size:
            return False
        pair = [node, int(after[offsets.real[after].argmin()])]
        before = sum(map(self._cost, pair))
        self._at[pair] = self._at[pair[::-1]]
        if not (better := sum(map(self._cost, pair)) < before - 0.1):
            self._at[pair] = self._at[pair[::-1]]
        return better

    def _cost(self, node: int) -> float:
        return float(self._clutter(node, self._at[node : node + 1])[0])

    def _clutter(self, node: int, spots: Vectors) -> Floats:
        """Return the cost of each spot for `node`. Arrays have a row a spot, a column an edge."""
        at, size, others = self._at, self._size, self._present.copy()
        others[node] = False
        ends, lines = self._neighbours(node), others[self._a] & others[self._b]
        a, b, here = self._a[lines], self._b[lines], spots[:, None]
        self.work += _CALL + len(spots) * (len(ends) + 1) * (len(at) + len(a))

        heading = _unit(at[ends] - here)
        visible = np.abs(at[ends] - here) - _reach(heading, size[node] + size[ends])
        stretch = visible / _EDGE_ROOM - 1
        edges = np.where(stretch > 0, 0.05 * stretch * np.minimum(stretch, 4), 3 * stretch**2)
        askew = np.abs(heading.real * heading.imag) > 0.005
        edges += 0.06 * (askew & (np.abs(here.real - at[ends].real.mean()) > 1))  # Nor centred.
        if self._forward:
            out, into = (self._pointed[(self._a == node) & others[self._b]],
                         self._pointed[(self._b == node) & others[self._a]])  # fmt: skip
            flow = heading * np.concatenate((out, -into))
            edges += 4 * np.maximum(-(flow / self._forward).real - 0.72, 0)
            edges += 0.05 * (flow.imag < -0.1)  # Causes go above, if there is a choice.
        edges += self._touch * (_narrow(heading[..., None] - heading[:, None]).sum(2) - _ANGLE) / 2
        edges += _blocking(here[..., None], at[ends, None], at[others], size[others]).sum(2)
        edges += _crossing(here[..., None], at[ends, None], at[a], at[b]).sum(2)

        end, line = np.nonzero(ends[:, None] == np.concatenate((a, b)))
        fans = _unit(at[np.concatenate((b, a))[line]] - at[ends[end]])
        apart, room = at[others] - here, (size[others] + size[node]) / 2
        gap = np.maximum(np.abs(apart.real) - room.real, np.abs(apart.imag) - room.imag)
        return np.asarray(
            edges.sum(1)
            + self._touch * _narrow(heading[:, end] + fans).sum(1)
            + (1e6 * (gap < MARGIN - 0.5) + 0.1 * (gap < 2 * MARGIN)).sum(1)
            + _blocking(at[a], at[b], here, size[node : node + 1]).sum(1)
        )


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.abs(vectors), 1e-9))


def _reach(heading: Vectors, size: Vectors) -> Floats:
    """Return how far a line from the middle of a box runs inside it."""
    share = np.maximum(np.abs(heading.real) / size.real, np.abs(heading.imag) / size.imag)
    return np.asarray(0.5 / np.maximum(share, 1e-3))


def _narrow(turn: Vectors) -> Floats:
    """Return by how much two edges leave a node too close together, so that their marks touch."""
    return np.asarray(np.maximum(_ANGLE - np.abs(turn), 0))


def _blocking(start: Vectors, end: Vectors, at: Vectors, size: Vectors) -> Floats:
    turn = _unit(end - start).conj()
    local = (at - start) * turn
    depth = size.real * np.abs(turn.imag / 2) + size.imag * np.abs(turn.real / 2)
    depth = depth + _CLEARANCE - np.abs(local.imag)
    depth *= (depth > 0) & (local.real > 1) & (local.real < np.abs(end - start) - 1)
    return np.asarray(np.minimum(depth / _CLEARANCE, 1.5) + depth / 60)


def _crossing(start: Vectors, end: Vectors, a: Vectors, b: Vectors) -> NDArray[np.bool_]:
    turn, other = (end - start).conj(), (b - a).conj()
    straddles = ((a - start) * turn).imag * ((b - start) * turn).imag < 0
    is_straddled = ((start - a) * other).imag * ((end - a) * other).imag < 0
    return np.asarray(straddles & is_straddled & (a != end) & (b != end))
