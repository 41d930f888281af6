"""The expectation step for any mechanisms: what a row leaves open is filled in many ways.

In each row, the open variables tie mechanisms into knots, which are independent given the rest of
the row. A knot is copied once for each way of filling it, and each copy is weighted by the chance
of what was seen. Categories are tried in turn where they are few, and all else is drawn.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from dagscope.arrays import Flags, Floats, Ints
from dagscope.models import laws
from dagscope.models.fitting.parts import Part
from dagscope.models.inference.question import Known
from dagscope.models.mechanisms import Equation, Linear
from dagscope.models.model import BayesianNetwork

Cases = tuple[laws.Columns, Floats]
"""The columns of a variable and its parents, and the weight of each case."""

_DRAWS = 20_000  # In one step, as far as the limits for each knot allow.
_FEWEST, _ENOUGH, _MOST = 16, 40, 200  # Copies: for each variable drawn, for several, and at all.


class Copies:
    """The draws are the same at each step, so that the steps can settle."""

    def __init__(self, part: Part, selection: Known) -> None:
        model, self.weights, rows = part.model, part.seen.weights, len(part.seen.weights)
        self.columns, self.open = {}, dict[str, Flags]()
        for name, states in model.states.items():
            column = part.seen.columns.get(name, np.full(rows, selection.get(name, np.nan)))
            if (gaps := np.isnan(column)).any():
                self.open[name] = gaps
            self.columns[name] = np.where(gaps, 0, column).astype(np.intp if states else float)
        knots = _knots(part, self.open)
        count = max(each.max() for each in knots.values()) + 1
        ways, drawn, self.shares = np.ones(count), np.zeros(count), np.zeros(count)
        rough, is_open = np.zeros(count, bool), np.zeros(count, bool)
        strides, turns = {}, {}
        for name, knot in knots.items():
            self.shares[knot] = self.weights
            if isinstance(model.mechanisms[name], Equation) and laws.table(model, name) is None:
                rough[knot] = True  # Even the chance of its value may have to be drawn.
            if name in self.open:
                at = knot[self.open[name]]
                strides[name], turns[name], is_open[at] = ways[at], drawn[at], True
                ways[at] = np.minimum(ways[at] * (len(model.states[name]) or 1), _MOST + 1)
                drawn[at] += not model.states[name]
        tried = (ways <= _MOST) & ~rough
        ways, sampled = np.where(tried, ways, 1).astype(int), is_open & (~tried | (drawn > 0))
        fewest = np.where(tried, np.minimum(_FEWEST * drawn * ways, _ENOUGH), _ENOUGH)
        wanted = np.clip(_DRAWS // max(1, sampled.sum()), fewest, _MOST)
        self.draws = np.where(sampled, np.ceil(wanted / ways), 1).astype(int)
        self.exact, self.sizes = not sampled.any(), ways * self.draws
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.repeats = {name: self.sizes[knot] for name, knot in knots.items()}
        self.places = {
            name: np.repeat(self.starts[knot], self.repeats[name]) + _counting(self.repeats[name])
            for name, knot in knots.items()
        }
        # For the copies in which a variable is open: its state, or -1 to draw it; or its noise.
        self.states, self.noises, rng = {}, {}, np.random.default_rng(1)
        for name, gaps in self.open.items():
            at = knots[name][gaps]
            row, copy = np.repeat(np.arange(len(at)), self.sizes[at]), _counting(self.sizes[at])
            if width := len(model.states[name]):
                state = copy // strides[name].astype(int)[row] % width
                self.states[name] = np.where(tried[at][row], state, -1)
            elif isinstance(model.mechanisms[name], Linear):
                # Evenly spread quantiles from a random first one do the work of many more draws.
                turn, draw = turns[name], copy // ways[at][row]
                stride = np.where(turn, (turn + np.sqrt(turn**2 + 4)) / 2, 1 / self.draws[at])
                first = rng.random(len(row))[np.arange(len(row)) - draw * ways[at][row]]
                self.noises[name] = ndtri(((first + draw * stride[row]) % 1).clip(1e-12))

    def __call__(self, model: BayesianNetwork) -> tuple[float, dict[str, Cases]]:
        rng, logs = np.random.default_rng(0), np.zeros(self.sizes.sum())
        filled, families = dict[str, Floats](), {}
        for name, repeats in self.repeats.items():
            mechanism, places = model.mechanisms[name], self.places[name]
            columns = {n: np.repeat(self.columns[n], repeats) for n in (*mechanism.parents, name)}
            gaps = {n: np.repeat(self.open[n], repeats) for n in columns if n in self.open}
            for parent in gaps.keys() - {name}:
                columns[parent][gaps[parent]] = filled[parent]
            families[name], drawn = columns, np.zeros(len(places), bool)
            if name in gaps:
                above = {parent: columns[parent][gaps[name]] for parent in mechanism.parents}
                filled[name] = self._filled(model, name, above, int(gaps[name].sum()), rng)
                columns[name][gaps[name]] = filled[name]
                drawn[gaps[name]] = self.states[name] < 0 if name in self.states else True
            if not drawn.all():
                fit = laws.log_likelihood(model, name, columns, len(places), rng)
                logs[places] += 0 if fit is None else np.where(drawn, 0, fit)
        tops = np.maximum.reduceat(logs, self.starts)
        # A row that a fixed equation rules out still counts for the other mechanisms.
        weights = np.exp(logs.clip(-1e300) - np.repeat(tops.clip(-1e300), self.sizes))
        sums = np.add.reduceat(weights, self.starts)
        weights *= np.repeat(self.shares / sums, self.sizes)
        total = float(self.shares @ (tops + np.log(sums / self.draws)))
        return total, {name: (families[name], weights[at]) for name, at in self.places.items()}

    def _filled(
        self,
        model: BayesianNetwork,
        name: str,
        parents: laws.Columns,
        size: int,
        rng: np.random.Generator,
    ) -> Floats:
        if isinstance(line := model.mechanisms[name], Linear):
            return np.asarray(laws.score(line, model.states, parents) + line.sd * self.noises[name])
        if name not in self.states:
            return laws.draw(model, name, parents, size, rng)
        tried = self.states[name]
        if tried.min() >= 0:
            return tried
        return np.where(tried < 0, laws.draw(model, name, parents, size, rng), tried)


def _knots(part: Part, gaps: Mapping[str, Flags]) -> dict[str, Ints]:
    """Return, for each mechanism, the number of its knot in each row."""
    cells = np.arange(len(part.names) * len(part.seen.weights)).reshape(len(part.names), -1)
    own = dict(zip(part.names, cells, strict=True))
    ties = [
        np.stack([own[name], own[parent]])[:, gaps[parent]]
        for name in part.names
        for parent in part.model.parents[name]
        if parent in gaps
    ]
    if not ties:
        return own
    ends = np.concatenate(ties, axis=1)
    links = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(cells.size,) * 2)
    knots = connected_components(links, directed=False)[1]
    return dict(zip(part.names, knots.reshape(cells.shape), strict=True))


def _counting(sizes: Ints) -> Ints:
    """Return 0, 1... up to each size in turn."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
