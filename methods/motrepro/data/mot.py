"""MOTChallenge's text format (MOT15, 16, 17, 20 and DanceTrack): ground truth, tracks and detections."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from motrepro.data.boxes import PEDESTRIAN, Boxes
from motrepro.data.table import LARGEST_EXACT, Table, array_table, read_table
from motrepro.data.video import Video
from motrepro.errors import InputError
from motrepro.files import read_text

Source = str | os.PathLike[str] | ArrayLike

COLUMNS = ("frame", "id", "x", "y", "w", "h")
CLASSES = {
    "pedestrian": PEDESTRIAN,
    "person_on_vehicle": 2,
    "car": 3,
    "bicycle": 4,
    "motorbike": 5,
    "non_mot_vehicle": 6,
    "static_person": 7,
    "distractor": 8,
    "occluder": 9,
    "occluder_on_ground": 10,
    "occluder_full": 11,
    "reflection": 12,
    "crowd": 13,
}
_OTHER_CLASS = 0  # a label of the user's own: neither scored nor a distractor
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
    boxes = _boxes(table, video, _true_classes(table, source, video))
    _check_ids(table, table.values[:, 1])
    if not boxes.is_scored().any():
        raise InputError(
            f"{table.source} has nothing to score: no row is a pedestrian (1 in column 8) that counts "
            "(not 0 in column 7). Renumber the classes, or name them in a labels.txt beside the file."
        )
    return boxes


def read_tracks(source: Source, video: Video) -> Boxes:
    table = _table(source, "tracks")
    boxes = _boxes(table, video)
    ids = table.values[:, 1]
    if table.values.shape[1] >= 8 and _repeats(boxes.frames, boxes.ids).any():
        # A multi-class tracker may restart its ids in each class (column 8).
        classes_and_ids = table.values[:, [7, 1]]
        if (classes_and_ids % 1 == 0).all() and ids.min() >= 0:
            ids = np.unique(classes_and_ids, axis=0, return_inverse=True)[1]
            boxes.ids[:] = ids[boxes.source_rows]
    _check_ids(table, ids)
    return boxes


def read_detections(path: Path, video: Video, score_range: tuple[float, float] | None = None) -> Boxes:
    """`score_range` gives the detector's scores that stand for 0 and 1; those beyond are clipped."""
    table = read_table(path, (*COLUMNS, "score"))
    if score_range is not None:
        low, high = score_range
        if not low < high:
            raise InputError(f"the score range {low:g} to {high:g} is empty. Give the lower end first.")
        table.values[:, 6] = np.clip((table.values[:, 6] - low) / (high - low), 0, 1)
    return checked_detections(table, video)


def checked_detections(table: Table, video: Video) -> Boxes:
    boxes, scores = _boxes(table, video), table.values[:, 6]
    table.refuse(
        (scores < 0) | (scores > 1),
        f"scores run from {scores.min(initial=np.inf):g} to {scores.max(initial=-np.inf):g}, not within 0-1. Say which "
        "stand for 0 and 1: with --score-range LOW HIGH, or in a study with the setting "
        f"data.score_ranges.{video.name}: [LOW, HIGH].",
    )
    return boxes


def results_text(rows: np.ndarray) -> str:
    """Rows that start with frame, id, x, y, w, h, score as a results file."""
    ordered = rows[np.lexsort((rows[:, 1], rows[:, 0]))].tolist()
    line = "{:.0f},{:.0f},{:.2f},{:.2f},{:.2f},{:.2f},{:.4f},-1,-1,-1\n"
    return "".join(line.format(*row) for row in ordered)


def _table(source: Source, role: str) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(Path(source), COLUMNS)
    return array_table(source, role, COLUMNS)


def _boxes(table: Table, video: Video, classes: np.ndarray | None = None) -> Boxes:
    values = table.values
    _check_header(table)
    _check_frames(table, video)
    _check_sizes(table, video)
    order = np.argsort(values[:, 0], kind="stable")
    return Boxes(
        frames=values[order, 0].astype(np.int64),
        ids=values[order, 1].astype(np.int64),
        xywh=values[order, 2:6],
        scores=values[order, 6] if values.shape[1] > 6 else np.ones(len(values)),
        classes=np.full(len(values), PEDESTRIAN) if classes is None else classes[order],
        source_rows=order,
    )


def _true_classes(table: Table, source: Source, video: Video) -> np.ndarray | None:
    """Column 8 as MOTChallenge's classes, or None where it holds -1 or MOT15's world coordinate."""
    if table.values.shape[1] < 8 or video.benchmark == "MOT15":
        return None
    column = table.values[:, 7]
    if (column == -1).all() or (table.values.shape[1] >= 10 and (column % 1 != 0).any()):
        return None
    meanings = np.array(list(CLASSES.values()))
    labels = Path(source).with_name("labels.txt") if isinstance(source, str | os.PathLike) else None
    if labels and labels.exists():  # CVAT's export: line k names class k
        names = ["_".join(line.lower().split()) for line in read_text(labels).splitlines() if line.strip()]
        meanings = np.array([(CLASSES | _CVAT_SPELLINGS).get(name, _OTHER_CLASS) for name in names])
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


def _check_frames(table: Table, video: Video) -> None:
    table.refuse(~np.isfinite(table.values[:, :7]).all(axis=1), "a value is NaN or infinite. Mend or remove the row.")
    frames = table.values[:, 0]
    table.refuse((frames % 1 != 0) | (frames >= LARGEST_EXACT), "the frame must be a whole number below 2^53.")
    table.refuse(frames < 1, "frames are numbered from 1. If the file counts from 0, add 1 to every frame.")
    if video.length is not None:
        table.refuse(frames > video.length, f"{video.name} ends at frame {video.length}. Is this another video's file?")


def _check_sizes(table: Table, video: Video) -> None:
    corner, size = table.values[:, 2:4], table.values[:, 4:6]
    table.refuse((size < 0).any(axis=1), "a width or height is negative. Boxes are left, top, width, height.")
    if video.size is not None and len(size) and (size > corner).all():
        # Every row also reads as two corners. Believe that once many boxes would lie mostly outside the image.
        outside = (corner + size / 2 > video.size).any(axis=1)
        if outside.mean() > 0.1:
            table.refuse(outside, "columns 5 and 6 look like the far corner. Give the width and height there.")


def _check_ids(table: Table, ids: np.ndarray) -> None:
    table.refuse(ids < 0, "the id is negative. Is this a file of detections? `motrepro track` turns those into tracks.")
    table.refuse((ids % 1 != 0) | (ids >= LARGEST_EXACT), "the id must be a whole number below 2^53.")
    table.refuse(
        _repeats(table.values[:, 0], ids),
        "this id occurs twice in its frame. If a second run was appended to the file, keep one run.",
    )


def _repeats(frames: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Marks each row whose frame and id an earlier row has too."""
    order = np.lexsort((ids, frames))
    repeated = np.zeros(len(ids), dtype=bool)
    repeated[order[1:]] = (np.diff(frames[order]) == 0) & (np.diff(ids[order]) == 0)
    return repeated
