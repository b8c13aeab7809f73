"""The files beside every result that let a reader check it: its per-run counts, and each job's record."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from motrepro.experiments.counts import read_counts
from motrepro.experiments.task import Task
from motrepro.files import read_text, write_text

RESULTS_FORMAT = 1


def write_runs(task: Task, further: Iterable[dict[str, Any]] = ()) -> list[dict[str, Any]]:
    """Write the counts of the jobs that `task` needs, each keyed "STAGE:ROW", with `further` runs; and return all."""
    measured = [(key.partition(":")[2], task.need(key)) for key in task.settings["measured"]]
    runs = [{"row": row, **entry} for row, folder in measured for entry in read_counts(folder)] + list(further)
    head = {"format": RESULTS_FORMAT, "definition": task.settings["definition"], "study": task.settings["study"]}
    _write_lines(task, ".runs.jsonl", [head, *runs])
    return runs


def write_provenance(task: Task) -> None:
    _write_lines(task, ".provenance.jsonl", (json.loads(read_text(Path(path))) for path in task.settings["records"]))


def _write_lines(task: Task, ending: str, entries: Iterable[object]) -> None:
    lines = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n" for entry in entries)
    write_text(Path(task.settings["results"] + ending), "".join(lines))
