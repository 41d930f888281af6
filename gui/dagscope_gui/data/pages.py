"""The lists beside the table: notes on the data, their match with the graph, and the steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from dagscope.data.checkup import Checkup, check_up
from dagscope.data.dataset import Dataset
from dagscope.data.markers import doubt
from dagscope.data.matching import Matching, match
from dagscope.data.read_options import IGNORED
from dagscope.data.steps import Blank
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed
from dagscope_gui.data.changes import Changes
from dagscope_gui.data.errand import Errand
from dagscope_gui.document.editor import Editor
from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.blocks import Row
from dagscope_gui.widgets.layouts import Flow, clear, column
from dagscope_gui.widgets.menus import below
from dagscope_gui.widgets.picker import NamePopup
from dagscope_gui.widgets.text import Label, Link

_MOST_ROWS = 12  # At first.


class _Page(QScrollArea):
    counted = Signal(int)  # How many of its entries want attention.

    def __init__(self, editor: Editor, changes: Changes) -> None:
        super().__init__(widgetResizable=True)
        self.editor, self.changes = editor, changes
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(content := QWidget())
        layout = column(content, 0, (10, 6))
        layout.addWidget(rows := QWidget())
        layout.addStretch()
        self._rows = column(rows, 3)

    def clear(self) -> None:
        clear(self._rows)

    def row(self, text: str, *links: Link, look: str = "", nodes: Sequence[str] = ()) -> Row:
        row = Row(self.editor.stage, Witness.of(nodes), Label(text, look))
        row.setAccessibleName(text)
        if not nodes:
            row.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if links:
            row.body.addWidget(Flow(*links, spacing=12))
        return row

    def add(self, text: str, *links: Link, look: str = "", nodes: Sequence[str] = ()) -> None:
        self._rows.addWidget(self.row(text, *links, look=look, nodes=nodes))

    def add_each(self, count: int, make: Callable[[int], Row], folded: str = "") -> None:
        """Add the first of `count` rows and a link for the next, or only the link `folded`."""

        def extend() -> None:
            for number in range(rows.count(), min(count, rows.count() + _MOST_ROWS)):
                rows.addWidget(make(number))
            more.say(f"{count - rows.count():,} more")
            more.setVisible(rows.count() < count)

        if count:
            self._rows.addWidget(holder := QWidget())
            self._rows.addWidget(more := Link(folded, extend))
            rows = column(holder, 3)
            if not folded:
                extend()


class NotesPage(_Page):
    set_aside = Signal(object)

    def __init__(self, editor: Editor, changes: Changes) -> None:
        super().__init__(editor, changes)
        self.task = Task(self, heavy=True)
        self.task.result.connect(self._show)
        self.task.failed.connect(lambda error: self._show(Checkup({}, str(error), usable=False)))

    def refresh(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.clear()
        self.add("Checking the columns…", look="muted")
        self.counted.emit(0)
        self.set_aside.emit({})
        self.task.start(check_up, dataset, self.editor.project.search.test)

    def _show(self, checkup: Checkup) -> None:
        dataset, types = self._dataset, self._dataset.types
        faults = sorted(checkup.set_aside, key=lambda name: types[name] == "ignored")
        self.clear()
        self.add_each(len(checkup.suspects), lambda number: self._suspect(checkup.suspects[number]))
        self.add_each(len(faults), lambda number: self.row(checkup.set_aside[faults[number]]))
        automatic = self.editor.project.search.test == "auto"
        links = [] if automatic else [Link("Choose the test automatically", self._use("auto"))]
        self.add(checkup.sentence, *links, look="" if checkup.usable else "error")
        if checkup.logs:
            take = partial(self.changes.take_steps, checkup.logs)
            words = "Take its log" if len(checkup.logs) == 1 else "Take their logs"
            self.add(checkup.about_logs, Link(words, take))
        for offer in checkup.offers:
            self.add(offer.sentence, Link(offer.label, self._use(offer.test)))
        if checkup.scales:
            order = partial(self.changes.take_steps, checkup.scales)
            self.add(checkup.about_scales, Link("Use the order", order))
        blanks = (step for step in (*checkup.suspects, *dataset.steps) if isinstance(step, Blank))
        dealt_with = {"", *(doubt(step) for step in blanks if step.values)}
        for note in (*dataset.notes, dataset.credit):
            if note not in dealt_with and not note.startswith(IGNORED):  # Said above, as it is now.
                self.add(note, look="muted")
        problems = sum(types[name] != "ignored" for name in faults) + (not checkup.usable)
        offers = bool(checkup.logs) + bool(checkup.scales) + len(checkup.offers)
        self.counted.emit(problems + len(checkup.suspects) + offers)
        self.set_aside.emit(checkup.set_aside)

    def _suspect(self, step: Blank) -> Row:
        blank = Link("Mark it as missing", partial(self.changes.take_steps, [step]))
        return self.row(doubt(step), blank)

    def _use(self, test: str) -> Callable[[], None]:
        editor = self.editor
        return lambda: editor.update(
            "Change the test", search=replace(editor.project.search, test=test)
        )


class _Matches(NamedTuple):
    matching: Matching
    near: list[tuple[str, ...]]
    """For the first nodes without data."""
    types: Mapping[str, str]


def _matches(dataset: Dataset, graph: Graph) -> _Matches:
    matching = match(dataset, graph)
    near = [matching.near(node) for node in matching.without_data[:_MOST_ROWS]]
    return _Matches(matching, near, dataset.types)


class MatchingPage(_Page):
    def __init__(self, editor: Editor, changes: Changes) -> None:
        super().__init__(editor, changes)
        self._shown: _Matches | None = None
        self._errand = Errand(self)
        self._errand.result.connect(self._show)

    def refresh(self, dataset: Dataset) -> None:
        self._errand.start(_matches, dataset, self.editor.graph)

    def _show(self, found: _Matches) -> None:
        if found == self._shown:  # Most edits of the graph change nothing here.
            return
        self._shown, matching, types = found, found.matching, found.types
        spare = [name for name in matching.spare if types[name] != "ignored"]
        self._columns = list(dict.fromkeys([*spare, *types]))
        lacking, pairs = matching.without_data, list(matching.columns.items())
        self.clear()
        discover = partial(self.editor.stage.panel_wanted.emit, "Discover")
        ways = [] if pairs else [Link("Find a graph from the data", discover)]
        if len(likely := matching.likely(dict(zip(lacking, found.near, strict=False)))) > 1:
            words = f"Use {listed(list(likely.values()), most=4)}"
            ways.insert(0, Link(words, partial(self.changes.match_all, likely)))
        self.add(matching.sentence, *ways, look="title", nodes=lacking)
        self.add_each(len(lacking), partial(self._lacking, found))
        if spare:
            one = len(spare) == 1
            links = [
                Link("Add it" if one else "Add them all", partial(self.changes.add_nodes, spare))
            ]
            if not one:
                add = partial(self._choose, spare, lambda name: self.changes.add_nodes([name]))
                links.append(Link("Add one…", add))
            start = counted(len(spare), "column is", "columns are")
            self.add(f"{start} not in the graph: {listed(spare, most=6)}.", *links)
        unlike = [pair for pair in pairs if pair[0] != pair[1]]
        alike = [node for node, name in pairs if node == name]
        self.add_each(len(unlike), lambda number: self._pair(*unlike[number]))
        folded = f"Show {len(alike):,} matched by the very same name"
        self.add_each(len(alike), lambda number: self._pair(alike[number], alike[number]), folded)
        self.counted.emit(len(lacking))

    def _lacking(self, found: _Matches, number: int) -> Row:
        node = found.matching.without_data[number]
        near = found.near[number] if number < len(found.near) else found.matching.near(node)
        return self.row(
            f"{node} has no column.",
            *(Link(f"Use {name}", partial(self.changes.match, name, node)) for name in near[:2]),
            self._chooser("Choose one…", node),
            Link("Mark as hidden", partial(self.changes.hide, node)),
            nodes=[node],
        )

    def _pair(self, node: str, name: str) -> Row:
        unmatch = Link("Unmatch", partial(self.changes.match, name, ""))
        words = f"{node} has the column {name}."
        return self.row(words, self._chooser("Change…", node), unmatch, look="muted", nodes=[node])

    def _chooser(self, words: str, node: str) -> Link:
        names = self._columns
        return Link(words, partial(self._choose, names, lambda c: self.changes.match(c, node)))

    def _choose(self, names: Sequence[str], take: Callable[[str], object]) -> None:
        link = QApplication.focusWidget()
        by_key = isinstance(link, Link) and self.isAncestorOf(link)
        popup = NamePopup(self.window(), names)
        popup.picked.connect(lambda picked: take(picked[0]))
        popup.open_at(below(link) if link and by_key else QCursor.pos())


class StepsPage(_Page):
    def refresh(self, dataset: Dataset) -> None:
        def row(place: int) -> Row:
            remove = Link("Remove", partial(self.changes.remove_step, place, steps[place]))
            return self.row(f"{place + 1}. {steps[place].sentence}", remove)

        steps = dataset.steps
        self.clear()
        self.add_each(len(steps), row)
        if not steps:
            self.add(
                "The table is as it was read. To change a column's type, take its log or its "
                "ranks, or cut it into bins, click the type under its name.",
                look="muted",
            )
        self.counted.emit(len(steps))
