"""The Data menu."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from dagscope.graph.graph import Graph
from dagscope.prose import listed
from dagscope_gui.commands.command import Command
from dagscope_gui.data.errand import run_errand

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset
    from dagscope_gui.window import Window

_Prepared = tuple["Dataset", list[str]]  # The table as it follows the last, and its nodes.


def import_table(window: "Window", source: Path | str) -> None:
    """Preview a file or pasted text, and load it if the user agrees."""
    from dagscope_gui.data.preview import ImportPreview

    preview = ImportPreview(window, source)
    preview.imported.connect(partial(_prepare, window))
    preview.open()


def _prepare(window: "Window", dataset: "Dataset") -> None:
    editor = window.editor
    adopt = partial(_adopt, window, dataset)
    run_errand(window, adopt, _prepared, dataset, editor.project.data, editor.graph)


def _prepared(dataset: "Dataset", old: "Dataset | None", graph: Graph) -> _Prepared:
    """Also loads the data pane's code, which would stall the window's thread."""
    import_module("dagscope_gui.data.workspace")
    from dagscope.data.matching import match

    following = dataset if old is None else dataset.following(old)
    return following, list(match(following, graph).columns)


def _adopt(window: "Window", dataset: "Dataset", prepared: _Prepared) -> None:
    following, matched = prepared
    window.desk.make_way(window, matched, Path(dataset.name).stem)
    old = window.editor.project.data  # None again, if an example has just made way.
    window.editor.update("Load data", data=dataset if old is None else following)
    window.show_panel("Data")
    if not window.editor.graph.nodes and not window.guide:  # No other tab has anything to say.
        window.show_panel("Discover")
    if old is not None and old.steps:
        kept = [f"“{step.sentence}”" for step in following.steps]
        lost = [f"“{step.sentence}”" for step in old.steps if step not in following.steps]
        parts = ("Applied again", kept), ("Not applied to the new table", lost)
        words = " ".join(f"{what}: {listed(steps, most=3)}." for what, steps in parts if steps)
        window.editor.stage.notify(words, tone="warning" * bool(lost))


def _load(window: "Window") -> None:
    from dagscope.data.read_options import TABLE_SUFFIXES

    patterns = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES)
    kinds = f"Tables ({patterns});;All files (*)"
    if name := QFileDialog.getOpenFileName(window, "Load data", window.files.folder, kinds)[0]:
        import_table(window, Path(name))


def _load_sachs(window: "Window") -> None:
    from dagscope_gui.data import work

    window.run(partial(_prepare, window), work.sachs, heavy=True)


def _has_data(window: "Window") -> bool:
    return window.editor.project.data is not None


def _in_pane(method: str, window: "Window") -> None:
    from dagscope_gui.data.pane import DataPane

    pane = window.show_panel("Data")
    assert isinstance(pane, DataPane)
    getattr(pane.workspace, method)()


COMMANDS = [
    Command(
        "load_data", "Data", 0, "Load data…", _load, ["Ctrl+Shift+O"], icon="table",
        tip="Read a spreadsheet, CSV, SPSS, Stata or SAS file",
    ),
    Command(
        "load_sachs", "Data", 0, "Load the Sachs protein data", _load_sachs,
        tip="Real data to try: eleven signalling molecules, measured in 7,466 cells",
    ),
    *(
        Command(name, "Data", 1, title, partial(_in_pane, name), enabled=_has_data)
        for name, title in (
            ("show_matching", "Match columns to variables"),
            ("show_plot", "Plot two variables"),
            ("filter_rows", "Filter the rows…"),
        )
    ),
    Command(
        "remove_data", "Data", 9, "Remove the data",
        lambda w: w.editor.update("Remove the data", data=None), enabled=_has_data,
    ),
]  # fmt: skip
