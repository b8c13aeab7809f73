"""The job that writes a table."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from motrepro.experiments.counts import read_counts
from motrepro.experiments.task import Task
from motrepro.files import replacing, write_text
from motrepro.report.measures import Estimates, row_estimates
from motrepro.report.stored import write_provenance, write_runs
from motrepro.report.tables.cells import OTHER_DETECTIONS, cells
from motrepro.report.tables.definition import TableDefinition
from motrepro.report.tables.document import document
from motrepro.report.tables.formats import as_csv, as_latex, as_markdown, as_text
from motrepro.report.tables.reach import Reach
from motrepro.report.tables.submissions import write_submissions

_REAL_DATA = "For real video, choose the study sample and its data folder: see docs/studies.md."


def run(task: Task, out: Path) -> None:
    write_table(task, TableDefinition(**task.settings["definition"]))
    write_provenance(task)


def write_table(task: Task, table: TableDefinition, reach: Reach | None = None) -> Estimates:
    study, stem, submissions = task.settings["study"], task.settings["results"], write_submissions(task)
    further = [*(run for one in submissions for run in one.runs()), *_marks(task)]
    found = row_estimates(table.rows, write_runs(task, further))
    measured = cells(table, found)
    text = document(table, measured, study, {one.row: one.notice() for one in submissions})
    if reach:
        text = replace(text, grids=[reach.grid(found), *text.grids])
        measured = {**measured, **reach.cells(found)}
    write_text(Path(f"{stem}.csv"), as_csv(measured, study["name"]))
    write_text(Path(f"{stem}.md"), as_markdown(text))
    write_text(Path(f"{stem}.tex"), as_latex(text))
    for ending, (key, seed) in task.settings.get("policies", {}).items():
        with replacing(Path(stem + ending)) as partial:
            shutil.copyfile(task.need(key) / f"seed{seed}.pt", partial)

    print(f"\n{as_text(text)}\n\nWritten to {stem}.csv, .md and .tex, with notes and deviations in the last two.")
    if study["drawn"] and "stored" not in task.settings:
        print(_REAL_DATA)
    return found


def _marks(task: Task) -> list[dict[str, Any]]:
    """A run for each row that nothing shows to have had the table's detections."""
    return [
        {"row": row, "measure": "detections", "seed": 0, "fold": 1, "video": "all", "counts": {OTHER_DETECTIONS: 1}}
        for row, keys in task.settings.get("doubtful", {}).items()
        if not any(all(entry.counts["same"] for entry in read_counts(task.need(key))) for key in keys)
    ]
