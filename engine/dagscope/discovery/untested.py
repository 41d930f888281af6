"""Pairs that have no edge for lack of evidence: their common rows cannot show a relation."""

from dataclasses import replace

import numpy as np

from dagscope.arrays import Flags
from dagscope.data.encoding import Encoded
from dagscope.data.tester import Tester
from dagscope.discovery.result import Discovery
from dagscope.graph.edge import Statement, Witness
from dagscope.prose import listed

_AMPLE = 10  # Rows for each cell of a pair's table, with which every test is reliable.


def with_untested(found: Discovery, data: Encoded, tester: Tester) -> Discovery:
    """Mark such pairs in the result of a score search, which tested few of its gaps."""
    if data.complete:
        return found
    pairs = np.argwhere(np.triu(_thin(data, tester.fewest_rows), 1))
    if not len(pairs):
        return found
    outcomes = tester.outcomes(np.ascontiguousarray(pairs))
    unknown = pairs[~tester.trusted(outcomes) & (outcomes.p_value > found.settings.alpha)]
    low, high = np.sort(np.array([found.pag.index[name] for name in data.names])[unknown]).T
    marginal = np.zeros(len(data.names) * (len(data.names) - 1) // 2, "<f4")
    marginal[high * (high - 1) // 2 + low] = np.nan
    return replace(found, marginal=marginal.tobytes()) if len(unknown) else found


def _thin(data: Encoded, fewest_rows: int) -> Flags:
    """Return the pairs that have few common rows, or a variable that hardly varies in them."""
    cells = np.maximum(data.levels, 1)
    needed = np.maximum(_AMPLE * np.outer(cells, cells), fewest_rows)
    present, values = ~data.missing * 1.0, data.standardised
    shared = present @ present.T
    spread = np.square(values) @ present.T - np.square(values @ present.T) / np.maximum(shared, 1)
    return np.asarray((shared < needed) | (np.minimum(spread, spread.T) < 1e-6 * shared))


def untested_notes(found: Discovery) -> list[Statement]:
    """Return the caveat that names the pairs, if there are any."""
    pag, places = found.pag, np.flatnonzero(np.isnan(np.frombuffer(found.marginal, "<f4")))
    later = ((1 + np.sqrt(1 + 8 * places)) // 2).astype(int)
    ends = zip((places - later * (later - 1) // 2).tolist(), later.tolist(), strict=True)
    named = (sorted((pag.nodes[x], pag.nodes[y])) for x, y in ends)
    if not (pairs := [pair for pair in named if not pag.edges_between(*pair)]):
        return []
    sentence = (
        "Some pairs have no edge but were not tested, because their common rows are too few or "
        f"too alike: {listed(f'{a} with {b}' for a, b in pairs)}."
    )
    return [Statement(sentence, Witness.of(name for pair in pairs for name in pair))]
