"""The first page: what is observed or set, what follows, questions, and simulation."""

from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.model.asking import AskCard
from dagscope_gui.panels.model.filling import Filling
from dagscope_gui.panels.model.holding import Holding
from dagscope_gui.panels.model.inference import Inference
from dagscope_gui.panels.model.parts import Part
from dagscope_gui.panels.model.simulating import SimulateCard
from dagscope_gui.widgets.blocks import Banner

_FIRST_TIME = "The first answer after installing takes some seconds."


class BeliefsPage(Part):
    def __init__(self, editor: Editor, inference: Inference, filling: Filling) -> None:
        super().__init__(editor)
        self._inference, self._answered = inference, False
        self.banner, self.holding = Banner(), Holding(editor)
        self.asking, self.simulating = AskCard(editor, inference), SimulateCard(editor, filling)
        for widget in (self.banner, self.holding, self.asking, self.simulating):
            self.body.addWidget(widget)
        inference.changed.connect(self._show_answer)

    def showEvent(self, event: object) -> None:
        self._show_answer()

    def _show_answer(self) -> None:
        if not self.isVisible():
            return
        beliefs, problem = self._inference.beliefs, self._inference.problem
        if beliefs is None and problem:
            self.banner.say("No beliefs.", problem, "bad")
        elif beliefs is None:
            self.banner.say("Working it out…", "" if self._answered else _FIRST_TIME)
        elif not beliefs.possible:
            self.banner.say(beliefs.sentence, "Let go of one of the lit variables.", "bad")
        else:
            exact = beliefs.accuracy.exact
            how = "The answer is exact." if exact else beliefs.accuracy.sentence
            lead, this, rest = beliefs.sentence.partition(" This evidence")
            self.banner.say(lead, f"{this}{rest} {how}".strip(), "" if exact else "warning")
        self._answered |= beliefs is not None
        self.asking.refresh()
