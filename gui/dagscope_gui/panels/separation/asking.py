"""Putting a question to the Separation tab, from there or from elsewhere in the window."""

from dagscope.queries.separation_question import Question
from dagscope_gui.document.editor import Editor


def ask(editor: Editor, question: Question | None) -> None:
    """Set the question; None is that of the roles. Questions in a row are one undo step."""
    if question != editor.project.separation:
        editor.update("Ask about separation", "separation", separation=question)


def show_question(editor: Editor, question: Question) -> None:
    ask(editor, question)
    editor.stage.panel_wanted.emit("Separation")
