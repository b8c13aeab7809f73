"""The job that makes a run's results the reference."""

import shutil
from pathlib import Path

from motrepro.experiments.task import Task
from motrepro.files import replacing
from motrepro.report.claims.job import write_claims
from motrepro.report.results import stored_in


def run(task: Task, out: Path) -> None:
    for path in map(Path, task.settings["files"]):
        kind, *rest = path.parts
        with replacing(copy := Path(kind, "reference", *rest)) as partial:
            shutil.copyfile(path, partial)
        print(copy)
    # From the reference itself, so that its verdicts are those of all its tables, whichever were accepted just now.
    folder = Path(task.settings["reference"])
    if claiming := stored_in(folder, task.settings["claims"]):
        write_claims(task.settings, claiming, folder)
        print(folder / "claims.md")
