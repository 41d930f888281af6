"""Starting and ending the desktop app."""

import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from dagscope_gui.desk import Desk
from dagscope_gui.dialogs import show_unexpected
from dagscope_gui.jobs.pool import close_pools, heavy_pool, quick_pool
from dagscope_gui.panels.tabs import SIDE
from dagscope_gui.widgets.text import icon


def warm_up() -> None:
    """Load, a piece at a time after the first paint, what a first click would wait for."""
    for number, source in enumerate(SIDE.values()):
        QTimer.singleShot(800 + 120 * number, partial(resolve_name, source))
    QTimer.singleShot(1500, heavy_pool().warm)


def run(files: Sequence[Path]) -> int:
    application = QApplication(["DAGscope"])
    application.setWindowIcon(icon("dagscope"))
    sys.excepthook = show_unexpected
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Autosave has the work.
    quick_pool().warm()
    desk = Desk()
    desk.start(list(files))
    warm_up()
    try:
        return application.exec()
    finally:
        close_pools()
