"""Take a user's results in the place of a row's tracks."""

import logging
import shutil
from pathlib import Path

from motrepro.data.benchmarks import of_classes
from motrepro.data.labels import results_file_text
from motrepro.data.plain import is_plain
from motrepro.experiments.own.reading import own_path, own_results
from motrepro.experiments.running.runs import tracks_path
from motrepro.experiments.task import Task

logger = logging.getLogger(__name__)


def run(task: Task, out: Path) -> None:
    for seed, number, fold in task.runs():
        for name in fold["evaluate"]:
            path, video = own_path(task, "results", seed, number, name), task.video(name)
            if not len(tracks := own_results(task, seed, number, name)):
                logger.warning("note: %s is empty, so every object counts as missed.", path)
            copy = tracks_path(out, task, seed, number, name)
            if is_plain(path, video):
                scored = tracks[of_classes(tracks.classes, task.classes)]
                copy.write_text(results_file_text(video, scored, task.frames(name, "evaluate")))
            else:
                shutil.copyfile(path, copy)
