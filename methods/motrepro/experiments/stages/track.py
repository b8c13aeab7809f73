"""Track each run's held-out videos, at their own frame rate and, where asked, at a low one."""

from pathlib import Path

import numpy as np

from motrepro.data.labels import results_file_text
from motrepro.experiments.runs import run_detections, tracks_path
from motrepro.experiments.task import Task, run_file
from motrepro.experiments.trackers import tracked
from motrepro.tracking.inputs import unit_embeddings


def run(task: Task, out: Path) -> None:
    low = task.settings["low_frame_rate"]
    for seed, number, fold in task.runs():
        for name in fold["evaluate"]:
            boxes, frames, embeddings = run_detections(task, seed, number, name), task.frames(name, "evaluate"), None
            if "embed" in task.needs:
                path = run_file(task.need("embed"), seed, number, name, ".npy")
                embeddings = unit_embeddings(np.load(path), len(boxes), str(path))
            for low_rate in (False, True) if low else (False,):
                shown = frames[:: low["step"]] if low_rate else frames
                text = results_file_text(task.video(name), tracked(task, seed, name, shown, boxes, embeddings), shown)
                tracks_path(out, task, seed, number, name, low_rate).write_text(text)
