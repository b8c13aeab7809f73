"""Gather one row's counts at its budget, from every seed, with its policies and the labels that they cost."""

import shutil
from pathlib import Path

from motrepro.experiments.counts import read_counts, write_counts
from motrepro.experiments.task import Task


def run(task: Task, out: Path) -> None:
    folders = [task.need(f"label:{seed}") / str(task.settings["budget"]) for seed in task.settings["seeds"]]
    if "policy" in task.needs:
        folders.append(task.need("policy"))
        for path in task.need("policy").glob("*.pt"):
            shutil.copy(path, out)
    write_counts(out, (entry for folder in folders for entry in read_counts(folder)))
