"""A discrete model, directed or not, as one product of tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dagscope.arrays import Floats
from dagscope.models import laws
from dagscope.models.equations.noises import logarithm
from dagscope.models.inference.question import Known
from dagscope.models.model import BayesianNetwork, MarkovField

Scope = tuple[str, ...]


class Factors(NamedTuple):
    """Each table holds logarithms, with an axis for each variable of its scope."""

    sizes: dict[str, int]
    scopes: list[Scope]
    tables: list[Floats]

    def asking(self, scope: Sequence[str]) -> "Factors":
        """Add a last table that changes nothing, so that a tree keeps its variables together."""
        flat = np.zeros([self.sizes[name] for name in scope])
        return Factors(self.sizes, [*self.scopes, tuple(scope)], [*self.tables, flat])

    def given(self, known: Known) -> "Factors":
        """Return the tables' slices at the known states, without those variables."""
        scopes, tables, names = list(self.scopes), list(self.tables), set(known)
        for at, scope in enumerate(self.scopes):
            if not names.isdisjoint(scope):
                scopes[at] = tuple([name for name in scope if name not in known])
                tables[at] = tables[at][slice_at(scope, known)]
        sizes = {name: size for name, size in self.sizes.items() if name not in known}
        return Factors(sizes, scopes, tables)

    @property
    def pool(self) -> Floats:
        return np.concatenate([*self.tables, []], axis=None)


def slice_at(scope: Scope, known: Known) -> Any:
    return tuple([known.get(name, slice(None)) for name in scope])


def log_table(model: BayesianNetwork, name: str) -> Floats | None:
    key = "log", name
    if key not in model.cache:
        table = laws.table(model, name)
        model.cache[key] = None if table is None else logarithm(table)
    found: Floats | None = model.cache[key]
    return found


def field_factors(model: MarkovField) -> Factors:
    if "factors" not in model.cache:
        sizes = {name: len(states) for name, states in model.states.items()}
        scopes = [each.variables for each in model.potentials]
        tables = [
            logarithm(each.values).reshape([sizes[name] for name in each.variables])
            for each in model.potentials
        ]
        model.cache["factors"] = Factors(sizes, scopes, tables)
    found: Factors = model.cache["factors"]
    return found
