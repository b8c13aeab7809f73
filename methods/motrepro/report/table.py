"""The job that writes a table, and the per-run scores and provenance behind it."""

import json
from pathlib import Path

from motrepro.experiments.counts import read_counts
from motrepro.experiments.task import Task
from motrepro.files import read_text, write_text
from motrepro.report.cells import cells
from motrepro.report.definition import TableDefinition
from motrepro.report.document import document
from motrepro.report.formats import as_csv, as_latex, as_markdown, as_text

RESULTS_FORMAT = 1
_REAL_DATA = "For real video: snakemake --cores 8 {target} --config study=sample data=DIR  (see docs/studies.md)"


def run(task: Task, out: Path) -> None:
    table, study = TableDefinition(**task.settings["table"]), task.settings["study"]
    runs = [
        {"row": row, **entry}
        for row, keys in task.settings["measured_by"].items()
        for key in keys
        for entry in read_counts(task.need(key))
    ]
    measured = cells(table, runs)
    text = document(table, measured, study)
    stem = task.settings["stem"]
    write_text(Path(f"{stem}.csv"), as_csv(table, measured, study["name"]))
    write_text(Path(f"{stem}.md"), as_markdown(text))
    write_text(Path(f"{stem}.tex"), as_latex(text))

    head = {"format": RESULTS_FORMAT, "table": task.settings["table"], "study": study}
    write_text(Path(f"{stem}.runs.jsonl"), _lines([head, *runs]))
    write_text(
        Path(f"{stem}.provenance.jsonl"),
        _lines([json.loads(read_text(Path(path))) for path in task.settings["records"]]),
    )

    print(f"\n{as_text(text)}\n\nWritten to {stem}.csv, .md and .tex, with notes and deviations in the last two.")
    if study["drawn"]:
        print(_REAL_DATA.format(target=Path(stem).name))


def _lines(entries: list[object]) -> str:
    return "".join(json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n" for entry in entries)
