"""The files beside every result that let a reader check it: its per-run counts, and each job's record."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.counts import read_counts
from motrepro.experiments.task import Task
from motrepro.files import read_text, write_text

RESULTS_FORMAT = 1
RUNS, PROVENANCE = ".runs.jsonl", ".provenance.jsonl"
Entry = dict[str, Any]


def read_runs(stem: Path) -> tuple[Entry, list[Entry]]:
    """The first line, with the target's definition and the study's description; and the counts."""
    head, *runs = _lines(stem, RUNS)
    if (found := head["format"]) != RESULTS_FORMAT:
        raise InputError(f"{stem}{RUNS} has format {found}, and this motrepro reads {RESULTS_FORMAT}. Upgrade.")
    return head, runs


def read_records(stem: Path) -> list[Entry]:
    return _lines(stem, PROVENANCE)


def write_runs(task: Task, further: Iterable[Entry] = ()) -> list[Entry]:
    """Write the counts of the jobs that `task` needs, each keyed "STAGE:ROW", with `further` runs; and return all."""
    if stored := task.settings.get("stored"):
        runs = read_runs(Path(stored))[1]
    else:
        measured = [(key.partition(":")[2], task.need(key)) for key in task.settings["measured"]]
        runs = [{"row": row, **entry._asdict()} for row, folder in measured for entry in read_counts(folder)]
        runs += further
    head = {"format": RESULTS_FORMAT, "definition": task.settings["definition"], "study": task.settings["study"]}
    _write_lines(task, RUNS, [head, *runs])
    return runs


def write_provenance(task: Task) -> None:
    if stored := task.settings.get("stored"):
        _write_lines(task, PROVENANCE, read_records(Path(stored)))
    else:
        _write_lines(task, PROVENANCE, (json.loads(read_text(Path(path))) for path in task.settings["records"]))


def _lines(stem: Path, ending: str) -> list[Entry]:
    return [json.loads(line) for line in read_text(Path(f"{stem}{ending}")).split("\n") if line]


def _write_lines(task: Task, ending: str, entries: Iterable[object]) -> None:
    lines = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n" for entry in entries)
    write_text(Path(task.settings["results"] + ending), "".join(lines))
