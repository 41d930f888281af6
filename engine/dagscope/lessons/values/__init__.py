"""The functions that a lesson may call. Each asks the engine, and its module loads on first use.

A function takes an `Asked`, and then the names that stand before the bar.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from typing import TYPE_CHECKING

from dagscope.errors import FileError, QueryError
from dagscope.formats.project import Project
from dagscope.graph.edge import Statement
from dagscope.graph.graph import Graph
from dagscope.lessons.expressions import Items
from dagscope.models.model import Model
from dagscope.models.scenario import spoken

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

_MODULES = {
    "graphs": (
        "separated", "separator", "adjusts", "adjustment", "effect", "identifiable", "formula",
        "front_door", "instrument", "edge", "joined", "edges", "equivalent", "some_dag", "count",
        "confounded", "has", "variables", "showing",
    ),
    "models": (
        "P", "P_all", "belief", "observed", "mean", "likeliest", "factorization", "parameters",
        "full_parameters", "true_effect", "association", "sufficient", "equation",
    ),
    "tables": (
        "rows", "share", "independent", "correlation", "constraints", "constraint", "fits",
        "excess", "slope",
    ),
    "estimates": ("estimate", "two_stage", "two_stage_error", "first_stage_f", "lowest", "highest"),
    "signs": ("direction", "rank", "pure", "classes", "invariant", "shifted_effect"),
}  # fmt: skip
FUNCTIONS = {name: module for module, names in _MODULES.items() for name in names}


@dataclass(frozen=True)
class State:
    """All that a value may depend on."""

    project: Project
    views: tuple[str, ...] = ("drawn",)
    clicked: tuple[str, ...] = ()


@dataclass(frozen=True)
class Value:
    """`data` is what a condition compares, `text` what a learner reads, `reason` what why says."""

    data: bool | float | str
    text: str
    reason: Statement | None = None


class Asked:
    """In `f(A, B = b | C, D = d, do(E = e))`: `event` has B, `given` C, `observed` D, `do` E.

    `unread` has the parts that the function has not looked at: its answer is to another question.
    """

    def __init__(self, state: State, about: Items | None = None, held: Items | None = None) -> None:
        self.state, self._about, self._held = state, about or Items(), held or Items()
        parts = {
            "event": [spoken(*each) for each in self._about.states.items()],
            "given": list(self.named(self._held)),
            "observed": [spoken(*each) for each in self._held.states.items()],
            "do": [spoken(*each, by_force=True) for each in self._held.do.items()],
            "misplaced": [spoken(*each, by_force=True) for each in self._about.do.items()],
        }
        self.unread = {part: items for part, items in parts.items() if items}

    def named(self, items: Items) -> tuple[str, ...]:
        clicked = self.state.clicked
        return tuple(each for name in items.names for each in (clicked if name is None else [name]))

    @property
    def event(self) -> Mapping[str, str]:
        self.unread.pop("event", None)
        return self._about.states

    @property
    def given(self) -> tuple[str, ...]:
        self.unread.pop("given", None)
        return self.named(self._held)

    @property
    def observed(self) -> Mapping[str, str]:
        self.unread.pop("observed", None)
        return self._held.states

    @property
    def do(self) -> Mapping[str, str]:
        self.unread.pop("do", None)
        return self._held.do

    def giving(self, names: Iterable[str]) -> "Asked":
        return Asked(self.state, held=Items(list(names)))

    @property
    def graph(self) -> Graph:
        return self.state.project.drawing.graph

    @property
    def model(self) -> Model:
        if (model := self.state.project.model) is None:
            raise QueryError("There is no model.")
        return model

    @property
    def data(self) -> "Dataset":
        from dagscope.data.matching import for_graph

        if (data := self.state.project.data) is None:
            raise QueryError("There are no data.")
        return for_graph(data, self.graph, keep_spare=True)


def look_up(name: str) -> str:
    """Return the module that has the function. Raises `FileError` if none has."""
    if name not in FUNCTIONS:
        close = get_close_matches(name.lower(), FUNCTIONS, 1) or ["P"] * (name == "p")
        raise FileError(f"there is no function {name}.{f' Try {close[0]}.' if close else ''}")
    return FUNCTIONS[name]


def function(name: str) -> Callable[..., Value]:
    found: Callable[..., Value] = getattr(import_module(f"{__name__}.{look_up(name)}"), name)
    return found


def number(value: float, style: str = "2", reason: Statement | None = None) -> Value:
    """`style` is a count of decimals, and % for a percentage."""
    decimals, percent = int(style.rstrip("%") or 0), style.endswith("%")
    text = f"{value * 100:z.{decimals}f}%" if percent else f"{value:z,.{decimals}f}"
    return Value(float(value), text.replace("-", "−"), reason)


def words(text: str, reason: Statement | None = None) -> Value:
    return Value(text, text, reason)


def verdict(true: object, yes: str, no: str, reason: Statement | None = None) -> Value:
    return Value(bool(true), yes if true else no, reason)
