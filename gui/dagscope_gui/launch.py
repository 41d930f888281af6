"""The entry point. It joins the engine's command line to Qt, which loads only when needed."""

import atexit
import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dagscope.cli import main as cli
from dagscope.errors import DagscopeError
from dagscope_gui import screen

if TYPE_CHECKING:
    from dagscope.report.document import Report


def _require_libraries() -> None:
    if missing := screen.missing_packages():
        raise DagscopeError(
            "Qt needs system libraries that are missing. On Debian or Ubuntu:\n"
            f"  sudo apt-get install {' '.join(missing)}"
        )


def _open_window(files: Sequence[Path]) -> int:
    if not screen.has_screen():
        raise DagscopeError(
            "There is no screen to open the window on. These commands work without one: "
            f"{', '.join(cli.COMMANDS)}. For example: dagscope fci --help"
        )
    _require_libraries()
    from dagscope_gui.application import run

    return run(files)


def _render(svg: str, path: Path, dpi: float) -> None:
    _require_libraries()
    from dagscope_gui.rendering import render_file

    render_file(svg, path, dpi)


def _print(report: "Report") -> bytes:
    _require_libraries()
    from dagscope_gui.printing import to_pdf

    return to_pdf(report)


def main() -> None:
    atexit.register(gc.freeze)  # A last collection among Numba's objects takes 0.4 s.
    cli.main(obj=cli.Desktop(_open_window, _render, _print), prog_name="dagscope")
