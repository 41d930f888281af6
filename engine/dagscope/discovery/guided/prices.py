"""What an edge costs, in units of deviance. Knowledge enters the score search through these."""

from math import log

import numpy as np

from dagscope.arrays import Floats
from dagscope.discovery.guided.chain import places_for
from dagscope.discovery.guided.columns import Columns
from dagscope.discovery.guided.permissions import Permissions

REQUIRED = -1e-9


def edge_price(rows: int, variables: int, edges: float) -> float:
    """Return BIC's log n, plus twice the log odds against an edge in a graph of so many.

    The odds keep a wide table of unrelated columns from gaining edges by chance.
    """
    odds = variables * (variables - 1) / 2 / (edges + 1)
    return max(log(rows) + 2 * log(max(odds, 2)) + 1.5, 4)


def price_table(columns: Columns, permissions: Permissions, price: float) -> Floats:
    """Return the price of each `[effect, cause]` among the columns and the hidden nodes."""
    owner, size = columns.owner, len(columns.owner)
    table = np.full((places_for(columns),) * 2, price)
    observed = table[:size, :size]
    if columns.freedom.any():
        table[:size] += columns.freedom[:, None]
        table[:, :size] += columns.freedom
    if columns.observed is not None:
        # Gaps make chance relations larger. A hidden node is known as well as a typical column.
        table /= np.maximum(np.pad(columns.observed, (0, len(table) - size), "mean"), 1e-9)
    if permissions.barred.any():
        observed[permissions.barred[np.ix_(owner, owner)]] = np.inf
        table[:size][permissions.exogenous[owner]] = np.inf
    observed[owner == owner[:, None]] = 0
    for cause, effect in columns.firsts(permissions.required):
        table[effect, cause] = REQUIRED
    return table
