"""What a lesson file holds. docs/lesson-format.md specifies it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import uuid4

from msgspec import Meta, Struct

from dagscope.discovery.settings import Settings
from dagscope.models.mechanisms import Mechanism, Potential
from dagscope.queries.effect_options import EffectOptions

SUFFIX = ".lesson"
OTHERWISE = "otherwise"
MAX_ROWS = 1_000_000

Names = str | tuple[str, ...]
Pixels = Annotated[float, Meta(ge=-1e6, le=1e6)]
Click = Literal["adjusted", "latent", "selected", "given", "picked"]
Tab = Literal[
    "none", "Effect", "Effect/Estimate", "Separation", "Constraints", "Constraints/Test",
    "Discover", "Discover/Findings", "Discover/Replay", "Discover/Signs", "Model",
    "Model/Numbers", "Model/Structure",
]  # fmt: skip


class Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Data(Part, frozen=True):
    """One source: rows to `simulate` from the model, a `file`, a `table` or a `bundled` name."""

    simulate: Annotated[int, Meta(ge=0, le=MAX_ROWS)] = 0
    seed: Annotated[int, Meta(ge=0)] = 1
    shifts: dict[str, dict[str, tuple[float, float]]] = {}  # By environment: a mean and an SD.
    file: str = ""
    table: str = ""
    bundled: Literal["", "sachs", "card", "kidney_stones", "vitamin_a"] = ""
    counts: str | None = None
    log: bool = False


class Scene(Part, frozen=True):
    """Changes to what the window shows. What is None stays as it was."""

    text: str = ""
    project: str | None = None
    graph: str | None = None
    at: dict[str, tuple[Pixels, Pixels]] = {}
    exposure: Names | None = None
    outcome: Names | None = None
    adjusted: Names | None = None
    latent: Names | None = None
    selected: Names | None = None
    effect: EffectOptions | None = None
    states: dict[str, tuple[str, ...]] = {}
    model: dict[str, str | Mechanism] | bool | None = None
    potentials: tuple[Potential, ...] | None = None
    data: Data | bool | None = None
    search: Settings | None = None
    # The rest lasts for one step.
    observe: dict[str, str | float] | None = None
    do: dict[str, str | float] | None = None
    population: bool | None = None
    separate: tuple[Names, Names, Names] | None = None
    view: Names | None = None
    tab: Tab | None = None
    sign: tuple[str, ...] = ()
    drawer: Literal["none", "Data", "Text"] | None = None
    plot: Annotated[tuple[str, ...], Meta(max_length=3)] | None = None
    light: str | None = None


class Step(Scene, frozen=True):
    """`then` is the answer: it is hidden until the exercise is done, or it is revealed."""

    title: str = ""
    cover: bool = False
    offer: Literal["segment", "load_data", "gallery"] | None = None
    watch: str = ""
    ask: str = ""
    choices: dict[str, str] = {}
    goal: Names = ()
    click: Click | None = None
    may_be_impossible: bool = False
    then: Scene | None = None

    @property
    def goals(self) -> tuple[str, ...]:
        return (self.goal,) if isinstance(self.goal, str) else self.goal

    @property
    def hides_answer(self) -> bool:
        return bool(self.then or self.choices or self.goal)


class Contents(Part, frozen=True):
    title: str
    summary: str = ""
    version: Literal[1] = 1
    step: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Lesson:
    """`folder` holds the files that it names. Two readings of one file are different lessons."""

    title: str = field(compare=False)
    steps: tuple[Step, ...] = field(compare=False)
    summary: str = field(default="", compare=False)
    folder: Path | None = field(default=None, compare=False)
    reading: str = field(default_factory=lambda: uuid4().hex)
