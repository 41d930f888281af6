"""What has been seen and what has been set, checked against a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import isfinite, nan

from dagscope.errors import QueryError
from dagscope.models.equations.grammar import numeral
from dagscope.models.inference.elimination import MAX_CELLS
from dagscope.models.mechanisms import ranked
from dagscope.models.model import BayesianNetwork, Model, Setting, Settings, require_directed
from dagscope.prose import listed

Known = Mapping[str, float]
"""The place of a variable's state, as an int, or a continuous variable's value."""


@dataclass(frozen=True)
class Question:
    model: Model
    names: tuple[str, ...]  # The variables that matter, each after its parents.
    evidence: Known
    do: Known
    selection: Known
    most_cells: int = MAX_CELLS  # Of a junction tree. Past this, the answer is approximate.

    @property
    def seen(self) -> Known:
        return {**self.selection, **self.evidence}

    @property
    def known(self) -> Known:
        return {**self.seen, **self.do}

    def about(self, targets: Iterable[str]) -> "Question":
        """Leave out the variables that can bear neither on `targets` nor on what was seen."""
        if not isinstance(self.model, BayesianNetwork):
            return self
        needed = {*targets, *self.known}
        for name in reversed(self.names):
            if name in needed and name not in self.do:
                needed.update(self.model.mechanisms[name].parents)
        return replace(self, names=tuple(name for name in self.names if name in needed))

    def spelled(self, known: Known) -> str:
        return listed([f"{name} = {label(self.model, name, at)}" for name, at in known.items()])

    @property
    def setting(self) -> str:
        """Such as " after setting T = 1, among the selected"."""
        parts = [f" after setting {self.spelled(self.do)}"] * bool(self.do)
        return ",".join(parts + [" among the selected"] * bool(self.selection))


def asked(
    model: Model, evidence: Settings | None, do: Settings | None, population: bool = False
) -> Question:
    if do:
        require_directed(model, "An intervention")
    seen, fixed = (
        {name: resolved(model, name, setting) for name, setting in (settings or {}).items()}
        for settings in (evidence, do)
    )
    free = sorted(model.graph.selected.difference(seen, fixed)) * (not population)
    return Question(model, tuple(model.states), seen, fixed, selection_of(model, free))


def selection_of(model: Model, names: Iterable[str]) -> dict[str, int]:
    """Return the state of each of these selected variables that lets a case in: its highest."""
    if continuous := [name for name in names if not model.states[name]]:
        raise QueryError(
            f"{listed(continuous)} is selected, so it needs states, of which the highest lets a "
            "case in. An equation such as X + Y > 1 gives it two."
        )
    return {name: ranked(model.states[name])[-1] for name in names}


def resolved(model: Model, name: str, setting: Setting) -> float:
    """A state goes by its name, then by that in any letter case, then by its number."""
    if name not in model.states:
        model.graph.require(name)
    states = model.states[name]
    if setting in states:
        return states.index(setting)
    alike = [at for at, s in enumerate(states) if s.casefold() == str(setting).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    try:
        number = float(setting)
    except (TypeError, ValueError):
        number = nan
    if not states and isfinite(number):
        return number
    if number in model.values(name):
        return model.values(name).index(number)
    choices = f"Its states are {listed(states, most=20)}" if states else "It takes a number"
    raise QueryError(f"{name} cannot be {setting}. {choices}.")


def label(model: Model, name: str, at: float) -> str:
    return model.states[name][int(at)] if model.states[name] else numeral(at)
