"""VisDrone-MOT's files: MOTChallenge's first seven columns, then a category of its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from motrepro.data.benchmarks import CLASSES
from motrepro.data.boxes import Boxes
from motrepro.data.mot import read_columns
from motrepro.data.table import Table
from motrepro.data.video import Video

# By VisDrone's number. The last is its "others", on which its toolkit forgives a track.
_CATEGORIES = [
    CLASSES[name]
    for name in (
        *("ignore_region", "pedestrian", "people", "bicycle", "car", "van"),
        *("truck", "tricycle", "awning_tricycle", "bus", "motorcycle", "ignore_region"),
    )
]


def read_results(path: Path, video: Video) -> Table:
    table = read_columns(path, "score", "category")
    categories = table.values[:, 7]
    table.refuse(
        ~np.isin(categories, range(len(_CATEGORIES))),
        f"column 8 must be one of VisDrone's categories, from 0 to {len(_CATEGORIES) - 1}.",
    )
    return replace(table, values=np.column_stack([table.values[:, :7], np.take(_CATEGORIES, categories.astype(int))]))


read_labels = read_results


def labelled_length(video: Video) -> int:
    frames = read_labels(video.ground_truth_path, video).values[:, 0]
    return int(frames[np.isfinite(frames)].max(initial=0))


def results_text(video: Video, tracks: Boxes, frames: range) -> str:
    return "".join(
        f"{frame},{identity},{x:.2f},{y:.2f},{w:.2f},{h:.2f},{score:.4f},{_CATEGORIES.index(number)},-1,-1\n"
        for frame, identity, number, (x, y, w, h), score in zip(
            tracks.frames, tracks.ids, tracks.classes, tracks.xywh, tracks.scores, strict=True
        )
    )
