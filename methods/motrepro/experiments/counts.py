"""What a job measured on each run's videos, before any pooling: the per-run scores behind a table."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_KEYS = ("measure", "seed", "fold", "video", "counts")


def write_counts(folder: Path, entries: Iterable[tuple[str, int, int, str, dict[str, Any]]]) -> None:
    (folder / "counts").write_text(json.dumps([dict(zip(_KEYS, entry, strict=True)) for entry in entries]))


def read_counts(folder: Path) -> list[dict[str, Any]]:
    return json.loads((folder / "counts").read_text())
