"""Boxes of any benchmark in one format: MOTChallenge's, with our class number in column 8."""

import re
from pathlib import Path

import numpy as np

from motrepro.data.benchmarks import CLASS_NAMES, MULTI_CLASS
from motrepro.data.boxes import Boxes
from motrepro.data.checks import checked_boxes, checked_detections, with_checked_ids
from motrepro.data.limits import MOST_TABLE_BYTES
from motrepro.data.mot import read_columns, read_detections
from motrepro.data.table import Table
from motrepro.data.video import Video
from motrepro.files import read_text


def is_plain(path: Path, video: Video) -> bool:
    """Whether tracks of several classes are in this format, and not the benchmark's. KITTI's rows name their class."""
    if video.benchmark not in MULTI_CLASS or path.suffix == ".json":
        return False
    return not re.search(r"[a-z]{3}", read_text(path, MOST_TABLE_BYTES).strip().rpartition("\n")[2], re.IGNORECASE)


def read_plain_detections(path: Path, video: Video, with_classes: bool) -> Boxes:
    if not with_classes:
        return read_detections(path, video)
    table = _with_classes(path)
    return checked_detections(table, video, classes=table.values[:, 7])


def read_plain_tracks(path: Path, video: Video) -> Boxes:
    table = _with_classes(path)
    return with_checked_ids(checked_boxes(table, video, table.values[:, 7]), table, table.values[:, 7])


def plain_detections_text(boxes: Boxes) -> str:
    """With every digit."""
    columns = (boxes.frames.tolist(), boxes.xywh.tolist(), boxes.scores.tolist(), boxes.classes.tolist())
    return "".join(
        f"{frame},-1,{x},{y},{width},{height},{score},{number},-1,-1\n"
        for frame, (x, y, width, height), score, number in zip(*columns, strict=True)
    )


def _with_classes(path: Path) -> Table:
    table = read_columns(path, "score", "class")
    table.refuse(
        ~np.isin(table.values[:, 7], list(CLASS_NAMES)),
        "this video has several classes, so column 8 must give each box's, as `motrepro export` numbers them.",
    )
    return table
