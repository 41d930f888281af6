"""The list of questions, and the form that asks one of them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QWidget

from dagscope.discovery.signs.questions import (
    DIRECTION,
    INVARIANT,
    METHODS,
    QUESTIONS,
    SIMPLE,
    Choices,
    Inquiry,
    Method,
    Types,
    methods_for,
)
from dagscope.graph.edge import Witness
from dagscope_gui.document.editor import Editor
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.run_bar import RunBar
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.panels.discover.signs import work
from dagscope_gui.panels.discover.signs.adding import node_names
from dagscope_gui.panels.discover.signs.result import Result
from dagscope_gui.widgets.blocks import Row
from dagscope_gui.widgets.inputs import named
from dagscope_gui.widgets.layouts import Flow, clear, column
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.text import Label

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

_ABOUT = "These look at the shape of the data, and can settle marks that the search leaves open."
_HINTS = {
    DIRECTION: ("From how the noise in one depends on the other.", "two continuous columns"),
    SIMPLE: ("Such as a genotype, a subgroup or a disease stage.", "two columns"),
    INVARIANT: (
        "For data from several sites, periods or experiments.",
        "a column of categories that names the environment, and two other columns",
    ),
}
_ROLES = {"environment": "Environment", "x": "X", "y": "Y", "columns": "Columns"}


class Signs(Page):
    """What the user asks is saved with the project, and answered afresh on coming back."""

    owns_canvas = True

    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor, runner)
        self._inquiry = self._saved = editor.project.inquiry
        self._listing = False
        self._asked: tuple[str, Method, Choices] | None = None
        self._list, self._form, self._title = QWidget(), QWidget(), Label(look="title")
        self._rows, self._methods = column(self._list, 10), named(QComboBox(), "Method")
        self._methods.textActivated.connect(self._take_method)
        self._pickers = {role: self._picker(role) for role in _ROLES}
        self._labels = {role: Label(text, wrap=False) for role, text in _ROLES.items()}
        self._hint, self._task = Label(look="muted"), Task(self, heavy=True)
        self._bar, self.result = RunBar(self._task, "Answer", self._ask), Result(editor)
        inputs = Flow(*(each[role] for role in _ROLES for each in (self._labels, self._pickers)))
        form = column(self._form, 8)
        for part in (self._title, self._methods, inputs, self._hint, self._bar, self.result):
            form.addWidget(part)
        self.body.addWidget(self._list)
        self.body.addWidget(self._form)
        self._task.result.connect(self.result.present)
        self._task.failed.connect(self.result.fail)
        self._task.changed.connect(self._show_bar)
        self._task.finished.connect(self._show_bar)
        self.result.extended.connect(self._take_classes)

    @property
    def _data(self) -> "Dataset | None":
        return self.editor.project.data

    @property
    def _types(self) -> Types:
        return self._data.types if self._data else {}

    def inputs(self) -> tuple[object, ...]:
        return self._data, self.editor.graph, self.editor.project.inquiry

    def leave(self) -> None:
        super().leave()
        if self._task.running:
            self._drop()

    def go_back(self) -> bool:
        asking, self._listing = self._list.isHidden(), True
        self.refresh()
        return asking

    def ask_about(self, x: str, y: str) -> None:
        """Ask of two columns whichever question their types allow."""
        pair = {name: self._types[name] for name in (x, y)}
        self._open(DIRECTION if methods_for(DIRECTION, pair) else SIMPLE, x, y)

    def demonstrate(self, title: str, *columns: str) -> None:
        """Ask by the method of this title, as a lesson does: the project stays as it is."""
        roles = next(each.roles for each in METHODS if each.title == title)
        picks = {role: (name,) for role, name in zip(roles, columns, strict=False)}
        self._saved = self.editor.project.inquiry
        self._inquiry, self._listing = Inquiry(title, picks), False
        self.refresh()

    def refresh(self) -> None:
        if (saved := self.editor.project.inquiry) != self._saved:
            self._inquiry, self._saved, self._listing = saved, saved, False
        methods = [] if self._listing else methods_for(self._inquiry.question, self._types)
        self._list.setVisible(not methods)
        self._form.setVisible(bool(methods))
        if not methods:
            self._drop()
            self._list_questions()
            return
        self._title.setText(self._inquiry.question)
        self._methods.clear()
        self._methods.addItems([method.title for method in methods])
        self._methods.setCurrentText(self._inquiry.method)
        method = methods[self._methods.currentIndex()]
        choices = self._choices(method)
        missing = [_ROLES[role] for role, name in choices.items() if name == ""]
        self._hint.say(f"Choose {' and '.join(missing)}." if missing else "")
        assert self._data
        if missing:
            self._drop()
        elif (wanted := (self._data.version, method, choices)) != self._asked:
            self._asked = wanted
            self._ask()
        else:
            self.result.follow_drawing()

    def _put(self, inquiry: Inquiry) -> None:
        self._inquiry, self._listing = inquiry, False
        if inquiry == self.editor.project.inquiry:
            self.refresh()
        else:
            self.editor.update("Ask about hidden causes", "inquiry", inquiry=inquiry)

    def _open(self, question: str, *pair: str) -> None:
        """Start with the first method that fits, unless this is the question last asked."""
        inquiry = self._inquiry
        if fitting := methods_for(question, self._types):
            if pair or question != inquiry.question:
                inquiry = replace(inquiry, method=fitting[0].title)
            for role, name in zip("xy", pair, strict=False):
                inquiry = inquiry.picking(role, (name,))
            self._put(inquiry)
            self._methods.setFocus()

    def _take_method(self, title: str) -> None:
        self._put(replace(self._inquiry, method=title))

    def _choices(self, method: Method) -> Choices:
        """Show each role's picker with the columns that fit it, and return what is chosen."""
        choices: dict[str, str | tuple[str, ...] | None] = {}
        for role, picker in self._pickers.items():
            for widget in (picker, self._labels[role]):
                widget.setVisible(role in method.roles)
            if role not in method.roles:
                continue
            names = method.candidates(role, self._types)
            if role == "columns":
                names = [name for name in names if name not in choices.values()]
            free = [name for name in names if name not in choices.values()]
            only = free if len(free) == 1 and role != "columns" else ()
            picked = [name for name in self._inquiry.picks.get(role, ()) if name in free]
            picker.offer(names, picked or only)
            chosen = picker.chosen
            choices[role] = chosen or None if role == "columns" else "".join(chosen)
        return choices

    def _picker(self, role: str) -> NodePicker:
        several = role == "columns"
        picker = NodePicker(_ROLES[role], "all" if several else "choose", several=several)
        picker.picked.connect(lambda names: self._put(self._inquiry.picking(role, names)))
        return picker

    def _take_classes(self, data: "Dataset") -> None:
        """The columns are named, so that "all" does not come to include the class itself."""
        picker = self._pickers["columns"]
        inquiry = self._inquiry.picking("columns", picker.chosen or tuple(picker.names))
        self.editor.update("Add a column", data=data, inquiry=inquiry)

    def _list_questions(self) -> None:
        clear(self._rows)
        self._rows.addWidget(Label(_ABOUT, "muted"))
        for question in QUESTIONS:
            (hint, needs), fits = _HINTS[question], bool(methods_for(question, self._types))
            note = Label(hint if fits else f"This takes {needs}.", "muted")
            act = partial(self._choose, question) if fits else None
            title = Label(question, "title" if fits else "muted")
            row = Row(self.stage, Witness(), title, note, act=act)
            row.body.setContentsMargins(2, 8, 2, 8)
            row.setAccessibleName(question)
            self._rows.addWidget(row)

    def _choose(self, question: str) -> None:
        """Start from the two selected variables, or else from the exposure and the outcome."""
        columns = {node: name for name, node in node_names(self.editor.project).items()}
        graph, selected = self.editor.subject.graph, self.stage.selection.nodes
        nodes = selected if len(selected) == 2 else (*graph.exposure, *graph.outcome)
        fresh = len(nodes) == 2 and set(nodes) <= columns.keys() and "y" not in self._inquiry.picks
        self._open(question, *(columns[node] for node in nodes if fresh))

    def _ask(self) -> None:
        assert self._asked
        self.result.forget()
        self.stage.pin(Witness())
        self._task.start(work.ask, self._data, *self._asked[1:])

    def _drop(self) -> None:
        self._asked = None
        self.result.forget()
        self.stage.pin(Witness())
        self._task.cancel()
        self._show_bar()

    def _show_bar(self) -> None:
        self._bar.setVisible(self._asked is not None and self.result.isHidden())
