"""Embed the detections of each run's held-out videos."""

from pathlib import Path

import numpy as np

from motrepro.experiments.running.embedders import embedder
from motrepro.experiments.running.runs import run_detections
from motrepro.experiments.task import Task, run_file
from motrepro.progress import progress


def run(task: Task, out: Path) -> None:
    for seed, number, fold in progress(task.runs(), "run"):
        embed = embedder(task, seed, number)
        for name in fold["evaluate"]:
            embeddings = embed(name, "evaluate", run_detections(task, seed, number, name))
            np.save(run_file(out, seed, number, name, ".npy"), embeddings.astype(np.float16))
