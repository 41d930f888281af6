"""A card for each family of constraints: its list, or the forest plot of its tests."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from dagscope.constraints.constraint import Entry, Gap
from dagscope.constraints.families import FAMILIES
from dagscope.constraints.listing import Section
from dagscope.constraints.report import Outcomes
from dagscope.constraints.verdict import Repair
from dagscope.plots.forest import Estimate, Forest
from dagscope.prose import counted
from dagscope_gui.document.stage import Stage
from dagscope_gui.panels.constraints.work import MOST_ROWS
from dagscope_gui.widgets.blocks import Card, Fold, Row
from dagscope_gui.widgets.forest import ForestView
from dagscope_gui.widgets.formula import FormulaView
from dagscope_gui.widgets.layouts import clear, column
from dagscope_gui.widgets.text import Label, Link

Explain = Callable[[Entry], Callable[[], object] | None]
_Content = Section | Outcomes
_REPAIRS_SHOWN = 2
_NO_REPAIR = "No single edge helps. “Improve”, below, tries several changes."


class FamilyCards(QWidget):
    """The first card, the equalities and all that fails are in sight; the rest fold away."""

    def __init__(self, stage: Stage, explain: Explain, extend: Callable[[str], object]) -> None:
        super().__init__()
        self._stage, self._explain, self._extend = stage, explain, extend
        self._cards: dict[str, FamilyCard] = {}
        self._layout, self.fold = column(self, 10), Fold("")
        self._layout.addWidget(self.fold)
        self._placed: tuple[list[str], list[str]] = [], []

    def __getitem__(self, family: str) -> "FamilyCard":
        """A card is built when first wanted; most graphs need only a few."""
        if family not in self._cards:
            extend = partial(self._extend, family)
            self._cards[family] = FamilyCard(self._stage, family, self._explain, extend)
            self.fold.body.addWidget(self._cards[family])
        return self._cards[family]

    def show_sections(self, sections: Sequence[Section]) -> None:
        minor = [each for each in sections[1:] if _is_minor(each)]
        count = sum(each.count for each in minor)
        more = "more " * (FAMILIES[sections[0].family].kind == "inequality") if minor else ""
        amount = counted(count, f"{more}inequality", f"{more}inequalities")
        amount = "Over " * any(each.more for each in minor) + amount
        self._place(sections, minor, amount if count else "What was not covered")
        for each in sections:
            self[each.family].show_section(each)

    def show_outcomes(self, outcomes: Sequence[Outcomes]) -> None:
        ordered = sorted(outcomes, key=lambda each: (not each.failed, not each.count))
        minor = [each for each in ordered[1:] if _is_minor(each) and not each.failed]
        passed = sum(each.count for each in minor)
        titles = [counted(passed, "inequality passes", "inequalities pass")] * bool(passed)
        titles += ["some constraints were not tested"] * any(not each.count for each in minor)
        self._place(ordered, minor, "; ".join(titles).capitalize())
        for each in outcomes:
            self[each.family].show_outcomes(each)

    def _place(self, every: Sequence[_Content], minor: Sequence[_Content], title: str) -> None:
        folded = [each.family for each in minor]
        shown = [each.family for each in every if each.family not in folded]
        if (shown, folded) != self._placed:
            self._placed = shown, folded
            for card in self._cards.values():
                card.hide()
            for place, family in enumerate(shown):
                self._layout.removeWidget(self[family])
                self._layout.insertWidget(place, self[family])
            for family in folded:
                self.fold.body.addWidget(self[family])
        self.fold.button.say(title)
        self.fold.setVisible(bool(folded))
        self.setVisible(bool(every))


def _is_minor(content: _Content) -> bool:
    return not content.count or FAMILIES[content.family].kind == "inequality"


class FamilyCard(Card):
    def __init__(
        self, stage: Stage, family: str, explain: Explain, extend: Callable[[], object]
    ) -> None:
        """`explain` gives what a click on a constraint does; `extend` asks for more rows."""
        super().__init__(FAMILIES[family].title)
        self._stage, self._explain = stage, explain
        self._shown: _Content | None = None
        self._note, self._more = Label(look="muted"), Link("Show more", extend)
        self._more.setAccessibleName(f"Show more {FAMILIES[family].plural}")
        self.forest, self._listed, gaps = ForestView(stage), QWidget(), QWidget()
        self._list, self._gaps = column(self._listed, 2), column(gaps, 2)
        self._entries: tuple[Entry, ...] = ()
        self.rows: list[Row] = []
        for part in (self._note, self._listed, self.forest, self._more, gaps):
            self.body.addWidget(part)
        self.hide()

    def show_section(self, section: Section) -> None:
        if self._is_new(section):
            self.set_status(f"{section.count:,}{'+' * section.more}" * bool(section.count))
            self._note.say(section.note)
            self._list_entries(section.entries)
            self._close(len(section.entries), section.count, section.gaps)

    def show_outcomes(self, outcomes: Outcomes) -> None:
        if self._is_new(outcomes):
            self.set_status(
                outcomes.status, "bad" if outcomes.failed else "good" * bool(outcomes.count)
            )
            self._note.say(outcomes.note)
            self._list_entries(())
            estimates = [
                Estimate(
                    "✗ " * each.violated + each.entry.brief,
                    each.effect,
                    *each.interval,
                    sentence=each.sentence,
                    tone="bad" * each.violated,
                    witness=each.witness,
                )
                for each in outcomes.worst
            ]
            self.forest.plot(
                Forest(estimates, outcomes.axis), lambda n: self._explain(outcomes.worst[n].entry)
            )
            self.rows = self.forest.rows
            self._close(len(outcomes.worst), outcomes.count, outcomes.gaps)

    def _is_new(self, content: _Content) -> bool:
        self.show()
        if content == self._shown:
            return False
        self._shown = content
        clear(self._gaps)
        self.forest.hide()
        return True

    def _list_entries(self, entries: tuple[Entry, ...]) -> None:
        """A longer list keeps the rows that it has."""
        self._listed.hide()  # In sight, each new row would lay out all the others again.
        if not self._entries or entries[: len(self._entries)] != self._entries:
            clear(self._list)
            self.rows = []
        for entry in entries[len(self.rows) :]:
            self.rows.append(self._row(entry))
            self._list.addWidget(self.rows[-1])
        self._entries = entries
        self._listed.setVisible(bool(entries))

    def _row(self, entry: Entry) -> Row:
        formula = FormulaView()
        formula.set(entry.formula.mathml, entry.formula.text)
        words = Label(entry.sentence, "muted")
        row = Row(self._stage, entry.witness, formula, words, act=self._explain(entry))
        row.body.setSpacing(0)
        row.setAccessibleName(entry.sentence)
        return row

    def _close(self, shown: int, count: int, gaps: Iterable[Gap]) -> None:
        self._more.setVisible(shown < min(count, MOST_ROWS))
        if count > shown == MOST_ROWS:
            rest = f"These are the first {MOST_ROWS}. Narrow them to a variable, or copy them all."
            self._gaps.addWidget(Label(rest, "muted"))
        for gap in gaps:
            self._gaps.addWidget(Row(self._stage, gap.witness, Label(gap.sentence, "muted")))


class RepairsCard(Card):
    def __init__(
        self, stage: Stage, apply: Callable[[Repair], object], find_factors: Callable[[], object]
    ) -> None:
        super().__init__("What would repair it")
        self._stage, self._apply, self._find_factors = stage, apply, find_factors
        self._of_tetrads = False
        self.rows: list[Row] = []
        self.hide()

    def wait(self, of_tetrads: bool) -> None:
        self._of_tetrads = of_tetrads
        clear(self.body)
        self.rows = []
        self.body.addWidget(Label("Trying one addition at a time…", "muted"))
        self.show()

    def show_repairs(self, repairs: Sequence[Repair], shown: int = _REPAIRS_SHOWN) -> None:
        clear(self.body)
        if self._of_tetrads and all(repair.after for repair in repairs):
            self.body.addWidget(Link("Look for more hidden factors", self._find_factors))
        self.rows = [self._row(repair) for repair in repairs[:shown]]
        for row in self.rows:
            self.body.addWidget(row)
        if len(repairs) > shown:
            more = Link("Show more", partial(self.show_repairs, repairs, len(repairs)))
            more.setAccessibleName("Show more repairs")
            self.body.addWidget(more)
        advice = "Take one only if it makes sense to you." if repairs else _NO_REPAIR
        self.body.addWidget(Label(advice, "muted"))
        self.show()

    def _row(self, repair: Repair) -> Row:
        link = Link(repair.label, apply := partial(self._apply, repair))
        link.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The row takes the keys.
        row = Row(self._stage, repair.witness, link, Label(repair.outcome, "muted"), act=apply)
        row.body.setSpacing(0)
        row.setAccessibleName(repair.sentence)
        return row
