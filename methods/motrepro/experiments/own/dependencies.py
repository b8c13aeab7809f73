"""The files that a user's tracker read when it last ran, so that a change to any of them reruns it.

Reading its source would not find them: a wrapper of research code often extends sys.path, and opens its weights itself.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from motrepro.experiments.digests import digest

VERSION = "tracker own-code"  # the key among a job's inputs
_NOTE = "read"
_NOT_INPUTS = ("/proc/", "/sys/", "/dev/")


def version(folder: Path) -> str:
    """That of the last run in a job's folder, or a new one if what it read has changed since."""
    if not (folder / _NOTE).exists():
        return "first"
    note = json.loads((folder / _NOTE).read_bytes())
    states = {path: _state(path) for path in note["files"]}
    return note["version"] if states == note["files"] else digest([note["version"], states])


class Reads:
    """The modules that are imported and the files that are opened to read, while it is listening."""

    def __init__(self) -> None:
        self._states: dict[str, list[int] | None] = {}
        self._is_listening = False
        sys.addaudithook(self._heard)

    @contextmanager
    def listening(self) -> Iterator[None]:
        known, self._is_listening = set(sys.modules), True
        try:
            yield
        finally:
            self._is_listening = False
        for name in sys.modules.keys() - known:  # the source of a module is not opened where its bytecode is current
            self._add(getattr(getattr(sys.modules[name], "__spec__", None), "origin", None))

    def write(self, folder: Path, current_version: str) -> None:
        files = {path: state for path, state in self._states.items() if state and _state(path)}
        (folder / _NOTE).write_text(json.dumps({"version": current_version, "files": files}))

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_listening and event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._add(arguments[0])

    def _add(self, file: object) -> None:
        if isinstance(file, str | bytes | os.PathLike):
            path = str(Path(os.fsdecode(file)).absolute())
            if path not in self._states and not path.startswith(_NOT_INPUTS) and "__pycache__" not in path:
                self._states[path] = _state(path)


def _state(path: str) -> list[int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]
