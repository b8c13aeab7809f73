"""KITTI's tracking files. Their frames count from 0."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from motrepro.data.benchmarks import CLASSES, IGNORE_REGION
from motrepro.data.boxes import Boxes
from motrepro.data.checks import from_corners
from motrepro.data.table import Table, read_table
from motrepro.data.video import Video

_COLUMNS = ("frame", "id", "type", "truncated", "occluded", "alpha", "left", "top", "right", "bottom")
_SCORE = 17
_TYPES = {
    "Car": CLASSES["car"],
    "Van": CLASSES["van"],
    "Truck": CLASSES["truck"],
    "Pedestrian": CLASSES["pedestrian"],
    "Person_sitting": CLASSES["person_sitting"],  # as the development kit spells it
    "Person": CLASSES["person_sitting"],  # as the labels do
    "Cyclist": CLASSES["cyclist"],
    "Tram": CLASSES["tram"],
    "Misc": CLASSES["other"],
    "DontCare": IGNORE_REGION,
}
_MOST_TRUNCATED, _MOST_OCCLUDED = 0, 2


def read_labels(path: Path, video: Video) -> Table:
    rows = _rows(path)
    truncated, occluded = np.trunc(rows.values[:, 3:5]).T
    return _table(rows, video, (truncated <= _MOST_TRUNCATED) & (occluded <= _MOST_OCCLUDED))


def read_results(path: Path, video: Video) -> Table:
    rows = _rows(path)
    return _table(rows, video, rows.values[:, _SCORE] if rows.values.shape[1] > _SCORE else np.ones(len(rows.values)))


def labelled_length(video: Video) -> int:
    return int(read_labels(video.ground_truth_path, video).values[:, 0].max(initial=0))


def results_text(video: Video, tracks: Boxes, frames: range) -> str:
    """The 3D fields hold the values that KITTI gives them where they are unknown."""
    types = {number: name for name, number in _TYPES.items()}
    return "".join(
        f"{frame - 1} {identity} {types[number]} -1 -1 -10 {x:.2f} {y:.2f} {x + w:.2f} {y + h:.2f} "
        f"-1 -1 -1 -1000 -1000 -1000 -10 {score:.4f}\n"
        for frame, identity, number, (x, y, w, h), score in zip(
            tracks.frames, tracks.ids, tracks.classes, tracks.xywh, tracks.scores, strict=True
        )
    )


def _rows(path: Path) -> Table:
    return read_table(path, _COLUMNS, words=("type", _TYPES))


def _table(rows: Table, video: Video, scores: np.ndarray) -> Table:
    frames, ids, classes = rows.values[:, :3].T
    table = replace(rows, values=np.column_stack([frames + 1, ids, rows.values[:, 6:10], scores, classes]))
    table = replace(table, describe=lambda row: f"line {(rows.line_numbers or [])[row]}")
    table.refuse(frames < 0, "KITTI numbers frames from 0.")
    if video.length is not None:
        table.refuse(
            frames >= video.length,
            f"{video.name} has frames 0 to {video.length - 1}. If the file counts from 1, take 1 from every frame.",
        )
    return from_corners(table)
