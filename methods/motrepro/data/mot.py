"""MOTChallenge's text format (MOT15, 16, 17, 20 and DanceTrack): ground truth, tracks and detections."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from motrepro.data.benchmarks import CLASSES, scored_classes, true_scores
from motrepro.data.boxes import PEDESTRIAN, Boxes
from motrepro.data.checks import checked_boxes, checked_detections, with_checked_ids
from motrepro.data.table import Table, array_table, read_table
from motrepro.data.video import Video
from motrepro.errors import InputError
from motrepro.files import read_text

Source = str | os.PathLike[str] | ArrayLike

COLUMNS = ("frame", "id", "x", "y", "w", "h")
_LAST_CLASS = CLASSES["crowd"]
_CVAT_SPELLINGS = {
    "person": PEDESTRIAN,
    "non_motorized_vehicle": CLASSES["non_mot_vehicle"],
    "occluder_on_the_ground": CLASSES["occluder_on_ground"],
}
_COLUMN_NAMES = (
    "frame(_?(id|no|number|index))?",
    "(track_?|object_?|target_?)?id",
    "x|x1|x_?min|(bb_)?left",
    "y|y1|y_?min|(bb_)?top",
    "w|(bb_)?width",
    "h|(bb_)?height",
)
_NOT_A_COLUMN = "x2|y2|[xy]_?max|(bb_)?(right|bottom)|c[xy]|[xy]_?cent(er|re)"


def read_ground_truth(source: Source, video: Video) -> Boxes:
    table = _table(source, "ground truth")
    boxes = with_checked_ids(checked_boxes(table, video, _true_classes(table, source, video)), table)
    boxes = replace(boxes, scores=true_scores(boxes.scores != 0, boxes.classes, scored_classes(None)))
    if not boxes.is_scored().any():
        raise InputError(
            f"{table.source} has nothing to score: no row is a pedestrian (1 in column 8) that counts "
            "(not 0 in column 7). Renumber the classes, or name them in a labels.txt beside the file."
        )
    return boxes


def read_tracks(source: Source, video: Video) -> Boxes:
    table = _table(source, "tracks")
    # A multi-class tracker may restart its ids in each class (column 8).
    classes = table.values[:, 7] if table.values.shape[1] >= 8 else None
    return with_checked_ids(checked_boxes(table, video), table, classes)


def read_detections(path: Path, video: Video, score_range: tuple[float, float] | None = None) -> Boxes:
    return checked_detections(read_columns(path, "score"), video, score_range)


def read_columns(path: Path, *further: str) -> Table:
    """A file whose rows start with COLUMNS, then `further` ones."""
    table = read_table(path, (*COLUMNS, *further))
    _check_header(table)
    return table


def results_text(rows: np.ndarray) -> str:
    """Rows that start with frame, id, x, y, w, h, score as a results file."""
    ordered = rows[np.lexsort((rows[:, 1], rows[:, 0]))].tolist()
    line = "{:.0f},{:.0f},{:.2f},{:.2f},{:.2f},{:.2f},{:.4f},-1,-1,-1\n"
    return "".join(line.format(*row) for row in ordered)


def _table(source: Source, role: str) -> Table:
    return read_columns(Path(source)) if isinstance(source, str | os.PathLike) else array_table(source, role, COLUMNS)


def _true_classes(table: Table, source: Source, video: Video) -> np.ndarray | None:
    """Column 8 as MOTChallenge's classes, or None where it holds -1 or MOT15's world coordinate."""
    if table.values.shape[1] < 8 or video.benchmark == "MOT15":
        return None
    column = table.values[:, 7]
    if (column == -1).all() or (table.values.shape[1] >= 10 and (column % 1 != 0).any()):
        return None
    meanings = np.arange(1, _LAST_CLASS + 1)
    labels = Path(source).with_name("labels.txt") if isinstance(source, str | os.PathLike) else None
    if labels and labels.exists():  # CVAT's export: line k names class k
        names = ["_".join(line.lower().split()) for line in read_text(labels).splitlines() if line.strip()]
        meanings = np.array([(CLASSES | _CVAT_SPELLINGS).get(name, CLASSES["other"]) for name in names])
    table.refuse(
        ~np.isin(column, np.arange(1, len(meanings) + 1)),
        f"column 8 must be a class from 1 to {len(meanings)}, or -1 in every row. Renumber the classes.",
    )
    return meanings[column.astype(int) - 1]


def _check_header(table: Table) -> None:
    """Columns are read by position, so a header that puts them elsewhere must not pass."""
    if len(table.header) != table.values.shape[1]:
        return
    for position, name in enumerate(table.header[: len(COLUMNS)]):
        others = [*_COLUMN_NAMES[:position], *_COLUMN_NAMES[position + 1 :], _NOT_A_COLUMN]
        if re.fullmatch("|".join(others), name.replace(" ", "_")):
            raise InputError(
                f"{table.source}: the header calls column {position + 1} {name!r}, not {COLUMNS[position]!r}. "
                f"Write the columns as {', '.join(COLUMNS)}."
            )
