"""The method and the expert options, folded away."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from dagscope.data.choices import TESTS, Option
from dagscope.discovery.settings import COLLIDER_RULES, METHODS, Settings
from dagscope.errors import DagscopeError
from dagscope_gui.document.editor import Editor
from dagscope_gui.widgets.blocks import Fold
from dagscope_gui.widgets.inputs import named
from dagscope_gui.widgets.text import Label, Link, tooltip

MENUS: dict[str, Mapping[str, Option]] = {
    "method": METHODS,
    "test": TESTS,
    "collider_rule": COLLIDER_RULES,
}
TITLES = {
    "method": "Method",
    "test": "Test",
    "alpha": "Alpha",
    "penalty": "Penalty",
    "depth": "Depth",
    "collider_rule": "Colliders",
    "selection": "Allow for selection bias",
}
_TIPS = {
    "alpha": "A p-value above this counts as independence. Smaller gives fewer edges.",
    "penalty": "Scales what an edge must add to the fit. Larger gives fewer edges.",
    "depth": "The most variables that a test may be given. A limit is quicker, and decides less.",
    "selection": "Untick if no variable has a say in which cases are in the sample.",
}


def applies(field: str, method: str) -> bool:
    unused = {"guided": ("collider_rule",), "pc": ("penalty", "selection")}
    return field not in unused.get(method, ("penalty",))


class Options(Fold):
    def __init__(self, editor: Editor) -> None:
        super().__init__("Options")
        self._editor = editor
        self._menus = {field: self._menu(field) for field in MENUS}
        self._numbers = {field: QLineEdit() for field in ("alpha", "penalty")}
        self._depth = QComboBox()
        for depth in (None, *range(11)):
            self._depth.addItem("No limit" if depth is None else str(depth), depth)
        self._selection = QCheckBox(TITLES["selection"])
        self._meaning, self._error = Label(look="muted"), Label(look="error")
        self._reset = Link("Back to the defaults", self._restore)
        self._inputs: dict[str, QWidget] = {
            **self._menus,
            **self._numbers,
            "depth": self._depth,
            "selection": self._selection,
        }
        self._form = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for field, title in TITLES.items():
            widget = named(self._inputs[field], title)
            widget.setToolTip(tooltip(_TIPS.get(field, "")))
            self._form.addRow("" if field == "selection" else title, widget)
        self._form.insertRow(1, "", self._meaning)
        self.body.addLayout(self._form)
        self.body.addWidget(self._error)
        self.body.addWidget(self._reset)
        for field, line in self._numbers.items():
            line.editingFinished.connect(partial(self._take_number, field))
        self._depth.currentIndexChanged.connect(
            lambda: self._set("depth", self._depth.currentData())
        )
        self._selection.toggled.connect(partial(self._set, "selection"))

    def show_settings(self, settings: Settings) -> None:
        for field, widget in self._inputs.items():
            value = getattr(settings, field)
            self._form.setRowVisible(widget, applies(field, settings.method))
            with QSignalBlocker(widget):
                match widget:
                    case QComboBox():
                        keys = [widget.itemData(row) for row in range(widget.count())]
                        if value not in keys:  # A depth from a script's project.
                            widget.addItem(str(value), value)
                        widget.setCurrentIndex([*keys, value].index(value))
                    case QLineEdit() if not widget.isModified():
                        widget.setText(f"{value:g}")
                    case QCheckBox():
                        widget.setChecked(value)
        self._meaning.setText(METHODS[settings.method].meaning)
        self._error.say("")
        self._reset.setVisible(settings != Settings(knowledge=settings.knowledge))
        self.button.say(f"Options: {METHODS[settings.method].title}")

    def _menu(self, field: str) -> QComboBox:
        menu = QComboBox()
        for row, (key, option) in enumerate(MENUS[field].items()):
            menu.addItem(option.title, key)
            menu.setItemData(row, tooltip(option.meaning), Qt.ItemDataRole.ToolTipRole)
        menu.currentIndexChanged.connect(lambda: self._set(field, menu.currentData()))
        return menu

    def commit(self) -> bool:
        """Take a number that is still being typed. Return False if it is refused."""
        return all(map(self._take_number, self._numbers))

    def _take_number(self, field: str) -> bool:
        line = self._numbers[field]
        if not line.isModified():
            return True
        text = line.text()
        line.setModified(False)
        try:
            self._set(field, float(text.replace(",", ".")))
        except (ValueError, DagscopeError) as error:
            self.show_settings(self._editor.project.search)
            no_number = f"{TITLES[field]} must be a number, and “{text}” is not."
            self._error.say(str(error) if isinstance(error, DagscopeError) else no_number)
            return False
        return True

    def _set(self, field: str, value: Any) -> None:
        settings = self._editor.project.search
        if value != getattr(settings, field):
            changed = replace(settings, **{field: value})
            self._editor.update("Change the search's options", (self, field), search=changed)

    def _restore(self) -> None:
        defaults = Settings(knowledge=self._editor.project.search.knowledge)
        self._editor.update("Restore the search's defaults", search=defaults)
