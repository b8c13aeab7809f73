"""From a table whose columns start with frame, id, x, y, w, h, score to boxes, refusing what cannot be right."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from motrepro.data.benchmarks import IGNORE_REGION
from motrepro.data.boxes import PEDESTRIAN, Boxes
from motrepro.data.limits import MOST_BOXES_IN_A_FRAME
from motrepro.data.table import LARGEST_EXACT, Table
from motrepro.data.video import Video
from motrepro.errors import InputError

logger = logging.getLogger(__name__)
_MOST_INSIDE_OUT = 0.01


def checked_boxes(table: Table, video: Video, classes: np.ndarray | None = None) -> Boxes:
    """Without `classes`, all are pedestrians."""
    values = table.values
    _check_finite(table)
    check_frames(table, video)
    _check_sizes(table, video)
    order = np.argsort(values[:, 0], kind="stable")
    return Boxes(
        frames=values[order, 0].astype(np.int64),
        ids=values[order, 1].astype(np.int64),
        xywh=values[order, 2:6],
        scores=values[order, 6] if values.shape[1] > 6 else np.ones(len(values)),
        classes=np.full(len(values), PEDESTRIAN) if classes is None else classes[order].astype(np.int64),
        source_rows=order,
    )


def with_checked_ids(boxes: Boxes, table: Table, classes: np.ndarray | None = None) -> Boxes:
    """Ids may restart in each of `classes`, which has a value for each row of the table. Regions need no id."""
    frames, ids = table.values[:, 0], table.values[:, 1]
    is_object = np.ones(len(ids), dtype=bool)
    is_object[boxes.source_rows] = boxes.classes != IGNORE_REGION
    table.refuse(
        is_object & (ids < 0),
        "the id is negative or missing. Is this a file of detections? `motrepro track` turns those into tracks.",
    )
    table.refuse((ids % 1 != 0) | (ids >= LARGEST_EXACT), "the id must be a whole number below 2^53.")
    ids = np.where(is_object, ids, -1)
    if classes is not None and (classes % 1 == 0).all() and _repeats(frames, ids).any():
        ids = np.where(is_object, np.unique(np.column_stack([classes, ids]), axis=0, return_inverse=True)[1], -1)
    table.refuse(
        _repeats(frames, ids),
        "this id occurs twice in its frame. If a second run was appended to the file, keep one run.",
    )
    return replace(boxes, ids=ids[boxes.source_rows].astype(np.int64))


def checked_detections(
    table: Table, video: Video, score_range: tuple[float, float] | None = None, classes: np.ndarray | None = None
) -> Boxes:
    """`score_range` gives the detector's scores that stand for 0 and 1; those beyond are clipped."""
    boxes, scores = checked_boxes(table, video, classes), table.values[:, 6]
    if score_range is not None:
        low, high = score_range
        if not low < high:
            raise InputError(f"the score range {low:g} to {high:g} is empty. Give the lower end first.")
        return replace(boxes, scores=np.clip((boxes.scores - low) / (high - low), 0, 1))
    table.refuse(
        (scores < 0) | (scores > 1),
        f"scores run from {scores.min(initial=np.inf):g} to {scores.max(initial=-np.inf):g}, not within 0-1. Say which "
        "stand for 0 and 1: with --score-range LOW HIGH, or in a study with the setting "
        f"data.score_ranges.{video.name}: [LOW, HIGH].",
    )
    return boxes


def check_in_pixels(boxes: Boxes, source: Path) -> None:
    """For boxes that are laid on frames."""
    if len(boxes) and (boxes.xywh[:, 2:].max(axis=0) <= 1).any():
        raise InputError(
            f"{source}: no box is larger than a pixel. Give frame, id, left, top, width, height, in pixels; "
            "the id may be -1."
        )


def from_corners(table: Table) -> Table:
    """Turn x1, y1, x2, y2 into x, y, w, h.

    A tracker that clips its boxes to the image turns the odd one inside out, and TrackEval takes it for an empty box.
    Many such boxes mean that the file has sizes in place of the far corner.
    """
    values = table.values.copy()
    _check_finite(table)
    sizes = values[:, 4:6] - values[:, 2:4]
    inside_out = (sizes < 0).any(axis=1)
    if inside_out.sum() > _MOST_INSIDE_OUT * len(values):
        table.refuse(inside_out, "the box ends before it starts. Boxes are left, top, right, bottom.")
    if inside_out.any():
        place = table.place(int(inside_out.argmax()))
        logger.warning("note: %s, %s: the box ends before it starts, and counts as empty.", table.source, place)
    values[:, 4:6] = sizes.clip(0)
    return replace(table, values=values, describe=table.place)


def _check_finite(table: Table) -> None:
    if not (finite := np.isfinite(table.values[:, :7])).all():
        table.refuse(~finite.all(axis=1), "a value is NaN or infinite. Mend or remove the row.")


def check_frames(table: Table, video: Video) -> None:
    frames = np.ascontiguousarray(table.values[:, 0])
    table.refuse(
        (frames != np.floor(frames)) | (frames >= LARGEST_EXACT), "the frame must be a whole number below 2^53."
    )
    table.refuse(frames < 1, "frames are numbered from 1. If the file counts from 0, add 1 to every frame.")
    ordered = frames if (frames[1:] >= frames[:-1]).all() else np.sort(frames)
    if (crowded := ordered[MOST_BOXES_IN_A_FRAME:] == ordered[:-MOST_BOXES_IN_A_FRAME]).any():
        table.refuse(
            frames == ordered[crowded.argmax()],
            f"this frame has more than {MOST_BOXES_IN_A_FRAME:,} boxes. Keep the best, or check the frames' column.",
        )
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


def _repeats(frames: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Marks each row whose frame and id an earlier row has too."""
    order = np.lexsort((ids, frames))
    repeated = np.zeros(len(ids), dtype=bool)
    repeated[order[1:]] = (np.diff(frames[order]) == 0) & (np.diff(ids[order]) == 0)
    return repeated & (ids >= 0)
