"""Figure A6: the first seed's tracks of pedestrians, in the first held-out video of each fold."""

from pathlib import Path

from motrepro.experiments.task import Task
from motrepro.report.figures.strips import draw_strips


def run(task: Task, out: Path) -> None:
    draw_strips(task, [(number, fold["evaluate"][0]) for number, fold in enumerate(task.settings["folds"], 1)])
