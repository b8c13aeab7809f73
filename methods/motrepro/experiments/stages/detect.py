"""Detect objects in each run's held-out videos."""

from pathlib import Path

import numpy as np

from motrepro.experiments.running.devices import runtime
from motrepro.experiments.running.networks import frames_for, trained_network
from motrepro.experiments.task import Task, run_file
from motrepro.models.detection.inference import detect
from motrepro.progress import progress


def run(task: Task, out: Path) -> None:
    where, nms = runtime(task), task.settings["nms"]
    for seed, number, fold in task.runs():
        network = trained_network(task, seed, number, where)
        for name in progress(fold["evaluate"], f"seed {seed}, fold {number}, video"):
            rows = detect(network, frames_for(network, task, name), task.frames(name, "evaluate"), nms, where)
            np.save(run_file(out, seed, number, name, ".npy"), rows)
