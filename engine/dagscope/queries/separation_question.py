"""A question of separation while it is being put."""

from collections.abc import Mapping
from typing import NamedTuple

from dagscope.errors import QueryError
from dagscope.graph.graph import Graph, as_names, followed


class Question(NamedTuple):
    """Whether `given` separates `x` from `y`. While it is being put, a side may be empty."""

    x: tuple[str, ...] = ()
    y: tuple[str, ...] = ()
    given: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return bool(self.x and self.y)

    @property
    def places(self) -> dict[str, str]:
        """Each variable, and the name of the field that holds it."""
        return {name: place for place, names in self._asdict().items() for name in names}

    def within(self, graph: Graph) -> "Question":
        """Return what `graph` can be asked of this."""
        return Question(
            *(
                tuple(name for name in names if name in allowed)
                for names, allowed in zip(self, map(set, candidates(graph)), strict=True)
            )
        )

    def without(self, name: str) -> "Question":
        return Question(*(tuple(each for each in names if each != name) for names in self))

    def putting(self, graph: Graph, name: str, place: str) -> "Question":
        """Return it with `name` in the field `place` alone. Raises `QueryError` if it cannot be."""
        graph.require(name)
        if name in graph.selected:
            raise QueryError(f"{name} is selected, so it is always given.")
        if name in graph.latent and place == "given":
            raise QueryError(f"{name} cannot be given: what is hidden is not measured.")
        rest = self.without(name)
        return rest._replace(**{place: (*getattr(rest, place), name)})

    def renamed(self, new_names: Mapping[str, str]) -> "Question":
        return Question(*(followed(names, new_names) for names in self))


def candidates(graph: Graph) -> Question:
    """Return all the variables that may stand in each place."""
    ends = tuple(name for name in graph.nodes if name not in graph.selected)
    return Question(ends, ends, graph.observed)


def usual_question(graph: Graph) -> Question:
    """Return the question about the exposures and outcomes, given what is adjusted for."""
    x, y = graph.exposure, graph.outcome - graph.exposure
    return Question(*map(as_names, (x, y, graph.adjusted - x - y))).within(graph)
