"""Annealing over linear DAGs with hidden nodes, in a few chains side by side."""

from collections.abc import Callable

import numpy as np

from dagscope.arrays import Floats
from dagscope.data.threads import spread
from dagscope.discovery.guided.chain import Chain, Model
from dagscope.discovery.guided.columns import Columns
from dagscope.discovery.guided.moves import CONFOUND
from dagscope.discovery.guided.permissions import Permissions
from dagscope.discovery.guided.prices import price_table
from dagscope.progress import Progress

# How often each kind of move is tried, in the order of their numbers.
_ORDERING = np.array([0.3, 1, 2, 2])
_HIDING = np.array([0.2, 0.7, 1, 1, 3, 1.7, 1.5, 1.5])
_FEW_COLUMNS = 32  # Up to here there is time for more chains.
_FEWEST_MOVES = 100  # In a round.
_WORK = 1e7  # For each column in a round: a millisecond or two. Only dense graphs use it up.
_POSTERIOR = 2.0  # At this heat, a graph is visited about as often as its score deserves.
_HEATS = *np.linspace(5.5, 2.5, 8).tolist(), *[_POSTERIOR] * 7, 0
_LOST = 15  # A chain whose score trails by more takes over the graph of the best.


class ScoreSearch:
    """The chains and their seeds depend on the data alone, never on the number of cores."""

    def __init__(self, columns: Columns, permissions: Permissions) -> None:
        self._columns, self._permissions, self._size = columns, permissions, len(columns.owner)
        required = columns.firsts(permissions.required)
        count = 4 if self._size <= _FEW_COLUMNS else 2
        self._chains = [Chain(columns, required, seed) for seed in range(count)]
        apart = columns.firsts(np.argwhere(np.triu(permissions.apart)).tolist())
        self._confounding = np.array([(CONFOUND, *pair, 0) for pair in apart], int).reshape(-1, 4)

    def order(self, price: float, progress: Progress) -> Model:
        """Return the best DAG with nothing hidden."""
        table, heats = self._reprice(price), np.linspace(6, 0, 8)
        for done, heat in enumerate(heats):
            progress("Ordering the variables", done / len(heats))
            self._round(table, _ORDERING, heat)
        return min(self._chains, key=lambda chain: chain.score).model()

    def hide(self, price: float, progress: Progress) -> list[Model]:
        """Go on with hidden nodes. Return the best graph, and then samples of good ones."""
        table, samples = self._reprice(price), []
        for done, heat in enumerate(_HEATS):
            progress("Looking for hidden causes", done / len(_HEATS))
            self._round(table, _HIDING, heat)
            best = min(self._chains, key=lambda chain: chain.score)
            for chain in self._chains if heat <= _POSTERIOR else ():
                if chain.score > best.score + _LOST:
                    chain.nodes[:] = best.nodes
                elif heat:
                    samples.append(chain.model())
        return [best.model(), *samples]

    def _reprice(self, price: float) -> Floats:
        table = price_table(self._columns, self._permissions, price)
        self._each(lambda chain: chain.refit(table))
        return table

    def _round(self, table: Floats, odds: Floats, heat: float) -> None:
        def work(chain: Chain) -> None:
            model, random = chain.model(), chain.random
            edges = np.column_stack([model.causes, model.effects])
            count = max(3 * len(edges), _FEWEST_MOVES) if len(edges) else 0
            kinds = random.choice(len(odds), count, p=odds / odds.sum())
            places = edges[random.integers(max(len(edges), 1), size=count)]
            moves = np.column_stack([kinds, places, random.integers(1 << 30, size=count)])
            if odds is _HIDING:
                moves = np.concatenate(
                    [moves, random.permutation(self._confounding)[: 2 * self._size]]
                )
            allowances = 0.01 + heat * random.exponential(size=len(moves))
            chain.attempt(moves, table, allowances, _WORK * self._size)

        self._each(work)

    def _each(self, work: Callable[[Chain], None]) -> None:
        def on_some(part: slice) -> None:
            for chain in self._chains[part]:
                work(chain)

        spread(on_some, len(self._chains), 1e-3 * self._size)
