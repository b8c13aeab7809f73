"""Train one row's head on one fold, once for each seed."""

from pathlib import Path

from motrepro.experiments.running.heads import Learning
from motrepro.experiments.task import Task


def run(task: Task, out: Path) -> None:
    learning = Learning(task)
    for seed in task.settings["seeds"]:
        learning.write_head(out, seed)
