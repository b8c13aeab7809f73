"""Embed the detections of each run's held-out videos."""

from functools import cache
from pathlib import Path

import numpy as np

from motrepro.experiments.embedders import embedder
from motrepro.experiments.task import Task, run_file
from motrepro.progress import progress


def run(task: Task, out: Path) -> None:
    detections = cache(task.detections)
    for seed, number, fold in progress(task.runs(), "run"):
        embed = embedder(task, seed, number)
        for name in fold["evaluate"]:
            np.save(
                run_file(out, seed, number, name, ".npy"), embed(name, "evaluate", detections(name)).astype(np.float16)
            )
