"""Annealing over linear DAGs with hidden nodes, in a few chains side by side."""

from collections.abc import Callable

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.data.threads import spread
from dagscope.discovery.guided.chain import Chain, Model
from dagscope.discovery.guided.columns import Columns
from dagscope.discovery.guided.moves import CONFOUND
from dagscope.discovery.guided.permissions import Permissions
from dagscope.discovery.guided.prices import price_table
from dagscope.progress import Progress

# How often a round tries each kind of move at an edge, in the order of their numbers. With hidden
# nodes that goes by what the edge joins, and follows the gain that each kind brings for its time.
_PLAIN, _CHILD, _HIDDEN = range(3)  # A column with no hidden parent, one with, a hidden node.
_ORDERING, _HIDING = np.zeros((2, 3, 3, CONFOUND))
_ORDERING[_PLAIN, _PLAIN, :4] = 0.15, 0.55, 1.15, 1.15
_HIDING[_PLAIN, _PLAIN] = 0.03, 0.1, 0.4, 0.4, 0.85, 0, 0, 0
_HIDING[_PLAIN, _CHILD] = 0.03, 0.1, 0.15, 0.15, 0.35, 0, 0.5, 0.4
_HIDING[_PLAIN, _HIDDEN] = 0, 0.1, 0.9, 0.9, 0.6, 0, 0.2, 0.2
_HIDING[_CHILD, _PLAIN] = 0.03, 0.1, 0.2, 0.2, 0.3, 0, 0.2, 0.5
_HIDING[_CHILD, _CHILD] = 0.03, 0.1, 0.2, 0.2, 0.35, 0, 0.35, 0.35
_HIDING[_CHILD, _HIDDEN] = 0, 0.2, 0.8, 0.8, 0.5, 0, 0.4, 0.4
_HIDING[_HIDDEN, _CHILD] = 0.02, 0.2, 0.25, 0.25, 0.55, 0.55, 0.1, 0.15
_HIDING[_HIDDEN, _HIDDEN] = 0, 0.2, 0.5, 0.5, 0.3, 0.5, 0.1, 0.1
_FEW_COLUMNS = 32  # Up to here there is time for more chains and moves.
HUB_COLUMNS = 120  # And up to here, for a closer look at hubs.
_FEWEST_EDGES = 35  # A smaller graph gets the moves of one with so many.
_WORK = 1e7  # For each column in a round: a millisecond or two. Only dense graphs use it up.
_POSTERIOR = 2.0  # At this heat, a graph is visited about as often as its score deserves.
_COOLING, _SAMPLING = np.linspace(5.5, 2.5, 8).tolist(), [_POSTERIOR] * 7
_AROUND_HUBS = [3.5] * 12 + [_POSTERIOR] * 8  # There, good graphs are many and far apart.
_LOST = 15  # A chain whose score trails by more takes over the graph of the best.
_STAGE = "Looking for hidden causes"


class ScoreSearch:
    """The chains and their seeds depend on the data alone, never on the number of cores."""

    def __init__(self, columns: Columns, permissions: Permissions) -> None:
        self._columns, self._permissions, self._size = columns, permissions, len(columns.owner)
        required = columns.firsts(permissions.required)
        count, self._effort = (4, 1.3) if self._size <= _FEW_COLUMNS else (2, 1.0)
        self._chains = [Chain(columns, required, seed) for seed in range(count)]
        apart = columns.firsts(np.argwhere(np.triu(permissions.apart)).tolist())
        self._confounding = np.array([(CONFOUND, *pair, 0) for pair in apart], int).reshape(-1, 4)

    def order(self, price: float, progress: Progress) -> Model:
        """Return the best DAG with nothing hidden."""
        table, heats = self._reprice(price), np.linspace(6, 0, 8)
        for done, heat in enumerate(heats):
            progress("Ordering the variables", done / len(heats))
            self._round(table, _ORDERING, heat)
        return self._best().model()

    def hide(self, price: float, progress: Progress) -> list[Model]:
        """Go on with hidden nodes. Return the best graph, and then samples of good ones."""
        table, samples = self._reprice(price), []
        for done, heat in enumerate(_COOLING):
            progress(_STAGE, done / len(_COOLING) / 2)
            self._round(table, _HIDING, heat)
        hard = self._size <= HUB_COLUMNS and self._best().model().has_hub(self._size)
        heats = [*_AROUND_HUBS * hard, *_SAMPLING, 0]
        for done, heat in enumerate(heats):
            progress(_STAGE, (1 + done / len(heats)) / 2)
            self._round(table, _HIDING, heat)
            best = self._best()
            for chain in self._chains if heat <= _POSTERIOR else ():
                if chain.score > best.score + _LOST:
                    chain.nodes[:] = best.nodes
                elif heat:
                    samples.append(chain.model())
        return [best.model(), *samples]

    def _best(self) -> Chain:
        return min(self._chains, key=lambda chain: chain.score)

    def _reprice(self, price: float) -> Floats:
        table = price_table(self._columns, self._permissions, price)
        self._each(lambda chain: chain.refit(table))
        return table

    def _round(self, table: Floats, rates: Floats, heat: float) -> None:
        def work(chain: Chain) -> None:
            random = chain.random
            moves = self._moves(chain.model(), rates, random)
            if rates is _HIDING:
                moves = np.concatenate(
                    [moves, random.permutation(self._confounding)[: 2 * self._size]]
                )
            allowances = 0.01 + heat * random.exponential(size=len(moves))
            chain.attempt(moves, table, allowances, _WORK * self._size)

        self._each(work)

    def _moves(self, model: Model, rates: Floats, random: np.random.Generator) -> Ints:
        """Return rows (kind, cause, effect, choice) in a random order, spread evenly over edges."""
        causes, effects = model.causes, model.effects
        roles = np.full(len(model.noise), _PLAIN)
        roles[effects[causes >= self._size]], roles[self._size :] = _CHILD, _HIDDEN
        effort = max(self._effort, _FEWEST_EDGES / max(len(causes), 1))
        expected = effort * rates[roles[causes], roles[effects]].ravel()
        times = (expected + random.random(len(expected))).astype(int)
        edge, kind = np.divmod(random.permutation(np.arange(len(times)).repeat(times)), CONFOUND)
        choices = random.integers(1 << 30, size=len(edge))
        return np.column_stack([kind, causes[edge], effects[edge], choices])

    def _each(self, work: Callable[[Chain], None]) -> None:
        def on_some(part: slice) -> None:
            for chain in self._chains[part]:
                work(chain)

        spread(on_some, len(self._chains), 1e-3 * self._size)
