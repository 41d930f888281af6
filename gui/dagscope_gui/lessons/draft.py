"""A copy of the lesson being made, which outlives a crash."""

from PySide6.QtCore import QObject, QTimer

from dagscope.lessons.recording import Recording, save_recording
from dagscope_gui.document.files import AUTOSAVE_MS, Files
from dagscope_gui.document.recovery import LESSON, Recovery


class Draft(QObject):
    def __init__(self, parent: QObject, files: Files) -> None:
        super().__init__(parent)
        self._files, self.recovery = files, Recovery()
        self._unsaved: Recording | None = None
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self._write)

    def follow(self, unsaved: Recording | None) -> None:
        self._unsaved = unsaved
        if not self._timer.isActive():
            self._timer.start()

    def discard(self) -> None:
        self._timer.stop()
        self._files.wait()
        self.recovery.discard()

    def _write(self) -> None:
        recording, recovery = self._unsaved, self.recovery

        def keep() -> None:
            if recording is None:
                recovery.discard()
            else:
                save_recording(recording, recovery.claim() / LESSON, draft=True)

        self._files.keep_safe(keep)
