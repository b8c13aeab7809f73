"""Write the first run's tracks as the archive that the benchmark's server takes."""

from dataclasses import replace
from pathlib import Path

from motrepro.data.submission import write_submission
from motrepro.experiments.running.runs import run_tracks
from motrepro.experiments.task import Task

ARCHIVE = "submission.zip"


def run(task: Task, out: Path) -> None:
    seed, number, fold = task.runs()[0]
    names = fold["evaluate"]
    results = ((replace(task.video(name), name=name), run_tracks(task, seed, number, name)) for name in names)
    write_submission(out / ARCHIVE, task.video(names[0]).benchmark or "MOT17", results)
