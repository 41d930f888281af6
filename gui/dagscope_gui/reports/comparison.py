"""Graph ▸ Compare with: this project's other graphs, another open document, or a file."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QHBoxLayout

from dagscope.drawing.drawing import Drawing
from dagscope.formats.catalog import GRAPH_SUFFIXES
from dagscope.formats.project import Project
from dagscope.graph.edge import Statement
from dagscope.queries.equivalence import Comparison, compare
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, FOUND
from dagscope_gui.jobs import work
from dagscope_gui.reports.report import Report, statement_row
from dagscope_gui.widgets.blocks import Card
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.text import Button, Label, Link

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_TITLES = {DRAWN: "your drawing", FOUND: "the graph from data"}


@dataclass(frozen=True)
class _Source:
    """A graph to compare. Without an `editor` it is a kept one, and has no canvas to light."""

    title: str
    drawing: Drawing
    editor: Editor | None = None
    view: str = DRAWN

    @property
    def name(self) -> str:
        """As it stands in a sentence."""
        return self.title if self.title in _TITLES.values() else f"“{self.title}”"


class ComparisonReport(Report):
    TITLE, HEIGHT = "Compare", 480

    def __init__(self, document: "Window") -> None:
        super().__init__(document)
        self.choice = QComboBox(placeholderText="Nothing else is open")
        self.choice.setAccessibleName("The other graph")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.activated.connect(self._choose)
        head = QHBoxLayout()
        head.addWidget(Label("Compare with", wrap=False))
        head.addWidget(self.choice, 1)
        head.addWidget(Button("File…", self._browse))
        self.body.insertLayout(0, head)
        self._assumed: dict[str, list[str]] = {}  # In reading each file.
        self._chosen: Editor | str | None = None
        self._keys: list[Editor | str] = []
        self._compared: tuple[_Source, ...] = ()
        self._watched: WeakSet[Editor] = WeakSet()
        self.task.failed.connect(self._offer_to_drop)

    def inputs(self) -> tuple[object, ...]:
        other = self._list_sources()
        return *super().inputs(), self._chosen, other and other.drawing.graph

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:  # Documents may have been opened since.
            self._follow()
        return super().event(event)

    def ask(self) -> None:
        other, view = self._list_sources(), self.editor.subject_view
        if other is None:
            self.say(
                "Choose a file, or open a second graph.",
                "See whether tests of independence could tell the two apart.",
            )
            return
        own = _Source(_TITLES[view], self.editor.subject, self.editor, view)
        self._compared = own, other
        self.task.start(compare, own.drawing.graph, other.drawing.graph, (own.name, other.name))

    def take(self, result: Comparison) -> None:
        self.say(result.verdict, result.reason, "good" if result.equivalent else "warning")
        for source, remarks in zip(self._compared, (result.first, result.second), strict=True):
            if remarks or not source.editor:
                self.cards.addWidget(self._card(source, remarks))

    def _offer_to_drop(self) -> None:
        """A kept graph that cannot be compared still needs its links."""
        if not (other := self._compared[1]).editor:
            self.cards.addWidget(self._card(other, ()))

    def _card(self, source: _Source, remarks: tuple[Statement, ...]) -> Card:
        card = Card(f"In {source.name}")
        for remark in remarks:
            if source.editor:
                card.body.addWidget(statement_row(source.editor, source.view, remark))
            else:
                card.body.addWidget(Label(remark.sentence))
        if not source.editor:
            for sentence in self._assumed.get(source.title, ()):
                card.body.addWidget(Label(sentence, "muted"))
            see = Link("Open a copy to see it", partial(self._open, source))
            drop = Link("Stop keeping it", partial(self._drop, source.title))
            card.body.addWidget(Flow(see, drop, spacing=12))
        return card

    def _list_sources(self) -> _Source | None:
        """Bring the list of other graphs up to date, and return the chosen one."""
        project, sources = self.editor.project, dict[Editor | str, _Source]()
        if project.found:
            other = (FOUND, project.found), (DRAWN, project.drawing)
            view, drawing = other[self.editor.subject_view == FOUND]
            sources[self.editor] = _Source(_TITLES[view], drawing, self.editor, view)
        sources.update((title, _Source(title, each)) for title, each in project.kept.items())
        for window in self.document.desk.windows:
            if (editor := window.editor) is not self.editor:
                title = window.files.title
                sources[editor] = _Source(title, editor.subject, editor, editor.subject_view)
                if editor not in self._watched:
                    self._watched.add(editor)
                    for signal in (editor.changed, editor.stage.view_changed, window.destroyed):
                        signal.connect(self._follow)
        self._keys = list(sources)
        if self._chosen not in sources:
            own = set(self.editor.subject.graph.observed)
            shared = {key: len(own & {*s.drawing.graph.observed}) for key, s in sources.items()}
            self._chosen = max(shared, key=shared.__getitem__, default=None)
        titles = [source.title for source in sources.values()]
        if titles != [self.choice.itemText(index) for index in range(self.choice.count())]:
            self.choice.clear()
            self.choice.addItems(titles)
        if self._chosen is None:
            return None
        self.choice.setCurrentIndex(self._keys.index(self._chosen))
        return sources[self._chosen]

    def _choose(self, index: int) -> None:
        self._chosen = self._keys[index]
        self._follow()

    def _browse(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in GRAPH_SUFFIXES)
        kinds, folder = (
            f"Projects and graphs ({patterns});;All files (*)",
            self.document.files.folder,
        )
        if name := QFileDialog.getOpenFileName(self, "Compare with", folder, kinds)[0]:
            path = Path(name)
            self.document.run(partial(self._add, path), work.open_project, path, failed=self.refuse)

    def _add(self, path: Path, opened: tuple[Project, list[str]] | None) -> None:
        if opened is None:
            self.say(f"{path.name} holds a table, not a graph.", tone="warning")
            return
        project, self._assumed[path.name] = opened
        drawing = project.drawing if project.drawing.graph.nodes else project.found or Drawing()
        self._chosen, kept = path.name, {**self.editor.project.kept, path.name: drawing}
        self.editor.update(f"Keep {path.name} for comparison", kept=kept)

    def _drop(self, title: str) -> None:
        kept = {other: each for other, each in self.editor.project.kept.items() if other != title}
        self.editor.update(f"Stop keeping {title}", kept=kept)

    def _open(self, source: _Source) -> None:
        self._chosen = self.document.desk.show(Project(source.drawing), source.title).editor
        self._follow()
