"""The engine's cards on screen. Their widgets are kept and rewritten, which is far quicker."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication

from dagscope.graph.edge import Witness
from dagscope.queries import effect_findings as findings
from dagscope.queries.effect_findings import Finding, Status
from dagscope.queries.formula.printing import Equation
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import Offer, Stage
from dagscope_gui.panels.effect import actions
from dagscope_gui.widgets.blocks import Card, Row
from dagscope_gui.widgets.formula import FormulaView
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.phrase import Phrase, Span, chips
from dagscope_gui.widgets.text import Link

MATCH = "Match columns to variables"
_TONES = {
    Status.FOUND: "good",
    Status.NONE_NEEDED: "good",
    Status.IMPOSSIBLE: "bad",
    Status.PARTLY: "warning",
    Status.STOPPED: "warning",
    Status.UNKNOWN: "warning",
    Status.LACKING: "warning",
}
_DETAILS = {findings.INSTRUMENTS: "What it assumes", findings.FRONT_DOOR: "How"}
_ESTIMATED = set(findings.TITLES) - {findings.DATA, findings.HELP, findings.ASSUMPTION}
_LONGEST_FORMULA = 40  # In symbols. A longer one would push the other cards out of sight.


class Line(NamedTuple):
    spans: tuple[Span, ...]
    witness: Witness = Witness()
    act: Callable[[], object] | None = None
    indented: bool = False


class LineRow(Row):
    def __init__(self, stage: Stage) -> None:
        self.phrase = Phrase()
        super().__init__(stage, Witness(), self.phrase)

    def show_line(self, line: Line) -> None:
        self.phrase.set(*line.spans)
        self.setAccessibleName(self.phrase.text())
        self.body.setContentsMargins(12 * line.indented, 0, 0, 0)
        self.point_to(line.witness, line.act)


class CardView(Card):
    """One strategy: a row for each finding, its formula, and the links that `offers` lists."""

    more_wanted = Signal()
    estimate_wanted = Signal()
    matching_wanted = Signal()

    def __init__(self, title: str, editor: Editor) -> None:
        super().__init__(title)
        self._editor, self._stage = editor, editor.stage
        self.card = findings.Card(title, Status.NOTE, "", ())
        self.rows: list[LineRow] = []
        self.estimable = self._derived = self._unfolded = False
        self._opened: set[tuple[object, ...]] = set()
        self._offered: list[str] = []
        self._why = Link("Why", self._unfold)
        self.formula, self._note, self._links = FormulaView(), Phrase(), Flow(spacing=12)
        self.head.insertWidget(1, self._why)
        self.body.setSpacing(2)
        for widget in (self.formula, self._note, self._links):
            self.body.addWidget(widget)

    def show_card(self, card: findings.Card, derived: bool) -> None:
        """`derived` says that the card is about a view of the drawing, which cannot be edited."""
        self.card, self._derived = card, derived
        self._draw()
        self.dim(False)

    def dim(self, dimmed: bool) -> None:
        """Grey out an answer whose successor is slow to come. Any options stay in reach."""
        for widget in (self.status, *self.rows, self.formula, self._note, self._links):
            widget.setEnabled(not dimmed)

    def offers(self) -> Iterator[Offer]:
        """Yield the links at the foot of the card. Each must read `self.card` when clicked."""
        if self.estimable and self.card.title in _ESTIMATED and self._gives_effect:
            yield "Estimate", self.estimate_wanted.emit
        if self.card.lacking and self.card.title in (findings.DATA, findings.ADJUSTMENT):
            yield MATCH, self.matching_wanted.emit
        if self.card.more:
            yield "Show more", self.more_wanted.emit
        if self.card.formula:
            if not self._shows_formula:
                yield "Show the formula", self._unfold
            yield "Copy LaTeX", partial(self._copy, lambda formula: formula.latex)
            yield "Copy text", partial(self._copy, lambda formula: formula.text)

    @property
    def _gives_effect(self) -> bool:
        if self.card.title == findings.SELECTION:  # Else it only remarks on adjustment.
            return self.card.badge == findings.Answer.ODDS_RATIO
        return self.card.gives_effect

    @property
    def _shows_formula(self) -> bool:
        formula = self.card.formula
        return formula is not None and (self._unfolded or formula.right.size <= _LONGEST_FORMULA)

    def _draw(self) -> None:
        card = self.card
        self.set_status(card.badge, _TONES.get(card.status, ""))
        self._why.setVisible(card.status is Status.NONE)
        self.content.setVisible(card.status is not Status.NONE or self._unfolded)
        lines = [line for finding in card.findings for line in self._lines(finding)]
        while len(self.rows) < len(lines):
            self.rows.append(LineRow(self._stage))
            self.body.insertWidget(len(self.rows) - 1, self.rows[-1])
        for number, row in enumerate(self.rows):
            if number < len(lines):
                row.show_line(lines[number])
                row.rule(number > 0 and any(span.look == "chip" for span in lines[number].spans))
            row.setVisible(number < len(lines))
        if card.formula and self._shows_formula:
            self.formula.set(card.formula.mathml, card.formula.text)
        self.formula.setVisible(self._shows_formula)
        self._note.set(Span(card.note, "muted"))
        self._note.setVisible(bool(card.note))
        offers = list(self.offers())
        if (offered := [text for text, _ in offers]) != self._offered:
            self._offered = offered
            self._links.set(*(Link(*offer) for offer in offers))
        self._links.setVisible(bool(offers))

    def _lines(self, finding: Finding) -> Iterator[Line]:
        spans = (*self._wording(finding), Span(finding.label and f"· {finding.label}", "muted"))
        act: Callable[[], object] = partial(self._stage.pin, finding.witness)
        opened = _key(finding) in self._opened
        if verb := actions.verb(finding, self._editor, self._derived):
            spans, act = (*spans, Span(verb, "link")), partial(actions.apply, finding, self._editor)
        elif finding.adjusted == self._editor.subject.graph.adjusted:
            spans += (Span("✓ in use", "good"),) * (self.card.title != findings.HELP)
        elif finding.details:
            word = "Hide" if opened else _DETAILS.get(self.card.title, "Why")
            spans, act = (*spans, Span(word, "link")), partial(self._toggle, finding)
        yield Line(spans, finding.witness, act if verb or finding.witness else None)
        for detail in finding.details if opened else ():
            pin = partial(self._stage.pin, detail.witness)
            yield Line((Span(detail.sentence),), detail.witness, pin, indented=True)

    def _wording(self, finding: Finding) -> Iterator[Span]:
        if not finding.brief:
            yield Span(finding.sentence, "muted" * (finding.adjusted is None))
        for number, part in enumerate(finding.brief):
            if not isinstance(part, str):
                yield from chips(part)
            elif self.card.title == findings.PARTS:
                yield Span(part, "muted" if number else "title")
            else:
                yield Span(part)

    def _toggle(self, finding: Finding) -> None:
        self._opened ^= {_key(finding)}
        self._stage.pin(finding.witness)
        self._draw()

    def _unfold(self) -> None:
        self._unfolded = not self._unfolded
        self._draw()

    def _copy(self, written: Callable[[Equation], str]) -> None:
        assert self.card.formula
        QApplication.clipboard().setText(written(self.card.formula))
        self._stage.notify("The formula is on the clipboard.")


def _key(finding: Finding) -> tuple[object, ...]:
    return finding.names, finding.given
