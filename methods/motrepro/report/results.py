"""The files beside every result that let a reader check it: its per-run counts, and each job's record."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from motrepro.experiments.counts import read_counts
from motrepro.experiments.task import Task
from motrepro.files import read_text, write_text
from motrepro.report.measures import Estimates, row_estimates
from motrepro.report.stored import PROVENANCE, RESULTS_FORMAT, RUNS, read_head
from motrepro.report.tables.definition import TableDefinition


@dataclass(frozen=True)
class Results:
    """What a target has stored."""

    name: str
    definition: dict[str, Any]
    study: dict[str, Any]
    runs: list[dict[str, Any]]
    records: list[dict[str, Any]]

    @classmethod
    def read(cls, stem: Path) -> Self:
        head = read_head(stem)
        return cls(stem.name, head["definition"], head["study"], _lines(stem, RUNS)[1:], _lines(stem, PROVENANCE))

    @cached_property
    def table(self) -> TableDefinition | None:
        """A figure may have none."""
        declared = self.definition.get("table") if "kind" in self.definition else self.definition
        return TableDefinition(**declared) if declared else None

    @cached_property
    def estimates(self) -> Estimates:
        return row_estimates(self.table.rows if self.table else {run["row"] for run in self.runs}, self.runs)

    @property
    def published(self) -> dict[str, dict[str, float]]:
        return self.table.published if self.table else {}


def stored_in(folder: Path, targets: Iterable[str]) -> dict[str, Results]:
    """Those of the targets that have per-run counts there."""
    return {name: Results.read(folder / name) for name in targets if (folder / f"{name}{RUNS}").exists()}


def read_records(stem: Path) -> list[dict[str, Any]]:
    return _lines(stem, PROVENANCE)


def write_runs(task: Task, further: Iterable[dict[str, Any]] = ()) -> list[dict[str, Any]]:
    """Write the counts of the jobs that `task` needs, each keyed "STAGE:ROW", with `further` runs; and return all."""
    if stored := task.settings.get("stored"):
        runs = _lines(Path(stored), RUNS)[1:]
    else:
        measured = [(key.partition(":")[2], task.need(key)) for key in task.settings["measured"]]
        runs = [{"row": row, **entry} for row, folder in measured for entry in read_counts(folder)] + list(further)
    head = {"format": RESULTS_FORMAT, "definition": task.settings["definition"], "study": task.settings["study"]}
    _write_lines(task, RUNS, [head, *runs])
    return runs


def write_provenance(task: Task) -> None:
    if stored := task.settings.get("stored"):
        _write_lines(task, PROVENANCE, read_records(Path(stored)))
    else:
        _write_lines(task, PROVENANCE, (json.loads(read_text(Path(path))) for path in task.settings["records"]))


def _lines(stem: Path, ending: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_text(Path(f"{stem}{ending}")).split("\n") if line]


def _write_lines(task: Task, ending: str, entries: Iterable[object]) -> None:
    lines = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n" for entry in entries)
    write_text(Path(task.settings["results"] + ending), "".join(lines))
