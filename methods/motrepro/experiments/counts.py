"""What a job measured on each run's videos, before any pooling: the per-run scores behind a table."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple


class Counted(NamedTuple):
    measure: str
    seed: int
    fold: int
    video: str  # "all" for a measure that is taken once for all videos
    counts: dict[str, Any]


def write_counts(folder: Path, entries: Iterable[Counted]) -> None:
    (folder / "counts").write_text(json.dumps([entry._asdict() for entry in entries]))


def read_counts(folder: Path) -> list[Counted]:
    return [Counted(**entry) for entry in json.loads((folder / "counts").read_text())]
