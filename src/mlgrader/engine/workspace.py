"""The folders and processes in which one submission runs."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from mlgrader.course.files import copy_files, files_in, scratch_folder
from mlgrader.course.source import Source
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.session import Session
from mlgrader.sandbox.wire.messages import Lacked, Start

_FULL_DISK_BYTES = 2**20


class Workspace(contextlib.ExitStack):
    """Classic notebooks share one folder, as in nbgrader. With graders, each session gets a new one."""

    def __init__(
        self, source: Source, launcher: Launcher, files: Mapping[str, Path], notebooks: Mapping[str, bytes], seed: int
    ) -> None:
        """Each folder gets the `files`, and the `notebooks`, so that those can run or read each other."""
        super().__init__()
        self._source, self._launcher, self._seed = source, launcher, seed
        self._files, self._notebooks = files, notebooks
        self._sessions: list[Session] = []

    @cached_property
    def folder(self) -> Path:
        return self._new_folder(self._files)

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Run this block's sessions in a folder that nothing has run in."""
        shared, self.folder = self.folder, self._new_folder(self._files)
        try:
            yield
        finally:
            self.folder = shared

    def open_session(
        self, protected: Sequence[str] = (), watched: Sequence[str] = (), *, apart: bool = False
    ) -> Session:
        files = self._source.data_files if apart else self._files
        folder = self._new_folder(files) if self._source.has_graders else self.folder
        by_earlier_notebooks = files_in(folder).keys() - files.keys()

        def renewed() -> Path:
            kept = {name: path for name, path in files_in(folder).items() if name in by_earlier_notebooks}
            self.folder = self._new_folder({n: p for n, p in kept.items() if os.access(p, os.R_OK)} | dict(files))
            return self.folder

        start = Start(str(folder), list(watched), list(protected), self._seed)
        self._sessions.append(Session(self._launcher, start, self._source.seconds, renewed))
        return self._sessions[-1]

    @property
    def was_stopped(self) -> bool:
        return any(session.was_stopped for session in self._sessions)

    @property
    def spoiled(self) -> Lacked:
        """What may have failed any test. A program that could not write its file may not even say so."""
        if shutil.disk_usage(self._launcher.setup.folder).free < _FULL_DISK_BYTES:
            return "resources"
        return next((session.spoiled for session in self._sessions if session.spoiled), "")

    def _new_folder(self, files: Mapping[str, Path]) -> Path:
        folder = self.enter_context(scratch_folder(Path(self._launcher.setup.folder)))
        copy_files(files, folder)
        for name, content in self._notebooks.items():
            (folder / f"{name}.ipynb").write_bytes(content)
        return folder
