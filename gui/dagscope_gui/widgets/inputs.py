"""Inputs for a tab that scrolls."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QSlider, QWidget

Input = TypeVar("Input", bound=QWidget)


class _WheelGuard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()
        return True


def named(widget: Input, name: str) -> Input:
    """Name an input, and leave the wheel to the tab, so that scrolling changes no setting."""
    widget.setAccessibleName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_WheelGuard(widget))
    return widget


def slider(name: str, most: int, move: Callable[[int], object]) -> QSlider:
    made = named(QSlider(Qt.Orientation.Horizontal), name)
    made.setMaximum(most)
    made.setPageStep(1)
    made.valueChanged.connect(move)
    return made


def set_quietly(widget: QSlider, value: int) -> None:
    if not widget.isSliderDown():
        widget.blockSignals(True)
        widget.setValue(value)
        widget.blockSignals(False)
