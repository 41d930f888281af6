"""What a window shows about its project that is neither saved nor undone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from PySide6.QtCore import QObject, Signal

from dagscope.drawing.drawing import Drawing, Point
from dagscope.drawing.picture import Emphasis
from dagscope.graph.edge import Edge, Statement, Witness

DRAWN, FOUND = "drawn", "found"  # The two views that are not derived.
Offer = tuple[str, Callable[[], object]]


@dataclass(frozen=True)
class Selection:
    nodes: tuple[str, ...] = ()  # In the order in which they were selected.
    edges: frozenset[Edge] = frozenset()
    notes: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.nodes or self.edges or self.notes)

    def __xor__(self, other: "Selection") -> "Selection":
        both = set(self.nodes) & set(other.nodes)
        nodes = tuple(name for name in (*self.nodes, *other.nodes) if name not in both)
        return Selection(nodes, self.edges ^ other.edges, self.notes ^ other.notes)


@dataclass(frozen=True)
class Motion:
    """Where things are in the middle of a drag or a glide."""

    positions: Mapping[str, Point] = field(default_factory=dict)
    bends: Mapping[Edge, float] = field(default_factory=dict)
    notes: Mapping[int, Point] = field(default_factory=dict)

    def applied(self, drawing: Drawing) -> Drawing:
        graph = drawing.graph
        moved = {name: at for name, at in self.positions.items() if name in graph.index}
        bent = {edge: bend for edge, bend in self.bends.items() if edge in graph.edges}
        if not (moved or bent or (self.notes and drawing.notes)):
            return drawing
        return replace(
            drawing,
            positions={**drawing.positions, **moved} if moved else drawing.positions,
            bends={**drawing.bends, **bent} if bent else drawing.bends,
            notes=tuple(
                replace(note, at=self.notes.get(number, note.at))
                for number, note in enumerate(drawing.notes)
            ),
        )


@dataclass(frozen=True)
class Remark:
    """The card at the foot of a pane. Its witness is lit for as long as it shows."""

    view: str
    statement: Statement
    tone: str = ""
    offers: tuple[Offer, ...] = ()
    lead: str = ""  # The start of the sentence, to set in bold.


class Stage(QObject):
    selection_changed = Signal()
    light_changed = Signal()
    look_changed = Signal()  # The emphasis, the motion or the preview.
    view_changed = Signal()
    remark_changed = Signal()
    block_changed = Signal()
    hint_changed = Signal()
    view_wanted = Signal(str)
    panel_wanted = Signal(str)
    fit_wanted = Signal()
    asked = Signal(str, object, object)  # A click on an edge: view, edge, and the node at its mark.
    poked = Signal(str, int, bool)  # A click on a belief bar: variable, row, and if with Shift.
    typed = Signal(str)  # A character typed on the canvas that no command took.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selection = Selection()
        self.view = DRAWN  # That of the active pane.
        self.motion: Motion | None = None
        self.preview: Drawing | None = None
        self.remark: Remark | None = None
        self.blocked = ""
        self.picker: Callable[[str], object] | None = None
        self.hint = ""
        self._pinned = self._hovered = Witness()
        self._emphases: dict[object, tuple[str, Emphasis]] = {}

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    @property
    def lit(self) -> Witness:
        return self.pointed_out or self._pinned

    @property
    def pointed_out(self) -> Witness:
        """What is lit because the user hovers over it or has just asked about it."""
        return self._hovered or (self.remark.statement.witness if self.remark else Witness())

    def pin(self, witness: Witness) -> None:
        """Light the reason for the current answer, until the next edit or change of tab."""
        if witness != self._pinned:
            self._pinned = witness
            self.light_changed.emit()

    def hover(self, witness: Witness) -> None:
        self._hovered = witness
        self.light_changed.emit()

    def unhover(self, witness: Witness) -> None:
        if self._hovered and witness is self._hovered:
            self.hover(Witness())

    def emphasise(self, source: object, emphasis: Emphasis | None, view: str = DRAWN) -> None:
        """Set what `source` adds to the look of one view, in place of what it added before."""
        before = self._emphases.pop(source, None)
        if emphasis is not None:
            self._emphases[source] = view, emphasis
        if self._emphases.get(source) != before:
            self.look_changed.emit()

    def emphasis(self, view: str) -> Emphasis:
        return reduce(or_, (each for at, each in self._emphases.values() if at == view), Emphasis())

    def move(self, motion: Motion | None) -> None:
        if motion is not self.motion:
            self.motion = motion
            self.look_changed.emit()

    def show_preview(self, drawing: Drawing | None) -> None:
        """Show `drawing` in place of the graph from data, as a replay does."""
        if drawing is not self.preview:
            self.preview = drawing
            self.look_changed.emit()

    def activate(self, view: str) -> None:
        if view != self.view:
            self.view = view
            self.view_changed.emit()

    def say(self, remark: Remark | None) -> None:
        if remark is not self.remark:
            self.remark = remark
            self.remark_changed.emit()
            self.light_changed.emit()

    def notify(self, sentence: str, *offers: Offer, tone: str = "") -> None:
        """Say something in the active pane, until the next edit or click."""
        self.say(Remark(self.view, Statement(sentence), tone, offers))

    def block(self, reason: str) -> None:
        """Hide every answer behind `reason`, while the graph on the canvas is not the one meant."""
        if reason != self.blocked:
            self.blocked = reason
            self.block_changed.emit()

    def pick(self, picker: Callable[[str], object] | None, hint: str = "") -> None:
        """Send clicks on variables to `picker`, and show `hint` in the status bar."""
        self.picker, self.hint = picker, hint
        self.hint_changed.emit()

    def unpick(self, picker: Callable[[str], object]) -> None:
        """Give the canvas its clicks back, unless another picker has them by now."""
        if self.picker == picker:
            self.pick(None)
