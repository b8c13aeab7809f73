"""Checks of the arrays that users hand a tracker."""

import numpy as np
from numpy.typing import ArrayLike

from motrepro.compiled import in_place
from motrepro.data.checks import check_frames
from motrepro.data.embeddings import one_row_each
from motrepro.data.limits import MOST_BOXES_IN_A_FRAME
from motrepro.data.table import Table, array_values
from motrepro.data.video import Video
from motrepro.errors import InputError
from motrepro.tracking.costs import box_at
from motrepro.tracking.tracks import SCORE

_BOX_COLUMNS = ("x", "y", "w", "h", "score")


def video_detections(detections: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Their frames and their other columns, in order of frame; and that order, if it is not theirs."""
    values = _exactly(detections, ("frame", *_BOX_COLUMNS))
    check_frames(Table(values, "detections"), Video("VIDEO"))
    frames, boxes = values[:, 0].astype(np.int64), _valid(values[:, 1:])
    if (frames[1:] >= frames[:-1]).all():
        return frames, boxes, None
    order = np.argsort(frames, kind="stable")
    return frames[order], boxes[order], order


def frame_detections(detections: ArrayLike) -> np.ndarray:
    values = _exactly(detections, _BOX_COLUMNS)
    if len(values) > MOST_BOXES_IN_A_FRAME:
        raise InputError(f"detections: a frame may have {MOST_BOXES_IN_A_FRAME:,} boxes; found {len(values):,}.")
    return _valid(values)


def embedding_rows(embeddings: ArrayLike, count: int) -> np.ndarray:
    return one_row_each(_numbers(embeddings, np.float32, "embeddings"), count, "embeddings")


def camera_matrices(matrices: ArrayLike, count: int) -> np.ndarray:
    values = _numbers(matrices, np.float64, "camera_motion")
    if values.shape[1:] != (2, 3) or len(values) < count or not np.isfinite(values).all():
        raise InputError(
            f"camera_motion: expected a finite 2×3 matrix for each of {count} frames; found {values.shape}."
        )
    return values


def _numbers(values: ArrayLike, kind: type, source: str) -> np.ndarray:
    try:
        return np.ascontiguousarray(values, dtype=kind)
    except (TypeError, ValueError):
        raise InputError(f"{source}: expected an array of numbers.") from None


def _exactly(detections: ArrayLike, columns: tuple[str, ...]) -> np.ndarray:
    """A further column is refused: in a det.txt it is the id, which would be read as x."""
    values = array_values(detections, "detections", columns)
    if values.shape[1] != len(columns):
        raise InputError(
            f"detections: expected the {len(columns)} columns {', '.join(columns)}; found {values.shape[1]}."
        )
    return values


def _valid(boxes: np.ndarray) -> np.ndarray:
    values = np.ascontiguousarray(boxes)
    if (row := _first_invalid(values)) >= 0:
        raise InputError(
            f"detections, row {row} ({values[row].tolist()}): expected finite values, "
            "no negative width or height, and a score within 0-1."
        )
    return values


@in_place
def _first_invalid(detections: np.ndarray) -> int:
    for row in range(len(detections)):
        (x, y, width, height), score = box_at(detections, row), detections[row, SCORE]
        if not (np.isfinite(x + y + width + height) and width >= 0 and height >= 0 and 0 <= score <= 1):
            return row
    return -1
