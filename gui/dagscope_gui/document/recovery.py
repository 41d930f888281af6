"""Copies of unsaved work, which outlive a crash. Each window locks a folder of its own."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from os import fsdecode
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile

from dagscope.errors import FileError
from dagscope.files import read_bytes, replacing
from dagscope.formats.project import Project
from dagscope_gui.preferences import home

WORK, LESSON = "work.dagscope", "draft.lesson"  # What a folder may hold.


class Recovery:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home() / "recovery" / uuid4().hex
        self._lock = QLockFile(f"{self.folder}.lock")
        self._lock.setStaleLockTime(0)  # Stale only when its process is gone.
        self._table = ""  # The origin of the one that is written.

    def claim(self) -> Path:
        """Return the folder, made and locked."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise FileError(f"Cannot write {self.folder}: {error.strerror}.") from error
        self._lock.tryLock(0)
        return self.folder

    def set_aside(self) -> Path:
        """Move a copy that cannot be read to where no later start finds it."""
        return self.folder.rename(self.folder.parent.with_name(self.folder.name))

    def keep(self, project: Project, path: Path | None) -> None:
        """Write the copy. A table, which may be big, is written only when it is new."""
        from dagscope.formats.project_file import write_project

        try:
            with replacing(self.claim() / "origin") as stream:
                stream.write(bytes(path or b""))
            write_project(replace(project, data=None), self.folder / WORK)
            if project.data is None:
                (self.folder / "data.dagscope").unlink(missing_ok=True)
            else:
                from dagscope.data.storage import dump_choices

                with replacing(self.folder / "choices") as stream:
                    stream.write(dump_choices(project.data))
                if project.data.origin != self._table:
                    write_project(Project(data=project.data), self.folder / "data.dagscope")
        except OSError as error:
            raise FileError(f"Cannot write {self.folder}: {error.strerror}.") from error
        self._table = project.data.origin if project.data else ""

    def read(self) -> tuple[Project, Path | None]:
        """Return the work, and the file to which it belongs."""
        from dagscope.formats.project_file import read_project

        project, table = read_project(self.folder / WORK), self.folder / "data.dagscope"
        if data := read_project(table).data if table.exists() else None:
            from dagscope.data.storage import with_choices

            data, self._table = with_choices(data, read_bytes(self.folder / "choices")), data.origin
        origin = fsdecode(read_bytes(self.folder / "origin"))
        return replace(project, data=data), Path(origin) if origin else None

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._table = ""
        self._lock.unlock()

    @staticmethod
    def abandoned(holding: str = WORK) -> Iterator["Recovery"]:
        """Yield the copies that no running DAGscope holds, and take them over."""
        for work in sorted((home() / "recovery").glob(f"*/{holding}")):
            recovery = Recovery(work.parent)
            if recovery._lock.tryLock(0):
                yield recovery
