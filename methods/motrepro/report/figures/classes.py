"""Figure A7: tracks of several classes. With no multi-class detector, the annotated boxes serve as detections."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from motrepro.data.mot import CLASSES
from motrepro.experiments.task import Task
from motrepro.report.figures.strips import Strip, draw_strips
from motrepro.tracking.classes import voted_classes
from motrepro.tracking.tracker import Tracker

_NAMES = {
    CLASSES["pedestrian"]: "ped",
    CLASSES["car"]: "car",
    CLASSES["bicycle"]: "bike",
    CLASSES["motorbike"]: "motor",
}


def run(task: Task, out: Path) -> None:
    strips = []
    for name in task.settings["folds"][0]["evaluate"]:
        truth = task.ground_truth(name, "evaluate")
        boxes = truth[np.isin(truth.classes, list(_NAMES))]
        boxes = replace(boxes, scores=np.ones(len(boxes)), source_rows=np.arange(len(boxes)))
        rows = Tracker(**task.settings["tracker"]).run(boxes, task.frames(name, "evaluate"))
        strips.append(Strip(name, rows, np.array([_NAMES[one] for one in voted_classes(rows, boxes.classes)])))
    draw_strips(task, strips)
