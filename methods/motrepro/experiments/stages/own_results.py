"""Take a user's results in the place of a row's tracks."""

import logging
import shutil
from pathlib import Path

from motrepro.experiments.own.reading import own_path, own_results
from motrepro.experiments.runs import tracks_path
from motrepro.experiments.task import Task

logger = logging.getLogger(__name__)


def run(task: Task, out: Path) -> None:
    for seed, number, fold in task.runs():
        for name in fold["evaluate"]:
            path = own_path(task, "results", seed, number, name)
            if not len(own_results(task, seed, number, name)):
                logger.warning("note: %s is empty, so every object counts as missed.", path)
            shutil.copyfile(path, tracks_path(out, task, seed, number, name))
