"""Figure A7: the first seed's tracks of several classes, in the first few held-out videos."""

from pathlib import Path

from motrepro.experiments.task import Task
from motrepro.report.figures.strips import draw_strips

_VIDEOS = 3


def run(task: Task, out: Path) -> None:
    draw_strips(task, [(1, name) for name in task.settings["folds"][0]["evaluate"][:_VIDEOS]])
