"""Detections of any benchmark in one format, with every digit: MOTChallenge's, with our class number in column 8."""

from pathlib import Path

import numpy as np

from motrepro.data.benchmarks import CLASS_NAMES
from motrepro.data.boxes import Boxes
from motrepro.data.checks import checked_detections
from motrepro.data.mot import COLUMNS, check_header, read_detections
from motrepro.data.table import read_table
from motrepro.data.video import Video


def read_plain_detections(path: Path, video: Video, with_classes: bool) -> Boxes:
    if not with_classes:
        return read_detections(path, video)
    check_header(table := read_table(path, (*COLUMNS, "score", "class")))
    classes = table.values[:, 7]
    table.refuse(~np.isin(classes, list(CLASS_NAMES)), "column 8 must be a class, as `motrepro export` numbers them.")
    return checked_detections(table, video, classes=classes)


def plain_detections_text(boxes: Boxes) -> str:
    columns = (boxes.frames.tolist(), boxes.xywh.tolist(), boxes.scores.tolist(), boxes.classes.tolist())
    return "".join(
        f"{frame},-1,{x},{y},{width},{height},{score},{number},-1,-1\n"
        for frame, (x, y, width, height), score, number in zip(*columns, strict=True)
    )
