"""The three questions, and the methods that answer each. Methods are imported when asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from dagscope.progress import Progress, silent

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset
    from dagscope.discovery.signs.answer import Answer

DIRECTION = "Does X cause Y, or does something hidden cause both?"
SIMPLE = "Is a simple hidden variable behind these?"
INVARIANT = "What stays the same across my environments?"
QUESTIONS = DIRECTION, SIMPLE, INVARIANT

_MEASURED, _LEVELS = ("continuous", "ordinal"), ("categorical", "ordinal")
_ANY = ("continuous", *_LEVELS)
Types = Mapping[str, str]
Choices = Mapping[str, Any]
"""By role: a column's name or, for the role "columns", some names or None for all that fit."""


@dataclass(frozen=True)
class Method:
    """`roles` gives the column types that each of the function's arguments takes."""

    question: str
    title: str
    function: str
    roles: Mapping[str, tuple[str, ...]]
    fewest_columns: int = 2
    settings: Mapping[str, object] = field(default_factory=dict)

    def candidates(self, role: str, types: Types) -> list[str]:
        return [name for name, kind in types.items() if kind in self.roles[role]]

    def fits(self, types: Types) -> bool:
        """Whether a table has enough columns of the right types."""
        each = {role: self.candidates(role, types) for role in self.roles}
        enough = len(each.get("columns", types)) >= self.fewest_columns
        return enough and all(each.values()) and len(set().union(*each.values())) >= len(each)

    def ask(self, data: "Dataset", choices: Choices, progress: Progress = silent) -> "Answer":
        module, name = self.function.split(".")
        function = getattr(import_module(f"{__package__}.{module}"), name)
        listening = {"progress": progress} if "progress" in signature(function).parameters else {}
        answer: Answer = function(data, **choices, **self.settings, **listening)
        return answer


_PAIR = {"x": _MEASURED, "y": _MEASURED}
_TARGET = {"environment": _LEVELS, "y": _MEASURED, "columns": _ANY}
METHODS = (
    Method(DIRECTION, "Additive noise", "pair.additive_noise_direction", _PAIR),
    Method(DIRECTION, "Straight lines, one pair", "pair.linear_direction", _PAIR),
    Method(
        DIRECTION,
        "Straight lines, whole table",
        "repetitive.linear_graph",
        {"columns": ("continuous",)},
    ),
    Method(SIMPLE, "Rank of a pair's table", "rank.conditional_rank", {"x": _ANY, "y": _ANY}),
    Method(SIMPLE, "Purity of a pair", "purity.purity", {"x": _ANY, "y": _ANY}),
    Method(SIMPLE, "Hidden classes", "mixture.hidden_classes", {"columns": _ANY}, 3),
    Method(INVARIANT, "Causes of one column", "invariance.invariant_causes", _TARGET),
    Method(
        INVARIANT,
        "Its causes, with hidden ones",
        "invariance.invariant_causes",
        _TARGET,
        settings={"hidden": True},
    ),
    Method(
        INVARIANT,
        "All effects (backShift)",
        "shifts.backshift",
        {"environment": _LEVELS, "columns": ("continuous",)},
    ),
)


def methods_for(question: str, types: Types) -> list[Method]:
    return [method for method in METHODS if method.question == question and method.fits(types)]


@dataclass(frozen=True)
class Inquiry:
    """What a user asked: the title of a method, and by role the columns that they picked."""

    method: str = ""
    picks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def question(self) -> str:
        return next((each.question for each in METHODS if each.title == self.method), "")

    def picking(self, role: str, names: tuple[str, ...]) -> "Inquiry":
        """A column that has another role changes places with the one picked before."""
        rivals = self.picks.keys() - {"columns"} if role != "columns" else ()
        swapped = {each: self.picks.get(role, ()) for each in rivals if self.picks[each] == names}
        return Inquiry(self.method, {**self.picks, **swapped, role: names})
