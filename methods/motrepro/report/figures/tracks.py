"""Figure A6: the first seed's tracks of pedestrians, in the first held-out video of each fold."""

from pathlib import Path

import numpy as np

from motrepro.data.mot import read_tracks
from motrepro.experiments.task import Task, run_file
from motrepro.report.figures.strips import Strip, draw_strips


def run(task: Task, out: Path) -> None:
    strips = []
    for seed, number, fold in task.runs()[: len(task.settings["folds"])]:
        name = fold["evaluate"][0]
        tracks = read_tracks(run_file(task.need("track"), seed, number, name, ".txt"), task.video(name))
        strips.append(Strip(name, np.column_stack([tracks.frames, tracks.ids, tracks.xywh])))
    draw_strips(task, strips)
