"""How one step stands for the learner."""

from dataclasses import dataclass, field

from dagscope.graph.edge import Statement, Witness
from dagscope.lessons.evaluation import Span, Text
from dagscope.lessons.playing import Ready, Shown
from dagscope.lessons.values import State


@dataclass
class Attempt:
    """`tone` is "good" or "bad" after a try, whose `reason` is the engine's."""

    ready: Ready
    state: State
    revealed: bool = False
    tries: int = 0
    tone: str = ""
    reason: Statement = field(default_factory=lambda: Statement(""))

    @property
    def solved(self) -> bool:
        return self.tone == "good"

    @property
    def shown(self) -> Shown:
        return self.ready.answer if self.ready.answer and self.revealed else self.ready.first

    @property
    def lit(self) -> Witness:
        """A learner who reached a goal sees the reason for their own solution."""
        step = self.ready.step
        told = step.then and step.then.light is not None
        own = self.solved and self.revealed and step.goal and not told
        return self.reason.witness if own else self.shown.lit

    def score(self, right: bool, reason: Statement) -> None:
        self.tries += 1
        self.tone, self.reason = "good" if right else "bad", reason

    @property
    def verdict(self) -> Text:
        """What to say below the question."""
        ready, step = self.ready, self.ready.step
        if not (self.revealed and ready.answer):
            missed = Span("✗ Not yet. ", "bold"), Span(self.reason.sentence)
            return missed if self.tone == "bad" else ()
        lead, text = "✓ Right. " * self.solved, ready.answer.text
        if right := next((choice.label for choice in ready.choices if choice.right), ""):
            wrong = f"✗ The answer is “{right}”. "
            lead = {"good": f"✓ {right}. ", "bad": wrong, "": f"{right}. "}[self.tone]
        elif self.solved and not (step.then and step.then.text):
            text = (Span(self.reason.sentence),)  # Theirs may be another solution than ours.
        return Span(lead, "bold"), *text
