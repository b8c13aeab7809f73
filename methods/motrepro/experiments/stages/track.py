"""Track each run's held-out videos, at their own frame rate and at a low one."""

from functools import cache
from pathlib import Path

import numpy as np

from motrepro.data.mot import results_text
from motrepro.experiments.task import Task, run_file
from motrepro.tracking.inputs import unit_embeddings
from motrepro.tracking.tracker import Tracker


def run(task: Task, out: Path) -> None:
    usual, limits = task.settings["tracker"], dict(task.settings["low_frame_rate"])
    low_step = limits.pop("step")
    limits = limits if usual["name"] == "u2mot" else {}
    rates = {".txt": (1, usual), ".low.txt": (low_step, usual | limits | {"buffer": usual["buffer"] // low_step})}
    detections = cache(task.detections)
    for seed, number, fold in task.runs():
        for name in fold["evaluate"]:
            video, boxes, embeddings = task.video(name), detections(name), None
            if "embed" in task.needs:
                path = run_file(task.need("embed"), seed, number, name, ".npy")
                embeddings = unit_embeddings(np.load(path), len(boxes), str(path))
            for ending, (step, settings) in rates.items():
                tracker = Tracker(benchmark=video.benchmark, **settings | {"seed": seed})
                rows = tracker.run(boxes, task.frames(name, "evaluate")[::step], embeddings)
                run_file(out, seed, number, name, ending).write_text(results_text(rows))
