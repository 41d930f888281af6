"""Which levels an estimate compares, for which event, and on which scale."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dagscope.estimation.contrast import MEASURES, Contrast, Level, label
from dagscope.estimation.findings import EffectEstimate
from dagscope_gui.widgets.blocks import Fold
from dagscope_gui.widgets.layouts import Flow, clear
from dagscope_gui.widgets.menus import below, pop_menu
from dagscope_gui.widgets.text import Button, DropChip


class Choices(Fold):
    """Shows only what there is a choice of, so for two quantities it takes no room."""

    changed = Signal(object)  # A Contrast.

    def __init__(self) -> None:
        super().__init__("Other measures and levels")

    def offer(self, found: EffectEstimate, xs: Sequence[str], ys: Sequence[str]) -> None:
        focused = [b.accessibleName() for b in self.findChildren(Button) if b.hasFocus()]
        clear(self.body)
        lines = list(self._lines(found, xs, ys))
        for parts in lines:
            self.body.addWidget(Flow(*parts, spacing=4))
            for part in parts:
                if isinstance(part, Button) and part.accessibleName() in focused:
                    part.setFocus()
        self.setVisible(bool(lines))

    def _lines(
        self, found: EffectEstimate, xs: Sequence[str], ys: Sequence[str]
    ) -> Iterator[tuple[QWidget | str, ...]]:
        now, (x, y) = found.contrast, found.variables[:2]
        if len(xs) > 1:
            others = {n: replace(now, exposure=n, level=None, reference=None) for n in xs}
            yield "Change", self._chip("The exposure that changes", now.exposure, others)
        if len(ys) > 1:
            others = {n: Contrast(now.exposure, n, now.level, now.reference) for n in ys}
            yield "Look at", self._chip("The outcome to look at", now.outcome, others)
        if now.level is not None:

            def pair(level: Level | None, reference: Level | None) -> Contrast:
                if level == reference:  # Choosing the other side turns the comparison round.
                    level, reference = now.reference, now.level
                return replace(now, level=level, reference=reference)

            levels = {label(each): pair(each, now.reference) for each in x.levels}
            references = {label(each): pair(now.level, each) for each in x.levels}
            first = self._chip("The exposure's level", label(now.level), levels)
            second = self._chip("The level to compare with", label(now.reference), references)
            yield "Compare", first, "with", second
        if now.event is not None:
            measures = {each.capitalize(): replace(now, measure=each) for each in MEASURES}
            events = {label(each): replace(now, event=each) for each in y.levels}
            measure = self._chip("The measure", now.measure.capitalize(), measures)
            yield measure, "for the outcome", self._chip("The event", label(now.event), events)

    def _chip(self, meaning: str, current: str, options: Mapping[str, Contrast]) -> Button:
        button = DropChip(current)
        button.setAccessibleName(meaning)
        acts = [(text, partial(self.changed.emit, each)) for text, each in options.items()]
        button.clicked.connect(lambda: pop_menu(self, below(button), acts, current))
        return button
