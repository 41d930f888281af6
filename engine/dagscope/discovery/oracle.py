"""Separation in a graph, in the place of a test."""

import numpy as np

from dagscope.arrays import Ints
from dagscope.data.tester import Outcomes, Tester
from dagscope.graph.graph import Graph
from dagscope.graph.projections import require_kind
from dagscope.graph.reach import connect


class Oracle(Tester):
    """Gives the p-value 1 to each separation among the observed nodes, and 0 to all else."""

    def __init__(self, graph: Graph) -> None:
        require_kind(graph, ("dag", "admg", "mag", "pag", "cpdag", "undirected"), "An oracle")
        super().__init__(sorted(graph.observed), budget=1_024, depth=len(graph.observed))
        self._bits, self._selected = graph.bits, graph.bits.mask(graph.selected)
        self._masks = [*(graph.bits.mask([name]) for name in self.names), 0]  # The 0 is for -1.

    def outcomes(self, questions: Ints) -> Outcomes:
        separated = np.array([self._separated(*question) for question in questions.tolist()], float)
        zeros = np.zeros(len(questions))
        return Outcomes(zeros, separated, zeros, zeros, 1 - separated, zeros == 0)

    def _separated(self, x: int, y: int, *given: int) -> bool:
        masks = self._masks
        fixed = self._selected + sum(masks[node] for node in given)
        return not connect(self._bits, masks[x], masks[y], fixed).nodes & masks[y]
